/* The matrix unit (FPU): its issue rules, its formats, and the instructions that move no data. */
#include "host/model/tensix/fpu/fpu.h"

/* MOVB2A must not start this many cycles after arithmetic, and the FPU starts a word a cycle. */
enum { FORBIDDEN_DISTANCE = 3 };

const char *fpu_await_banks(struct thread *thread, bool srca, bool srcb)
{
    uint64_t a = srca ? src_owned_since(src_fpu_bank(thread->tensix, SRCA), true) : 0;
    uint64_t b = srcb ? src_owned_since(src_fpu_bank(thread->tensix, SRCB), true) : 0;
    if (a == NEVER)
        return "unpacker 0 to fill a bank of SrcA";
    if (b == NEVER)
        return "unpacker 1 to fill a bank of SrcB";
    thread->now = later(thread->now, later(a, b));
    return NULL;
}

/* After a move into SrcA or SrcB, only another of its kind gets in until it has landed. */
static unsigned kind_of_move(uint32_t word)
{
    return ISA_IS(MOVB2A, word) ? OP_MOVD2A : isa_opcode(word);
}

static void await_moves(struct thread *thread)
{
    if (kind_of_move(thread->word) != thread->fpu_opcode)
        thread->now = later(thread->now, thread->fpu_free);
}

void fpu_issue(struct thread *thread, unsigned latency)
{
    await_moves(thread);
    unsigned opcode = thread->fpu_opcode = kind_of_move(thread->word);
    if (opcode == OP_MOVD2A || opcode == OP_MOVD2B)
        thread->fpu_free =
            thread->now + (opcode == OP_MOVD2A ? TIME_FPU_MOVE_TO_SRCA : TIME_FPU_MOVE);
    thread->fpu_sequence = thread->sequence;
    thread->wait.drains_fpu = false;
    if (opcode >= OP_MVMUL && opcode <= OP_GAPOOL)
        thread->fpu_words_to_clear = FORBIDDEN_DISTANCE;
    else if (thread->fpu_words_to_clear)
        thread->fpu_words_to_clear--;
    unit_occupy(thread, TENSIX_FPU, thread->now, thread->now + 1, thread->now + latency);
}

static void check_rows_read(struct thread *thread, unsigned row, unsigned rows)
{
    const struct dst_block *block = dst_block_of(thread->tensix, row);
    if (block->undefined & dst_row_bits(row, rows) &&
        thread->setups[config_bank(thread)].fpu.reads_undefined)
        thread_fail(thread, TENSIX_UNSUPPORTED,
                    "reading an undefined row with Dst's zero flags disabled is not modelled");
    if (block->unwritten[0] | block->unwritten[1])
        dst_check_whole(thread, row, rows);
}

void fpu_issue_on_dst(struct thread *thread, unsigned latency, unsigned row, unsigned rows,
                      unsigned use)
{
    struct tensix *tensix = thread->tensix;
    if (use & FPU_READS_DST)
        thread->now = later(dst_readable(tensix, thread->now, row), thread->moves_landed);
    await_moves(thread);
    uint64_t asked = thread->now;
    dst_half_take(thread, TENSIX_FPU, row, latency);
    fpu_issue(thread, latency);
    config_hold_until(thread, TENSIX_FPU, thread->now + latency);
    if (use & FPU_READS_DST) {
        dst_order_read(thread, TENSIX_FPU, row, asked, thread->now + 1);
        check_rows_read(thread, row, rows);
    }
    if (use & FPU_WRITES_DST) {
        dst_order_write(thread, TENSIX_FPU, row, asked, thread->now + 1);
        if (tensix->dst_unpacked > asked)
            dst_check_write_path(thread, TENSIX_UNPACKER0, asked, thread->now + latency);
        dst_define(tensix, row, rows);
    }
}

static uint32_t setting(struct thread *thread, unsigned field)
{
    return config_hold(thread, TENSIX_FPU, field);
}

static struct src_bits bits_of(enum data_format format)
{
    enum { WITH_5_BIT_EXPONENT = 0xff1f };
    if (has_8_bit_exponent(format))
        return (struct src_bits){UINT16_MAX, format == DATA_TF32 ? SRC_LOW_BITS : 0};
    return (struct src_bits){WITH_5_BIT_EXPONENT, format_bits(format) < 8 ? 0 : SRC_LOW_BITS};
}

static void read_setups(struct thread *thread, struct setups *setups)
{
    enum data_format a = config_format(thread, TENSIX_FPU, CFG_SRCA_FORMAT,
                                       CFG_SRCA_FORMAT_OVERRIDE, CFG_SRCA_FORMAT_OVERRIDE_VALUE);
    enum data_format b = config_format(thread, TENSIX_FPU, CFG_SRCB_FORMAT,
                                       CFG_SRCB_FORMAT_OVERRIDE, CFG_SRCB_FORMAT_OVERRIDE_VALUE);
    bool integers = setting(thread, CFG_INT8_MATH_ENABLED);
    setups->fpu = (struct fpu_setup){
        .kept = {bits_of(a), bits_of(b)},
        .fp16 = !has_8_bit_exponent(a),
        .tf32 = a == DATA_TF32,
        .integers = integers,
        .wide = setting(thread, CFG_FP32_ENABLED) || integers,
        .flushes = !setting(thread, CFG_ZERO_FLAG_DISABLED_SRC),
        .reads_undefined = setting(thread, CFG_ZERO_FLAG_DISABLED_DST),
        .rounds_at_random = setting(thread, CFG_FPU_STOCHASTIC_ROUNDING),
    };
    struct fpu_setup *forced = &setups->forced_fpu;
    *forced = setups->fpu;
    forced->kept[SRCA] = forced->kept[SRCB] = bits_of(DATA_FP16);
    forced->fp16 = true;
    forced->tf32 = forced->integers = forced->wide = false;
}

