#include "host/model/tensix/rwc.h"

#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"

/* Where each counter wraps. */
enum { SRC_MASK = 63, DST_MASK = 1023, FIDELITY_MASK = 3, BIAS_STEP_MASK = 3, UPPER_MODIFIERS = 4 };

static void set(struct rwc_counter *counter, unsigned value, unsigned mask)
{
    counter->value = counter->mark = value & mask;
}

static void step(struct rwc_counter *counter, unsigned increment, bool from_mark, unsigned mask)
{
    if (from_mark)
        set(counter, counter->mark + increment, mask);
    else
        counter->value = (counter->value + increment) & mask;
}

static void step_sources(struct rwc *rwc, uint32_t word)
{
    if (CFG_VALUE(word, THREAD_MOD_SRCA_CLEAR))
        set(&rwc->srca, 0, SRC_MASK);
    else
        step(&rwc->srca, CFG_VALUE(word, THREAD_MOD_SRCA_INCR), CFG_VALUE(word, THREAD_MOD_SRCA_CR),
             SRC_MASK);
    if (CFG_VALUE(word, THREAD_MOD_SRCB_CLEAR))
        set(&rwc->srcb, 0, SRC_MASK);
    else
        step(&rwc->srcb, CFG_VALUE(word, THREAD_MOD_SRCB_INCR), CFG_VALUE(word, THREAD_MOD_SRCB_CR),
             SRC_MASK);
}

void rwc_step_dst(struct rwc *rwc, uint32_t word)
{
    unsigned increment = CFG_VALUE(word, THREAD_MOD_DEST_INCR);

    if (CFG_VALUE(word, THREAD_MOD_DEST_CLEAR))
        set(&rwc->dst, 0, DST_MASK);
    else if (CFG_VALUE(word, THREAD_MOD_DEST_C_TO_CR))
        set(&rwc->dst, rwc->dst.value + increment, DST_MASK);
    else
        step(&rwc->dst, increment, CFG_VALUE(word, THREAD_MOD_DEST_CR), DST_MASK);
}

void rwc_apply_modifier(struct rwc *rwc, const uint16_t *thread_config, unsigned modifier,
                        bool step_fidelity)
{
#if ADDR_MOD_BITS == 2
    if (rwc->upper_modifiers || CFG_GET(thread_config, THREAD_ADDR_MOD_SET_BASE))
        modifier += UPPER_MODIFIERS;
#endif
    uint32_t dst = thread_config[CFG_WORD(CFG_NTH(THREAD_MOD_DEST_INCR, modifier))];
    uint32_t bias = thread_config[CFG_WORD(CFG_NTH(THREAD_MOD_BIAS_INCR, modifier))];

    step_sources(rwc, thread_config[CFG_WORD(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier))]);
    rwc_step_dst(rwc, dst);
    if (step_fidelity && CFG_VALUE(dst, THREAD_MOD_FIDELITY_CLEAR))
        rwc->fidelity = 0;
    else if (step_fidelity)
        rwc->fidelity = (rwc->fidelity + CFG_VALUE(dst, THREAD_MOD_FIDELITY_INCR)) & FIDELITY_MASK;
    if (CFG_VALUE(bias, THREAD_MOD_BIAS_INCR) & BIAS_STEP_MASK)
        rwc->upper_modifiers = !rwc->upper_modifiers;
    else if (CFG_VALUE(bias, THREAD_MOD_BIAS_CLEAR))
        rwc->upper_modifiers = false;
}

void rwc_increment(struct rwc *rwc, uint32_t word)
{
    struct isa_INCRWC insn = ISA_DECODE(INCRWC, word);

    step(&rwc->srca, insn.srca_inc, insn.srca_cr, SRC_MASK);
    step(&rwc->srcb, insn.srcb_inc, insn.srcb_cr, SRC_MASK);
    step(&rwc->dst, insn.dst_inc, insn.dst_cr, DST_MASK);
}

void rwc_set(struct rwc *rwc, uint32_t word)
{
    struct isa_SETRWC insn = ISA_DECODE(SETRWC, word);

    if (insn.srca)
        set(&rwc->srca, insn.srca_val + (insn.srca_cr ? rwc->srca.mark : 0), SRC_MASK);
    if (insn.srcb)
        set(&rwc->srcb, insn.srcb_val + (insn.srcb_cr ? rwc->srcb.mark : 0), SRC_MASK);
    if (insn.dst_c_to_cr)
        set(&rwc->dst, insn.dst_val + rwc->dst.value, DST_MASK);
    else if (insn.dst)
        set(&rwc->dst, insn.dst_val + (insn.dst_cr ? rwc->dst.mark : 0), DST_MASK);
    if (insn.fidelity)
        rwc->fidelity = 0;
}
