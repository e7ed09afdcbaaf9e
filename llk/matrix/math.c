/* TRISC1: the routines of the matrix unit. */
#include "llk/matrix/math.h"

enum { SRC_WRAP = 64 }; /* a step back is a step this much further on */

void math_set_sources(enum data_format format, bool flushes)
{
    tensix_stall(BLOCK_ALL, UNTIL_FPU_IDLE);
    math.srca_format = format;
    config_set(CFG_SRCA_FORMAT, format);
    config_set(CFG_SRCB_FORMAT, format);
    config_set(CFG_ZERO_FLAG_DISABLED_SRC, !flushes);
    math.calculates = true;
}

INLINE void set_modifier(enum matrix_modifier modifier, uint32_t srca_rows, uint32_t srcb_rows)
{
    tensix_push(ISA(SETC16, .cfg_index = CFG_WORD(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier))) +
                CFG_BITS(THREAD_MOD_SRCA_INCR, srca_rows) +
                CFG_BITS(THREAD_MOD_SRCB_INCR, srcb_rows));
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, modifier),
                        CFG_BITS(THREAD_MOD_FIDELITY_INCR, modifier == AFTER_PHASE));
    thread_config_write(
        CFG_NTH(THREAD_MOD_BIAS_INCR, modifier),
        CFG_BITS(THREAD_MOD_BIAS_INCR, MODIFIERS_SWITCH && modifier != WITHIN_FACE));
}

INLINE uint32_t modifier_after(uint32_t word, uint32_t words)
{
    uint32_t modifier = word % 2 == 0             ? WITHIN_FACE
                        : word % 4 == 1           ? AFTER_EVEN_FACE
                        : word == words - 1       ? AFTER_PHASE
                        : word == TILE_BLOCKS - 1 ? AFTER_HALF
                                                  : AFTER_ODD_FACE;
    return modifier % (1u << ADDR_MOD_BITS);
}

/*
 * SrcB is the left operand. For each face of SrcA, the two faces of SrcB that multiply it follow
 * in turn, so eight words pass before a block of Dst is added to again.
 */
INLINE void record_product(void)
{
    enum { WORDS = 2 * TILE_BLOCKS, FACE_BELOW = 2 * FACE_SIDE - BLOCK_ROWS };
    set_modifier(WITHIN_FACE, 0, BLOCK_ROWS);
    set_modifier(AFTER_EVEN_FACE, 0, FACE_BELOW);
    set_modifier(AFTER_ODD_FACE, FACE_SIDE, FACE_BELOW);
    set_modifier(AFTER_HALF, FACE_SIDE, FACE_BELOW + FACE_SIDE);
    set_modifier(AFTER_PHASE, FACE_SIDE, FACE_BELOW - FACE_SIDE);
    replay_record(0, WORDS);
#pragma GCC unroll 16
    for (uint32_t word = 0; word < WORDS; word++)
        TENSIX(MVMUL, .addr_mod = modifier_after(word, WORDS),
               .dst_row = word % 2 * BLOCK_ROWS + (word / 2 % 2 * 2 + word / 4 % 2) * FACE_SIDE);
}

INLINE void record_elementwise(unsigned operation, enum broadcast broadcast)
{
    /* SrcB's steps within a face, after a left face, and after a right one. */
    static const uint8_t STEPS[][3] = {
        [BROADCAST_NONE] = {BLOCK_ROWS, BLOCK_ROWS, BLOCK_ROWS},
        [BROADCAST_ROWS] = {0, FACE_SIDE, SRC_WRAP - FACE_SIDE},
        [BROADCAST_COLS] = {BLOCK_ROWS, SRC_WRAP - BLOCK_ROWS, FACE_SIDE + BLOCK_ROWS},
        [BROADCAST_SCALAR] = {0, 0, 0}};
    const uint8_t *steps = STEPS[broadcast];
    set_modifier(WITHIN_FACE, BLOCK_ROWS, steps[0]);
    set_modifier(AFTER_EVEN_FACE, BLOCK_ROWS, steps[1]);
    set_modifier(AFTER_ODD_FACE, BLOCK_ROWS, steps[2]);
    set_modifier(AFTER_PHASE, BLOCK_ROWS, steps[2]);

    uint32_t first = operation == MATRIX_ADD   ? ISA(ELWADD, )
                     : operation == MATRIX_SUB ? ISA(ELWSUB, )
                                               : ISA(ELWMUL, );
    if (broadcast & BROADCAST_ROWS)
        first += FIELD_UNIT(ELWADD, broadcast_srcb_row);
    if (broadcast & BROADCAST_COLS)
        first += FIELD_UNIT(ELWADD, broadcast_srcb_col0);
    replay_record(0, TILE_BLOCKS);
#pragma GCC unroll 8
    for (uint32_t word = 0; word < TILE_BLOCKS; word++)
        tensix_push(first + modifier_after(word, TILE_BLOCKS) * FIELD_UNIT(ELWADD, addr_mod) +
                    word * BLOCK_ROWS);
}

