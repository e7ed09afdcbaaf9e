/* The matrix unit's moves between SrcA, SrcB and Dst. */
#include <string.h>

#include "host/base/vectorize.h"
#include "host/model/tensix/fpu/fpu.h"

enum { EXPONENT_BITS = 0xff, SHORT_MOVE_ROWS = 4, LONG_MOVE_ROWS = 8 };

/* What a move keeps of a value: nothing, if it flushes and the exponent is zero. */
LANEWISE uint16_t kept_bits(uint16_t high, bool flush)
{
    return flush && !(high & EXPONENT_BITS) ? 0 : UINT16_MAX;
}

VECTORIZED static void copy_rows(row_bits *restrict to, const row_bits *from, const row_bits *high,
                                 unsigned rows, bool flush)
{
    for (unsigned row = 0; row < rows; row++)
        for (unsigned column = 0; column < DST_COLUMNS; column++)
            to[row][column] = from[row][column] & kept_bits(high[row][column], flush);
}

VECTORIZED static void broadcast(row_bits *restrict to, const row_bits *from, unsigned rows,
                                 struct isa_MOVB2D move)
{
    for (unsigned row = 0; row < rows; row++) {
        const uint16_t *values = from[move.broadcast1_row_to8 ? 0 : row];
        if (move.broadcast_col0)
            FOR_LANES (i, DST_COLUMNS)
                to[row][i] = values[0];
        else
            memcpy(to[row], values, sizeof *to);
    }
}

static void narrow_exponents(row_bits *to, const row_bits *high, const row_bits *low, unsigned rows,
                             bool flush)
{
    for (unsigned row = 0; row < rows; row++)
        for (unsigned column = 0; column < DST_COLUMNS; column++)
            to[row][column] = fp16_to_dst(fp16_from_src(high[row][column], low[row][column])) &
                              kept_bits(high[row][column], flush);
}

/* MOVA2D is a MOVB2D from SrcA whose 8 rows are all different. */
static struct isa_MOVB2D decode_move_to_dst(uint32_t word, unsigned *rows)
{
    struct isa_MOVB2D move = ISA_DECODE(MOVB2D, word);
    if (ISA_IS(MOVB2D, word))
        *rows = move.broadcast1_row_to8 ? LONG_MOVE_ROWS : move.move4_rows ? SHORT_MOVE_ROWS : 1;
    else
        *rows = ISA_DECODE(MOVA2D, word).move8_rows ? LONG_MOVE_ROWS : 1;
    return move;
}

const char *fpu_move_to_dst(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    unsigned rows;
    struct isa_MOVB2D move = decode_move_to_dst(thread->word, &rows);
    bool from_b = ISA_IS(MOVB2D, thread->word);
    const char *waits_for = fpu_await_banks(thread, ISA_IS(MOVA2D, thread->word), from_b);
    if (waits_for)
        return waits_for;
    const struct src_bank *bank = src_fpu_bank(tensix, from_b ? SRCB : SRCA);
    if (src_in_doubt(thread, bank, true))
        return SRC_BANK_IN_DOUBT;
    const struct fpu_setup *setup = fpu_setup_for(thread, from_b ? SRCB : SRCA);
    bool tf32 = setup->tf32, flush = setup->flushes;
    if (!TF32_MOVES_TO_LOW_HALVES && tf32 && move.use_dst32_lo)
        thread_fail(thread, TENSIX_ERRATUM, "erratum: TF32 is corrupted on its way to low halves");

    unsigned from =
        (move.src_row + (from_b ? thread->rwc.srcb : thread->rwc.srca).value) % SRC_ROWS;
    if (!(from_b && move.broadcast1_row_to8))
        from &= -rows;
    const row_bits *high = &bank->high[from], *low = &bank->low[from];
    row_bits spread_high[LONG_MOVE_ROWS], spread_low[LONG_MOVE_ROWS];
    if (from_b && (move.broadcast1_row_to8 || move.broadcast_col0)) {
        broadcast(spread_high, high, rows, move);
        broadcast(spread_low, low, rows, move);
        high = spread_high;
        low = spread_low;
    }

    unsigned to = dst_physical_row(tensix, (move.dst_row + dst_math_offset(thread)) & -rows,
                                   tf32 || move.use_dst32_lo);
    fpu_issue_on_dst(thread, TIME_FPU_MOVE, to, rows, FPU_WRITES_DST);
    src_check_settled(thread, bank);
    thread->moves_landed = thread->now + TIME_FPU_MOVE;
    row_bits *dst = &tensix->dst.bits[to];
    row_bits *half = move.use_dst32_lo && !tf32 ? dst + DST_LOW_HALF_ROWS : dst;
    if (setup->fp16)
        narrow_exponents(half, high, low, rows, flush);
    else
        copy_rows(half, high, high, rows, flush);
    if (tf32)
        copy_rows(dst + DST_LOW_HALF_ROWS, low, high, rows, flush);
    for (unsigned row = 0; tf32 && move.use_dst32_lo && row < rows; row++)
        for (unsigned column = 0; column < DST_COLUMNS; column++)
            dst[DST_LOW_HALF_ROWS + row][column] |= dst[row][column];
    fpu_step_counters(thread, move.addr_mod);
    return NULL;
}

