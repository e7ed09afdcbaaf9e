/* TRISC0: fills the rings of llk/rings.h with bf16. */
#ifndef CRADLE_LLK_UNPACK_RINGS_H
#define CRADLE_LLK_UNPACK_RINGS_H

#include "llk/rings.h"
#include "llk/unpack/unpack.h"

/* A routine loads a tap into each ring of a bank. Its tail serves where there are fewer. */
enum { LOAD_WORDS = BANK_RINGS + 1 };

/* There is a routine for each sum of these. */
enum ring_load {
    LOAD_ENDS_STEP = 1, /* it hands the bank to math */
    LOAD_GOES_ON = 2,   /* the next load reads the four rings that follow the first bank's in L1 */
    LOAD_ROUTINES = 4
};

BEGIN_C_LINKAGE

/* Once. `srcb_rows` is in L1, and SrcB keeps them until math_rings_end. */
void unpack_rings_start(uint32_t srcb_rows);

/*
 * Empties the rings; math must call one of its math_rings_init. The input's Y counter seeks a face
 * row and its Z counter steps from ring to ring. The output's Y counter seeks a slot. A line is up
 * to seven steps of the input's W counter.
 */
void unpack_rings_init(const struct unpack_walk *walk, uint32_t line_w_steps);

END_C_LINKAGE

/* Takes a word of UNPACK_LENGTH or UNPACK_SEEK_OUTPUT. */
INLINE void unpack_rings_set(uint32_t word)
{
    tensix_push(word);
}

/*
 * The unpacker adds up a base address, an offset and its counters, but only eight bits of the Y
 * counter count. So a tap is sought in two parts: a multiple of RING_REACH in the second byte of
 * the base, which one word can write, and the rest in Y.
 */
static_assert(RING_REACH * FACE_SIDE * sizeof(uint16_t) == 256 * CFG_L1_UNIT,
              "a step of that byte");

#define BASE_BYTE_WORD(instruction, value)                                                         \
    (ISA(instruction, .mask = UINT8_MAX, .index4 = CFG_WORD(CFG_CONTEXT_BASE_ADDRESS)) +           \
     (value)*FIELD_UNIT(instruction, new_value))

/* The address that taps count from is split round that byte: its low 16 bits are the offset. */
INLINE void unpack_rings_from(uint32_t address)
{
    uint32_t units = l1_units(address);
    TENSIX(SETDMAREG, .new_value = units & UINT16_MAX, .result_half_reg = 2 * GPR_ADDRESS);
    gpr_settle();
    tensix_push(unpack_offset_word(GPR_ADDRESS));
    tensix_push(BASE_BYTE_WORD(RMWCIB2, units >> 16));
}

/* The words for a tap. Those up to RING_REACH face rows further on need only a larger `seek`. */
struct ring_origin {
    uint32_t base, seek;
};

/* What a distance adds to them. After that, only the one tap is in reach. */
INLINE struct ring_origin ring_distance(uint32_t rows)
{
    struct ring_origin words = {rows / RING_REACH * FIELD_UNIT(RMWCIB1, new_value),
                                rows % RING_REACH};
    return words;
}

INLINE struct ring_origin ring_origin_plus(struct ring_origin origin, struct ring_origin distance)
{
    struct ring_origin sum = {origin.base + distance.base, origin.seek + distance.seek};
    return sum;
}

INLINE struct ring_origin ring_origin_at(uint32_t row)
{
    struct ring_origin start = {BASE_BYTE_WORD(RMWCIB1, 0), UNPACK_SEEK_INPUT_WORD};
    return ring_origin_plus(start, ring_distance(row));
}

/* Before the loads from it, unless the origin before had the same base. */
INLINE void unpack_rings_go_to(struct ring_origin origin)
{
    tensix_push(origin.base);
}

/* Loads the tap that was sought last into the chosen slot. `how` is a sum of enum ring_load. */
INLINE void unpack_rings_load(uint32_t rings, uint32_t how)
{
    tensix_push(REPLAY_TAIL((how + 1) * LOAD_WORDS, rings + 1));
}

/* Seeks the tap `rows` on. */
INLINE void unpack_rings_seek(struct ring_origin origin, uint32_t rows)
{
    tensix_push(origin.seek + rows);
}

/* ---- With TAPS_GO_BY_LINES */

/* The rings in each bank, for unpack_rings_load_lines. */
INLINE void unpack_rings_count(uint32_t first, uint32_t second)
{
    mop_wait();
    mop_write(MOP0_FLAGS, 0);
    mop_write(MOP0_A0, REPLAY_TAIL((LOAD_ROUTINES + 1) * LOAD_WORDS, first + 1));
    mop_write(MOP0_SKIP_A0, REPLAY_TAIL((LOAD_ROUTINES + 1) * LOAD_WORDS, second + 1));
}

/* Loads all but the last of a tap's lines, of which there are from 2 to 16. */
INLINE void unpack_rings_load_lines(uint32_t bank, uint32_t lines)
{
    tensix_push(ISA(MOP, .mask_lo = bank ? UINT16_MAX : 0) + (lines - 2) * FIELD_UNIT(MOP, count1));
}

/* Chooses the slot of the last tap's first line again. */
INLINE void unpack_rings_same_slot(void)
{
    TENSIX(ADDRCRXY, .unpacker0 = 1, .y1 = 1);
}

#endif