/* A reduction's words have room for the lower modifiers only, and need no routine. */
INLINE void set_up_reduction(void)
{
    math_set_modifier(WITHIN_FACE, CFG_BITS(THREAD_MOD_SRCA_INCR, FACE_SIDE), 0);
    math_set_modifier(LAST_FACE, CFG_BITS(THREAD_MOD_SRCA_INCR, FACE_SIDE), 0);
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, LAST_FACE),
                        CFG_BITS(THREAD_MOD_FIDELITY_INCR, 1));
    math_set_modifier(SAME_FACE, 0, 0);
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, SAME_FACE),
                        CFG_BITS(THREAD_MOD_FIDELITY_INCR, 1));
}

void math_matrix_setup(void)
{
    unsigned variant = matrix_unit.operation % MATRIX_VARIANTS,
             operation = matrix_unit.operation - variant;
    if (operation == MATRIX_MATMUL)
        record_product();
    else if (operation == MATRIX_SUM || operation == MATRIX_MAX)
        set_up_reduction();
    else
        record_elementwise(operation, (enum broadcast)variant);
    TENSIX(SETRWC, .fidelity = 1, .dst = 1, .srcb = 1, .srca = 1);
}

static uint32_t phases_of(unsigned operation)
{
    if (operation != MATRIX_MUL && operation != MATRIX_MATMUL && operation != MATRIX_SUM)
        return 1;
    if (matrix_unit.fidelity)
        return matrix_unit.fidelity;
    return FPU_MISNORMALIZES && dst.format == FORMAT_FP32 ? MATH_HIFI3 : MATH_HIFI4;
}

void math_matrix_init(unsigned operation, uint32_t cb)
{
    enum data_format format = has_buffer(operands_in[FORMAT_FP16], cb) ? DATA_FP16
                              : dst.format == FORMAT_FP32              ? DATA_TF32
                                                                       : DATA_BF16;
    matrix_unit.phases = phases_of(operation - operation % MATRIX_VARIANTS);
    if (!math.calculates || math.srca_format != format) {
        dst_change_source(FORMAT_BF16);
        math_set_sources(format, true);
        math.setup = NULL;
    }
    if (math.setup == math_matrix_setup && matrix_unit.operation == operation)
        return;
    matrix_unit.operation = operation;
    math.setup = NULL;
    sfpu_prepare(math_matrix_setup, 0);
}

/* The rows then count as zero. A 32-bit tile takes twice as many of them. */
void math_clear_tiles(uint32_t tile, uint32_t count)
{
    enum { TILE_FACES = DST_TILE_ROWS / FACE_SIDE };
    bool wide = dst.format == FORMAT_FP32;
    if (wide && count == DST_16_BIT_TILES) {
        tensix_push(ISA(ZEROACC, .mode = ZEROACC_HALF) + dst.half / DST_SECOND_HALF);
        return;
    }
    uint32_t word =
        ISA(ZEROACC, .mode = ZEROACC_16_ROWS) + dst.half / FACE_SIDE + (tile * TILE_FACES << wide);
    for (uint32_t left = count << wide; left; left--) {
#pragma GCC unroll 4
        for (uint32_t face = 0; face < TILE_FACES; face++)
            tensix_push(word++);
        let_queue_drain();
    }
}
