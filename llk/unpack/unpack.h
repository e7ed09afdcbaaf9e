/* TRISC0: unpacker 0 brings face rows from L1 to SrcA, or straight to Dst if they have 32 bits. */
#ifndef CRADLE_LLK_UNPACK_H
#define CRADLE_LLK_UNPACK_H

#include "llk/address.h"
#include "llk/dst.h"
#include "llk/words.h"

/* How the unpacker steps through its input and its output. All are in face rows. */
struct unpack_walk {
    uint32_t rows;       /* that one UNPACR moves ... */
    uint32_t row_pitch;  /* ... and how far apart their runs lie in L1, or 0 if end to end */
    uint32_t in_pitch;   /* a step of the input's Y counter */
    uint32_t in_z_steps; /* a step of its Z counter, in steps of Y */
    uint32_t out_pitch;  /* a step of the output's Y counter; that of its Z counter is a face */
    uint32_t in_w_steps; /* a step of the input's W counter, in steps of Z; 0 stands for 1 */
};

BEGIN_C_LINKAGE

/* Tells apart the set-ups that are not repeated if they are still in force; otherwise 0. */
extern unsigned unpack_mode;

void unpack_start(void);

/* These two begin every set-up. Math must make the same change by math_change_source. */
void unpack_change_source(cradle_dtype format);
void unpack_set_walk(enum data_format format, const struct unpack_walk *walk);

/* Hands math what has been written to Dst. The length is then that of a tile. */
void unpack_finish_direct(void);

END_C_LINKAGE

#define UNPACK_ROWS_WORD(...) ISA(UNPACR, __VA_ARGS__.multi_context_mode = 1, .last = 1)
#define UNPACK_ROWS(...)      tensix_push(UNPACK_ROWS_WORD(__VA_ARGS__))

INLINE void unpack_set_length(uint32_t rows)
{
    tensix_push(UNPACK_LENGTH(rows));
}

/* The unpacker must be idle. */
INLINE void unpack_set_in_pitch(uint32_t rows)
{
    config_write(CFG_CONTEXT_TILE_X_DIM, CFG_BITS(CFG_CONTEXT_TILE_X_DIM, rows * FACE_SIDE));
}

/* Some other word must come between this and the UNPACR. */
INLINE void unpack_from(uint32_t address)
{
    gpr_set_address(GPR_ADDRESS, address, 0);
    tensix_push(unpack_address_word(GPR_ADDRESS));
}

/* Only eight bits of the input's Y counter reach the address. */
#define UNPACK_SEEK_INPUT_WORD ISA(SETADC, .unpacker0 = 1, .xyzw = ADC_Y)

INLINE void unpack_seek_input(uint32_t steps)
{
    tensix_push(UNPACK_SEEK_INPUT_WORD + steps);
}

/* `row` is the first of a face. */
INLINE void unpack_to(uint32_t row)
{
    tensix_push(ISA(SETADC, .unpacker0 = 1, .channel = 1, .xyzw = ADC_Z) + row / FACE_SIDE);
}

INLINE void unpack_rewind(void)
{
    TENSIX(SETADCXY, .unpacker0 = 1, .y1 = 1, .y0 = 1);
}

INLINE void unpack_acquire(void)
{
    if (dst.format == FORMAT_FP32) {
        semaphore_wait(SEMAPHORE_CLAIMED, BLOCK_UNPACKERS, UNTIL_BELOW_MAX);
        semaphore_post(SEMAPHORE_CLAIMED);
    }
}

/* The other side is math_signal_unpacker. */
INLINE void unpack_await_math(void)
{
    await_signal(SEMAPHORE_MATH_DONE, BLOCK_UNPACKERS);
}

/* Until all that was packed before pack_signal_unpacker is in L1. */
INLINE void unpack_await_packers(void)
{
    await_signal(SEMAPHORE_PACKED, BLOCK_UNPACKERS);
}

/* cb_show, once the unpackers have read the pages. */
INLINE void unpack_show_popped(uint32_t cb, uint32_t count)
{
    tensix_store(CB_POPPED(cb), count & COUNT_MASK, UNTIL_UNPACKER0_IDLE | UNTIL_UNPACKER1_IDLE);
}

#endif
