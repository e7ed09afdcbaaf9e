/* The matrix unit's sums and products: their operands, their issue and their checks. */
#include "host/model/tensix/fpu/fpu_math.h"

enum { SHORT_ROWS = 4, BROADCAST_ROWS = 7 };

static enum fpu_operation operation_of(uint32_t word)
{
    switch (isa_opcode(word)) {
    case OP_ELWADD:
        return FPU_ADD;
    case OP_ELWSUB:
        return FPU_SUBTRACT;
    case OP_ELWMUL:
        return FPU_MULTIPLY;
    default:
        return FPU_MULTIPLY_MATRICES;
    }
}

static struct src_bits operand_bits(const struct fpu_setup *setup, enum src_index src)
{
    return FPU_TRUNCATES_SRC ? setup->kept[src] : (struct src_bits){UINT16_MAX, SRC_LOW_BITS};
}

static void find_operands(struct thread *thread, struct calculation *job)
{
    struct isa_ELWADD op = ISA_DECODE(ELWADD, thread->word);
    if (job->operation != FPU_MULTIPLY_MATRICES) {
        job->broadcasts_row = op.broadcast_srcb_row;
        job->broadcasts_column = op.broadcast_srcb_col0;
    } else if (ISA_IS(MVMUL, thread->word)) {
        job->broadcasts_row = ISA_DECODE(MVMUL, thread->word).broadcast_srcb_row;
    }
    job->phase =
        (thread->rwc.fidelity + CFG_GET(thread->config, THREAD_FIDELITY_BASE_PHASE)) % PHASES;
    job->a = (struct operand){src_fpu_bank(thread->tensix, SRCA),
                              thread->rwc.srca.value & -BLOCK_ROWS, operand_bits(job->setup, SRCA)};
    job->b = (struct operand){src_fpu_bank(thread->tensix, SRCB),
                              thread->rwc.srcb.value & (job->broadcasts_row ? -1 : -BLOCK_ROWS),
                              operand_bits(job->setup, SRCB)};
}

static void issue(struct thread *thread, struct calculation *job)
{
    struct tensix *tensix = thread->tensix;
    struct isa_ELWADD op = ISA_DECODE(ELWADD, thread->word);
    unsigned address = op.dst_row + dst_math_offset(thread);
    job->rows = ISA_IS(GAPOOL, thread->word) ? SHORT_ROWS : BLOCK_ROWS;
    if (job->operation == FPU_MULTIPLY_MATRICES && job->broadcasts_row)
        job->rows = BROADCAST_ROWS;
    unsigned row = dst_physical_row(tensix, address & -job->rows, job->setup->wide);
    bool accumulates = job->operation >= FPU_MULTIPLY || op.add_dst;
    job->dst = &tensix->dst.bits[row];
    job->undefined =
        accumulates ? dst_block_of(tensix, row)->undefined >> row % DST_BLOCK_ROWS : UINT8_MAX;
    if (ISA_IS(MVMUL, thread->word) && address & SHORT_ROWS && job->undefined)
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: with bit 2 of its Dst row set, it may mark other rows as defined");
    fpu_issue_on_dst(thread, TIME_FPU, row, job->rows,
                     accumulates ? FPU_READS_DST | FPU_WRITES_DST : FPU_WRITES_DST);
}

static void calculate_floats(struct thread *thread, struct calculation *job)
{
    job->dither = dither_draw(&thread->tensix->dither, 0, job->setup->rounds_at_random);
    if (!job->setup->flushes)
        thread_fail(thread, TENSIX_SRC_HAZARD,
                    "hazard: arithmetic is specified only with Src's zero flags enabled");
    if (!fpu_calculate_floats(job))
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: a sum cancels to minus one unit of a 32-bit Dst, and comes out 2^27 "
                    "times too large");
}

/* All of these have ELWADD's layout, but for GAPOOL's address modifier. */
const char *fpu_calculate(struct thread *thread)
{
    uint32_t word = thread->word;
    if (ISA_IS(GAPOOL, word) && !ISA_DECODE(GAPOOL, word).whole_face)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "only a whole face is modelled");
    const char *waits_for = fpu_await_banks(thread, true, true);
    if (waits_for)
        return waits_for;

    struct calculation job = {.setup = fpu_setup(thread), .operation = operation_of(word)};
    find_operands(thread, &job);
    issue(thread, &job);
    if (job.setup->integers)
        fpu_calculate_integers(&job);
    else
        calculate_floats(thread, &job);
    struct isa_ELWADD op = ISA_DECODE(ELWADD, word);
    src_flip(thread, op.flip_srca, op.flip_srcb);
    fpu_step_counters(thread,
                      ISA_IS(GAPOOL, word) ? ISA_DECODE(GAPOOL, word).addr_mod : op.addr_mod);
    return NULL;
}