const struct fpu_setup *fpu_setup_for(struct thread *thread, enum src_index src)
{
    struct setups *setups = &thread->setups[config_bank(thread)];
    if (!config_hold_of(thread, TENSIX_FPU)->count)
        read_setups(thread, setups);
    if (CFG_GET(thread->config, THREAD_FP16A_FORCE))
        return &setups->forced_fpu;
    if (!SRC_HAS_IMPLIED_FORMATS ||
        CFG_GET(thread->config, CFG_NTH(THREAD_NO_IMPLIED_SRCA_FORMAT, src)))
        return &setups->fpu;
    enum data_format format = src_fpu_bank(thread->tensix, src)->format;
    struct fpu_setup *implied = &setups->implied_fpu;
    *implied = setups->fpu;
    implied->kept[src] = bits_of(format);
    implied->fp16 = !has_8_bit_exponent(format);
    implied->tf32 = format == DATA_TF32;
    return implied;
}

static void zero_one_row(struct thread *thread, struct isa_ZEROACC zero)
{
    enum { QUARTER_ROWS = DST_ROWS / 4 };
    unsigned row = (zero.imm10 + dst_math_offset(thread)) % DST_ROWS;
    if (ZEROACC_KNOWS_HALVES) {
        dst_undefine(thread, row, 1, zero.use_dst32b);
        return;
    }
    /* The hardware uses the row's number both as it is and as that of a 32-bit row. */
    bool wide =
        config_sample(thread, CFG_FP32_ENABLED) || config_sample(thread, CFG_INT8_MATH_ENABLED);
    dst_undefine(thread, row, 1, wide);
    if (wide && dst_high_row(row) / QUARTER_ROWS != row / QUARTER_ROWS) {
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: clearing row %u of a 32-bit Dst clears 16-bit row %u too", row, row);
        dst_undefine(thread, row, 1, false);
    }
}

static void zero_face(struct thread *thread, struct isa_ZEROACC zero)
{
    unsigned face = zero.imm10, faces = (DST_ROWS >> zero.use_dst32b) / FACE_ROWS;
    if (ZEROACC_KNOWS_HALVES && !config_sample(thread, CFG_ZEROACC_ABSOLUTE) &&
        (zero.imm10 + dst_math_offset(thread)) % DST_ROWS >= faces / 2 * FACE_ROWS)
        face += faces / 2;
    if (face >= faces)
        thread_fail(thread, TENSIX_DST_HAZARD, "hazard: those rows lie past the end of Dst");
    face = ZEROACC_KNOWS_HALVES ? face % faces : (uint8_t)face;
    if (face < faces)
        dst_undefine(thread, face * FACE_ROWS, FACE_ROWS, zero.use_dst32b);
}

static const char *zero_dst(struct thread *thread)
{
    struct isa_ZEROACC zero = ISA_DECODE(ZEROACC, thread->word);
    if (zero.revert)
        return thread_fail(thread, TENSIX_UNDEFINED, "reverting is undefined");
    fpu_issue(thread, 1);
    switch (zero.mode) {
    case ZEROACC_ONE_ROW:
        zero_one_row(thread, zero);
        break;
    case ZEROACC_16_ROWS:
        zero_face(thread, zero);
        break;
    case ZEROACC_HALF:
        dst_undefine(thread, zero.imm10 % 2 * DST_HALF_ROWS, DST_HALF_ROWS, false);
        return NULL;
    default:
        dst_undefine(thread, 0, DST_ROWS, false);
        return NULL;
    }
    fpu_step_counters(thread, zero.addr_mod);
    return NULL;
}

static const char *set_counters(struct thread *thread)
{
    struct isa_SETRWC set = ISA_DECODE(SETRWC, thread->word);
    if (src_flip_in_doubt(thread, set.flip_srca, set.flip_srcb))
        return SRC_BANK_IN_DOUBT;
    fpu_issue(thread, 1);
    rwc_set(&thread->rwc, thread->word);
    src_flip(thread, set.flip_srca, set.flip_srcb);
    return NULL;
}

const char *fpu_execute(struct thread *thread)
{
    switch (isa_opcode(thread->word)) {
    case OP_MOVA2D:
    case OP_MOVDBGA2D:
    case OP_MOVB2D:
        return fpu_move_to_dst(thread);
    case OP_MOVD2A:
    case OP_MOVD2B:
        return fpu_move_from_dst(thread);
    case OP_MOVB2A:
        return fpu_move_srcb_to_srca(thread);
    case OP_TRNSPSRCB:
        return fpu_transpose_srcb(thread);
    case OP_SHIFTXB:
        return fpu_shift_srcb(thread);
    case OP_ELWADD:
    case OP_ELWSUB:
    case OP_ELWMUL:
    case OP_MVMUL:
    case OP_DOTPV:
    case OP_GAPOOL:
        return fpu_calculate(thread);
    case OP_GMPOOL:
        return fpu_max_pool(thread);
    case OP_ZEROACC:
        return zero_dst(thread);
    case OP_ZEROSRC:
        return src_zero(thread);
    case OP_CLEARDVALID:
        return src_clear_valid(thread);
    case OP_SETRWC:
        return set_counters(thread);
    case OP_INCRWC:
        rwc_increment(&thread->rwc, thread->word);
        fpu_issue(thread, 1);
        return NULL;
    case OP_GATESRCRST:
        fpu_issue(thread, 1);
        return NULL;
    default:
        return thread_fail(thread, TENSIX_UNSUPPORTED, "not modelled");
    }
}
