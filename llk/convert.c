/* TRISC1: the passes of the SFPU that change how a tile lies in Dst. */
#include "llk/sfpu.h"

#include "firmware/hw/sfpu.h"
#include "llk/conversions.h"

enum { VECTORS = PAGE_VALUES / SFPU_LANES, NEXT_VECTOR = 1 };
enum { BF16_BITS = 16, BF16_MANTISSA_BITS = 7 };

static void bf16_setup(void)
{
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, NEXT_VECTOR),
                        CFG_BITS(THREAD_MOD_DEST_INCR, SFPU_ADDRESS_STEP));
}

static void bf16_to_packable(void)
{
#pragma GCC unroll 8
    for (uint32_t vector = 0; vector < VECTORS; vector++) {
        TENSIX(SFPLOAD, .mod0 = SFPU_FORMAT_BF16);
        TENSIX(SFPSTORE, .mod0 = SFPU_FORMAT_HI16_ONLY, .addr_mod = NEXT_VECTOR);
    }
}

INLINE void shift_left(uint32_t reg, int32_t bits)
{
    TENSIX(SFPSHFT, .imm12 = bits, .vd = reg, .mod1 = SFPU_FROM_IMMEDIATE);
}

/* A bf16 store would swap the fields too, but it flushes subnormals. */
static void bf16_to_loadable(void)
{
    enum { VALUE, MANTISSA, EXPONENT };
#pragma GCC unroll 2
    for (uint32_t vector = 0; vector < VECTORS; vector++) {
        TENSIX(SFPLOAD, .vd = VALUE, .mod0 = SFPU_FORMAT_UINT16);
        TENSIX(SFPMOV, .vc = VALUE, .vd = MANTISSA);
        shift_left(VALUE, BF16_BITS);
        TENSIX(SFPEXEXP, .vc = VALUE, .vd = EXPONENT, .mod1 = SFPEXEXP_BIASED);
        shift_left(EXPONENT, BF16_BITS);
        shift_left(MANTISSA, 32 - BF16_MANTISSA_BITS);
        shift_left(MANTISSA, -1);
        TENSIX(SFPOR, .vc = EXPONENT, .vd = MANTISSA);
        TENSIX(SFPSETSGN, .vc = MANTISSA, .vd = VALUE);
        TENSIX(SFPSTORE, .vd = VALUE, .mod0 = SFPU_FORMAT_HI16_ONLY, .addr_mod = NEXT_VECTOR);
    }
}

/* The op that was set up before is set up again when it next runs. */
static void convert(sfpu_setup *setup, void (*rows)(void), uint32_t tiles)
{
    math_set_up(setup);
    for (uint32_t tile = 0; tiles >> tile; tile++) {
        if (tiles >> tile & 1) {
            math_seek(tile);
            rows();
        }
    }
}

void math_widen_fp16(uint32_t tiles)
{
    convert(widen_fp16_setup, widen_fp16_rows, tiles);
}

void math_make_loadable(uint32_t tiles)
{
    convert(bf16_setup, bf16_to_loadable, tiles & ~math.loadable);
    math.loadable |= tiles;
}

void math_make_packable(void)
{
    if (dst.format == FORMAT_BF16)
        convert(bf16_setup, bf16_to_packable, math.loadable);
    else if (dst.out_format == FORMAT_BF16)
        convert(narrow_bf16_setup, narrow_bf16_rows, dst.held);
    else
        convert(narrow_fp16_setup, narrow_fp16_rows, dst.held);
}