/* `row` is the high halves of a row of Dst. `low` starts as zeros. */
VECTORIZED static void read_row(uint16_t *restrict high, uint16_t *restrict low,
                                const row_bits *row, bool low_halves, const struct fpu_setup *setup)
{
    const uint16_t *values = row[low_halves ? DST_LOW_HALF_ROWS : 0];
    if (setup->fp16) {
        FOR_LANES (i, DST_COLUMNS) {
            high[i] = fp16_src_high(fp16_from_dst(values[i]));
            low[i] = fp16_src_low(fp16_from_dst(values[i]));
        }
    } else if (setup->tf32 && low_halves) {
        /* The 13 bits that TF32 lacks, as the lowest of Src's sign, mantissa and exponent. */
        FOR_LANES (i, DST_COLUMNS) {
            high[i] = (values[i] >> 3 & 0x0300) | (values[i] & EXPONENT_BITS);
            low[i] = values[i] << 5 & SRC_LOW_BITS;
        }
    } else {
        memcpy(high, values, sizeof *row);
        if (setup->tf32)
            FOR_LANES (i, DST_COLUMNS)
                low[i] = row[DST_LOW_HALF_ROWS][i] & SRC_LOW_BITS;
    }
}

static unsigned aligned_in_srca(struct thread *thread, unsigned row, unsigned rows)
{
    if (!MOVES_ALIGN_SRCA_ROWS && row % rows)
        thread_fail(thread, TENSIX_SRC_HAZARD,
                    "hazard: moves four rows to row %u of SrcA, which is no multiple of four", row);
    return row & -rows;
}

const char *fpu_move_from_dst(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    struct isa_MOVD2A move = ISA_DECODE(MOVD2A, thread->word);
    bool to_b = ISA_IS(MOVD2B, thread->word);
    struct src_bank *bank = src_fpu_bank(tensix, to_b ? SRCB : SRCA);
    if (src_in_doubt(thread, bank, true))
        return SRC_BANK_IN_DOUBT;
    const struct fpu_setup *setup = fpu_setup_for(thread, to_b ? SRCB : SRCA);
    bool tf32 = setup->tf32, wide = setup->wide;
    if (!wide && (tf32 || move.use_dst32_lo))
        return thread_fail(thread, TENSIX_UNDEFINED, "a 16-bit Dst has no low halves");

    unsigned rows = move.move4_rows ? SHORT_MOVE_ROWS : 1;
    unsigned from =
        dst_physical_row(tensix, (move.dst_row + dst_math_offset(thread)) & -rows, wide);
    unsigned to = (move.src_row + (to_b ? thread->rwc.srcb : thread->rwc.srca).value) % SRC_ROWS;
    to = to_b ? to & -rows : aligned_in_srca(thread, to, rows);
    fpu_issue_on_dst(thread, to_b ? TIME_FPU_MOVE : TIME_FPU_MOVE_TO_SRCA, from, rows,
                     FPU_READS_DST);
    src_check_settled(thread, bank);

    memset(bank->high[to], 0, rows * sizeof(row_bits));
    memset(bank->low[to], 0, rows * sizeof(row_bits));
    for (unsigned i = 0; i < rows; i++)
        if (!dst_is_undefined(tensix, from + i))
            read_row(bank->high[to + i], bank->low[to + i], &tensix->dst.bits[from + i],
                     move.use_dst32_lo, setup);
    fpu_step_counters(thread, move.addr_mod);
    return NULL;
}

