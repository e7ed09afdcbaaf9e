/* The set-up of a chip's packers. One PACR drives them all, each on Dst rows and an output of its
 * own. */
#ifndef CRADLE_LLK_PACKERS_H
#define CRADLE_LLK_PACKERS_H

#include "llk/address.h"
#include "llk/dst.h"

/* How they step through Dst and L1. All but the formats are in face rows. */
struct pack_walk {
    enum data_format from, to;
    uint32_t rows;           /* that each packer moves for one PACR */
    uint32_t second, third;  /* where packers 1 and 2 read, from packer 0's row; 3 is at the sum */
    uint32_t pitch;          /* in L1, from one packer's output to the next's */
    uint32_t y_rows, z_rows; /* the steps of their counters in Dst */
};

/* What a PACR does to the counters: Y steps by one, two or three, or returns as Z steps. */
enum pack_modifier { PACK_Y_1, PACK_Y_2, PACK_Y_3, PACK_NEXT_Z };

/* The set-ups that are not repeated if they are still in force. */
enum pack_kind { PACKING_OTHER, PACKING_TILES, PACKING_BAND, PACKING_STEPS, PACKING_RUN };

BEGIN_C_LINKAGE

extern unsigned pack_mode;

/* This writes only the present bank of configuration, and this thread's counters. */
void packers_reset(void);

void packers_set_walk(const struct pack_walk *walk);

END_C_LINKAGE

INLINE unsigned pack_mode_of(enum pack_kind kind, uint32_t from, uint32_t to, uint32_t pitch)
{
    return kind | from << 4 | to << 8 | pitch << 12;
}

INLINE void packers_prepare_address(uint32_t gpr, uint32_t address)
{
    gpr_set_address(gpr, address, PACK_ADDRESS_FLAGS);
}

/* Some other word must come between this and the PACR, unless the chip's units.h says otherwise. */
INLINE void packers_to(uint32_t address)
{
    packers_prepare_address(GPR_ADDRESS, address);
    tensix_push(pack_address_word(GPR_ADDRESS));
}

INLINE void packers_seek_y(uint32_t steps)
{
    tensix_push(ISA(SETADC, .packers = 1, .xyzw = ADC_Y) + steps);
}

INLINE void packers_seek_z(uint32_t steps)
{
    tensix_push(ISA(SETADC, .packers = 1, .xyzw = ADC_Z) + steps);
}

/* In bfp8_b: how far the values of `face` lie from its exponents, which `packer` writes first. */
INLINE void packer_aim_at_face(uint32_t packer, uint32_t face)
{
    enum { EXPONENT_UNITS = PAGE_VALUES / BFP_GROUP / CFG_L1_UNIT }; /* one for each face */
    uint32_t units = EXPONENT_UNITS - face + face * (FACE_SIDE * FACE_SIDE / CFG_L1_UNIT);
    config_write(CFG_PACKER(CFG_PACKER_EXP_SECTION_SIZE, packer),
                 CFG_BITS(CFG_PACKER_EXP_SECTION_SIZE, units));
}

/* As what Dst is read. Plain 16-bit values leave as integers, which keeps every bit. */
INLINE enum data_format packers_read_as(cradle_dtype format)
{
    if (dst.format == FORMAT_FP32 && !dst_narrows_to(format))
        return DATA_FP32;
    return dst.format == FORMAT_BF16_FLOATS ? DATA_BF16 : DATA_INT16;
}

/* Returns false if it is in force already. */
INLINE bool packers_change_walk(enum pack_kind kind, const struct pack_walk *walk)
{
    unsigned mode = pack_mode_of(kind, walk->from, walk->to, walk->pitch);
    if (pack_mode == mode)
        return false;
    packers_set_walk(walk);
    pack_mode = mode;
    return true;
}

/* As what they write whole tiles. */
INLINE enum data_format packers_write_as(cradle_dtype format)
{
    return format == FORMAT_BFP8_B    ? DATA_BFP8
           : format_is_32_bit(format) ? DATA_FP32
                                      : packers_read_as(format);
}

#endif
