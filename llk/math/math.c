#include "llk/math/math.h"

#include "firmware/hw/sfpu.h"

enum { MODIFIERS = 4 };

struct math math;

void math_start(void)
{
    semaphore_init(SEMAPHORE_COMMITTED, DST_HALVES);
    config_write(CFG_SRCA_FORMAT_OVERRIDE, 0);
    config_set(CFG_FPU_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_INT8_MATH_ENABLED, 0);
    thread_config_write(THREAD_CLR_DVALID_SRCA_DISABLE, 0);
    math_start_thread();
#pragma GCC unroll 4
    for (uint32_t modifier = 0; modifier < MODIFIERS; modifier++) {
        math_set_modifier(modifier, 0, 0);
        thread_config_write(CFG_NTH(THREAD_MOD_BIAS_INCR, modifier), 0);
    }
    TENSIX(SFPENCC, .imm2 = SFPENCC_PREDICATE | SFPENCC_FLAGS,
           .mod1 = SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE);
    TENSIX(SFPCONFIG, .vd = SFPCONFIG_LANES, .mod1 = SFPU_FROM_IMMEDIATE);
    TENSIX(SFPNOP, );
    math_zero_counters();
    math_follow_format();
}

INLINE void set_srca_format(enum data_format format)
{
    math.srca_format = format;
    config_set(CFG_SRCA_FORMAT, format);
}

void math_follow_format(void)
{
    bool wide = dst.format == FORMAT_FP32;
    tensix_stall(BLOCK_ALL, UNTIL_FPU_IDLE | UNTIL_SFPU_IDLE);
    config_set(CFG_FP32_ENABLED, wide);
    config_set(CFG_SFPU_FP32_ENABLED, wide);
    /* Otherwise MOVA2D turns -0 and subnormals into +0. */
    config_set(CFG_ZERO_FLAG_DISABLED_SRC, 1);
    math.calculates = false;
    /* As TF32, MOVA2D widens to 32 bits. */
    set_srca_format(wide ? DATA_TF32 : DATA_BF16);
    math.setup = NULL;
}

void math_change_source(cradle_dtype format, bool for_sfpu)
{
    if (UNLIKELY(math.calculates))
        math_follow_format();
    if (dst_change_source(format))
        math_signal_unpacker();
    if (dst.format == FORMAT_FP32)
        return;
    bool as_bits = dst_unpacked_as(format, for_sfpu) == DATA_INT16;
    enum data_format wanted = as_bits ? DATA_INT16 : DATA_BF16;
    if (math.srca_format != wanted) {
        tensix_stall(BLOCK_ALL, UNTIL_FPU_IDLE);
        set_srca_format(wanted);
    }
}

void math_set_up(sfpu_setup *setup)
{
    if (math.setup == setup)
        return;
    dst_require_started();
    math.setup = setup;
    setup();
}
