/*
 * What the operations on the matrix unit share. The unpackers fill SrcA and SrcB, and math runs a
 * routine on them. Each operation has an init, which lasts until the unpackers are set up for
 * something else; the unpack thread checks that, and the arguments.
 */
#ifndef CRADLE_LLK_MATRIX_H
#define CRADLE_LLK_MATRIX_H

#include "llk/sfpu.h"
#include "llk/unpack/unpack.h"

/* A multiplier takes 5 bits of SrcA and 7 of SrcB, so a full product has up to four phases. */
enum math_fidelity { MATH_DEFAULT_FIDELITY, MATH_LOFI, MATH_HIFI2, MATH_HIFI3, MATH_HIFI4 };

enum matrix_source { MATRIX_SRCA, MATRIX_SRCB };

/* An elementwise operation has its enum broadcast added, and a reduction its enum reduce_dim. */
enum matrix_operation {
    MATRIX_ADD = 4,
    MATRIX_SUB = 8,
    MATRIX_MUL = 12,
    MATRIX_SUM = 16,
    MATRIX_MAX = 20,
    MATRIX_MATMUL = 24, /* plus 1 if the second operand is transposed */
    MATRIX_TRANSPOSE = 28,
    MATRIX_VARIANTS = 4
};

enum broadcast { BROADCAST_NONE, BROADCAST_ROWS, BROADCAST_COLS, BROADCAST_SCALAR };

struct matrix_unit {
    unsigned buffers[2]; /* unpack: those that SrcA and SrcB are set up for */
    unsigned transposes; /* unpack: SrcA's tiles */
    unsigned for_sfpu;   /* unpack: dst.for_sfpu, when a transposition was set up */
    unsigned operation;  /* math */
    unsigned fidelity;   /* math: as set_math_fidelity chose it */
    unsigned phases;     /* math: the operation's */
};

BEGIN_C_LINKAGE

extern struct matrix_unit matrix_unit;

/* ---- TRISC0 */

/* With `transposes`, each tile reaches SrcA transposed. */
void unpack_matrix_init(unsigned operation, uint32_t srca_cb, uint32_t srcb_cb, bool transposes);

/* Beneath that. The first is for 16 bits or fewer, or for TF32. */
void unpack_srca_init(enum data_format format, bool transposes);
void unpack_srcb_init(enum data_format format);

/* The faces of a tile in the order of its transpose, to SrcA or from a `row` of Dst on. */
void unpack_crosswise(uint32_t address, uint32_t row, bool to_dst);

/* Records that an operation writes these tiles of Dst, and fails if it cannot. */
void unpack_account_for(uint32_t tile, uint32_t count, bool accumulates);

/* ---- TRISC1 */

void math_matrix_init(unsigned operation, uint32_t cb);

/* How SrcA and SrcB are read. Arithmetic needs `flushes`, and exact moves need it off. */
void math_set_sources(enum data_format format, bool flushes);

/* The operation's address modifiers and replay slots, which an op of the SFPU may have taken. */
void math_matrix_setup(void);

/* The first use of a tile since tile_regs_acquire finds it zero. */
void math_clear_tiles(uint32_t tile, uint32_t count);

END_C_LINKAGE

/* For the inits that follow. By default 4, but 3 into a 32-bit Dst on Wormhole: see docs/llk.md. */
INLINE void set_math_fidelity(enum math_fidelity fidelity)
{
    if (COMPILE_FOR_UNPACK && UNLIKELY((unsigned)fidelity > MATH_HIFI4))
        kernel_fail_on("fidelity", fidelity, "there are from 1 to 4 phases");
    if (COMPILE_FOR_MATH)
        matrix_unit.fidelity = fidelity;
}

INLINE void matrix_init(unsigned operation, uint32_t srca_cb, uint32_t srcb_cb, bool transposes)
{
    if (COMPILE_FOR_UNPACK)
        unpack_matrix_init(operation, srca_cb, srcb_cb, transposes);
    if (COMPILE_FOR_MATH)
        math_matrix_init(operation, srca_cb);
}

#define MATRIX_STALE(call, init)                                                                   \
    call " needs " init " first, for buffers of these formats, and again after any other init, "   \
         "copy or change of Dst's format"

INLINE void matrix_require_init(unsigned operation, uint32_t srca_cb, uint32_t srcb_cb,
                                const char *message)
{
    if (COMPILE_FOR_UNPACK && UNLIKELY(dst.operation != operation ||
                                       !has_buffer(matrix_unit.buffers[MATRIX_SRCA], srca_cb) ||
                                       !has_buffer(matrix_unit.buffers[MATRIX_SRCB], srcb_cb)))
        kernel_fail(message);
}

/* The pack thread's part of every operation. */
INLINE void matrix_account_for(uint32_t tile, uint32_t count)
{
    if (COMPILE_FOR_PACK)
        dst.held |= dst_checked_set(tile, count);
}

/* ---- TRISC0 */

INLINE void unpack_source_from(enum matrix_source source, uint32_t address)
{
    gpr_set_address(GPR_ADDRESS, address, 0);
    tensix_push(config_from_gpr_word(CFG_UNPACKER(CFG_CONTEXT_BASE_ADDRESS, source), GPR_ADDRESS));
    TENSIX(NOP, );
}

/* A tile, into the next bank. */
INLINE void unpack_to_source(enum matrix_source source, uint32_t address)
{
    if (source == MATRIX_SRCA && UNLIKELY(matrix_unit.transposes)) {
        unpack_crosswise(address, 0, false);
        return;
    }
    unpack_source_from(source, address);
    tensix_push(UNPACK_ROWS_WORD(.which_unpacker = source, ) + FIELD_UNIT(UNPACR, flip_src));
}

/* ---- TRISC1 */

/* The results are floats, as the SFPU loads them. `accumulates` tells if the tiles are read. */
INLINE void math_matrix_begin(uint32_t tile, uint32_t count, bool accumulates)
{
    unsigned tiles = tile_set(tile, count);
    unsigned read = accumulates ? tiles & dst.marks >> MARK_WRITTEN : 0;
    if (UNLIKELY(math.setup != math_matrix_setup || read & ~math_fresh_tiles()))
        sfpu_prepare(math_matrix_setup, read);
}

INLINE void math_matrix_end(uint32_t tile, uint32_t count)
{
    unsigned tiles = tile_set(tile, count);
    dst.marks |= tiles << MARK_WRITTEN | tiles << MARK_FRESH;
}

#endif