const char *fpu_move_srcb_to_srca(struct thread *thread)
{
    const char *waits_for = fpu_await_banks(thread, false, true);
    if (waits_for)
        return waits_for;
    struct src_bank *a = src_fpu_bank(thread->tensix, SRCA);
    if (src_in_doubt(thread, a, true))
        return SRC_BANK_IN_DOUBT;
    if (thread->fpu_words_to_clear)
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: may start three cycles after arithmetic, which makes the FPU lose "
                    "later writes to Dst");
    const struct fpu_setup *setup = fpu_setup_for(thread, SRCB);
    fpu_issue(thread, TIME_FPU_MOVE);
    config_hold_until(thread, TENSIX_FPU, thread->now + TIME_FPU_MOVE);
    src_check_settled(thread, a);
    struct isa_MOVB2A move = ISA_DECODE(MOVB2A, thread->word);
    unsigned rows = move.move4_rows ? SHORT_MOVE_ROWS : 1;
    unsigned from = (move.srcb_row + thread->rwc.srcb.value) % SRC_ROWS & -rows;
    unsigned to =
        aligned_in_srca(thread, (move.srca_row + thread->rwc.srca.value) % SRC_ROWS, rows);
    const struct src_bank *b = src_fpu_bank(thread->tensix, SRCB);
    for (unsigned row = 0; row < rows; row++) {
        for (unsigned i = 0; i < DST_COLUMNS; i++) {
            uint16_t high = b->high[from + row][i], kept = kept_bits(high, setup->flushes);
            a->high[to + row][i] = high & kept & setup->kept[SRCB].high;
            a->low[to + row][i] = b->low[from + row][i] & kept & setup->kept[SRCB].low;
        }
    }
    /* An erratum. After a move of one row it only may happen. */
    if (MOVB2A_SPOILS_NEXT_ROWS && (to + SHORT_MOVE_ROWS) / FACE_ROWS == to / FACE_ROWS) {
        unsigned row = to + SHORT_MOVE_ROWS,
                 spoilt = earlier(SHORT_MOVE_ROWS, FACE_ROWS - row % FACE_ROWS);
        memset(a->high[row], 0, spoilt * sizeof(row_bits));
        memset(a->low[row], 0, spoilt * sizeof(row_bits));
    }
    fpu_step_counters(thread, move.addr_mod);
    return NULL;
}

static void shift_row(uint16_t *row, bool shifts_in_zero)
{
    uint16_t first = row[0];
    memmove(row, row + 1, (DST_COLUMNS - 1) * sizeof *row);
    row[DST_COLUMNS - 1] = shifts_in_zero ? 0 : first;
}

const char *fpu_shift_srcb(struct thread *thread)
{
    enum { CYCLES = 2 };
    const char *waits_for = fpu_await_banks(thread, false, true);
    if (waits_for)
        return waits_for;
    fpu_issue(thread, CYCLES);
    thread->next = thread->now + CYCLES;
    struct isa_SHIFTXB shift = ISA_DECODE(SHIFTXB, thread->word);
    struct src_bank *bank = src_fpu_bank(thread->tensix, SRCB);
    unsigned row = (shift.src_row + thread->rwc.srcb.value) % SRC_ROWS;
    shift_row(bank->high[row], shift.shift_in_zero);
    shift_row(bank->low[row], shift.shift_in_zero);
    fpu_step_counters(thread, shift.addr_mod);
    return NULL;
}

/* Interleaving the two halves of a face rotates the 8 bits of each value's index by one. */
LANEWISE void interleave(uint16_t *restrict to, const uint16_t *restrict from)
{
    enum { HALF = FACE_ROWS * DST_COLUMNS / 2 };
    FOR_LANES (i, HALF) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[HALF + i];
    }
}

VECTORIZED static void transpose_face(uint16_t *face)
{
    uint16_t other[FACE_ROWS * DST_COLUMNS];
    for (unsigned twice = 0; twice < 2; twice++) {
        interleave(other, face);
        interleave(face, other);
    }
}

void src_transpose_face(struct src_bank *bank, unsigned row)
{
    transpose_face((uint16_t *)&bank->high + row * DST_COLUMNS);
    transpose_face((uint16_t *)&bank->low + row * DST_COLUMNS);
}

/* Always the second face. */
const char *fpu_transpose_srcb(struct thread *thread)
{
    const char *waits_for = fpu_await_banks(thread, false, true);
    if (waits_for)
        return waits_for;
    fpu_issue(thread, 1);
    src_transpose_face(src_fpu_bank(thread->tensix, SRCB), FACE_ROWS);
    return NULL;
}
