/* CFGSHIFTMASK: combines a configuration word with some bits of a scratch word. */
#include "host/model/tensix/registers.h"

enum alu_mode { OR, AND, XOR, ADD, OR_NOT, AND_NOT, XOR_NOT, SUBTRACT };

static uint32_t rotate_right(uint32_t value, unsigned bits)
{
    return value >> bits | value << -bits % 32;
}

static uint32_t combine(enum alu_mode mode, uint32_t word, uint32_t operand)
{
    if (mode == ADD || mode == SUBTRACT)
        return mode == ADD ? word + operand : word - operand;
    operand = mode >= OR_NOT ? ~operand : operand;
    return mode % OR_NOT == OR    ? word | operand
           : mode % OR_NOT == AND ? word & operand
                                  : word ^ operand;
}

const char *config_shift_execute(struct thread *thread)
{
    struct isa_CFGSHIFTMASK op = ISA_DECODE(CFGSHIFTMASK, thread->word);
    if (op.cfg_index >= CFG_WORDS)
        return thread_fail(thread, TENSIX_UNDEFINED, "there is no such configuration word");
    thread->now = later(thread->now, thread->config_free);
    unsigned scratch = op.scratch_index < TENSIX_THREADS ? op.scratch_index : thread->index;
    uint32_t mask = (2u << op.mask_width) - 1;
    uint32_t operand = config_sample(thread, CFG_NTH(CFG_SCRATCH, scratch)) & mask;
    uint32_t word = config_sample(thread, CFG_FIELD(op.cfg_index, 0, 32));
    if (!op.keep_old_bits)
        word &= ~rotate_right(mask, op.rotate);
    config_set(thread, op.cfg_index, combine(op.alu_mode, word, rotate_right(operand, op.rotate)),
               TIME_CONFIG);
    thread->config_free = thread->now + TIME_CONFIG;
    return NULL;
}
