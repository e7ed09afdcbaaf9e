#include "llk/pack.h"

enum { FACE_VALUES = FACE_SIDE * FACE_SIDE };
enum pack_modifier { TO_SECOND_BLOCK, TO_NEXT_TILE };

struct pack pack;

/* For each buffer but pack.cb, its pack.packed. */
static uint16_t packed_before[CB_COUNT];

#define WRITE_FOR_ALL(NTH, field, word)                                                            \
    (config_write(field, word), config_write_again(NTH(field, 1)),                                 \
     config_write_again(NTH(field, 2)), config_write_again(NTH(field, 3)))

/* Packers 1 to 3 write at an offset from packer 0, and each of them adds a header's unit again. */
INLINE void place_faces(uint32_t face_bytes, bool bfp)
{
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++) {
        uint32_t face = packer * (face_bytes / CFG_L1_UNIT);
        if (bfp)
            pack_aim_at_face(packer, packer);
        if (packer)
            config_write(CFG_PACKER(CFG_PACKER_L1_DEST_ADDR, packer), (bfp ? packer : face) - 1);
    }
}

void pack_set_formats(enum data_format from, enum data_format to, uint32_t packer_bytes)
{
    uint32_t formats = CFG_BITS(CFG_PACKER_UNCOMPRESSED, 1) | CFG_BITS(CFG_PACKER_IN_FORMAT, from) |
                       CFG_BITS(CFG_PACKER_OUT_FORMAT, to);
    WRITE_FOR_ALL(CFG_PACKER, CFG_PACKER_OUT_FORMAT, formats);
    if (to == DATA_BFP8)
        place_faces(FACE_VALUES, true);
    else
        place_faces(packer_bytes, false);
    config_set(CFG_DSTACC_FORMAT, from);
    config_write(CFG_PACK_READ_32B_DATA, CFG_BITS(CFG_PACK_READ_32B_DATA, from == DATA_FP32));
}

/* The 16-bit formats leave as integers, which keeps every bit. bfp8_b is rounded once, late. */
static void configure_formats(void)
{
    bool wide = dst.format == FORMAT_FP32 && !dst_narrows(), bfp = dst.out_format == FORMAT_BFP8_B;
    enum data_format from = wide ? DATA_FP32 : bfp ? DATA_BF16 : DATA_INT16;
    uint32_t value_bytes = wide ? sizeof(uint32_t) : sizeof(uint16_t);
    pack_set_formats(from, bfp ? DATA_BFP8 : from, FACE_VALUES * value_bytes);
    config_write(CFG_PACK_IN_YSTRIDE,
                 CFG_BITS(CFG_PACK_IN_YSTRIDE, PACK_Y_ROWS * FACE_SIDE * value_bytes));
}

INLINE void set_modifier(enum pack_modifier modifier, uint32_t rows)
{
    thread_config_write(CFG_NTH(THREAD_PACK_MOD_YSRC_INCR, modifier),
                        CFG_BITS(THREAD_PACK_MOD_YSRC_INCR, rows / PACK_Y_ROWS));
}

/* The upper halves of 32-bit rows are every other block of 8 rows: a face then takes two PACRs. */
INLINE void configure_walk(bool narrowed)
{
    pack.row_shift = narrowed;
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        config_write(CFG_NTH(CFG_PACK_DEST_OFFSET, packer), packer * FACE_SIDE << narrowed);
    uint32_t first_step = narrowed ? 2 * PACK_Y_ROWS : 0;
    set_modifier(TO_SECOND_BLOCK, first_step);
    set_modifier(TO_NEXT_TILE, (TILE_ROWS << narrowed) - first_step);
    TENSIX(SETADCXX, .packers = 1, .x1_val = (FACE_VALUES >> narrowed) - 1);
    mop_configure(
        config_from_gpr(CFG_PACKER_L1_DEST_ADDR, GPR_ADDRESS),
        narrowed ? ISA(PACR, .addr_mod = TO_SECOND_BLOCK, .packer_mask = ALL_PACKERS) : ISA(NOP, ),
        ISA(PACR, .addr_mod = TO_NEXT_TILE, .packer_mask = ALL_PACKERS, .last = 1), STREAM_STEP);
}

void pack_reset(void)
{
    config_set(CFG_GASKET_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_PACKER_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_RELU_MODE, 0);
    config_write(CFG_PACK_EDGE_ROW_MAPPING, 0);
    config_write(CFG_PACK_EDGE_MASK, CFG_MASK(CFG_PACK_EDGE_MASK));
    WRITE_FOR_ALL(CFG_PACKER, CFG_PACKER_DOWNSAMPLE_MASK, 0);
    WRITE_FOR_ALL(CFG_NTH, CFG_PACK_READS_PER_XY_PLANE,
                  CFG_BITS(CFG_PACK_READS_PER_XY_PLANE, FACE_SIDE));
    TENSIX(SETADCXY, .packers = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .packers = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
}

void pack_init(uint32_t cb)
{
    pack_select(cb);
    pack_reset();
    configure_formats();
    if (dst_narrows())
        configure_walk(true);
    else
        configure_walk(false);
    stream_init(dst.out_format);
}

void pack_select(uint32_t cb)
{
    CB_REQUIRE(cb, get_dataformat(cb) == dst.out_format,
               "its format is not that of init_sfpu's output");
    CB_REQUIRE(cb, get_tile_size(cb) == format_page_bytes(dst.out_format),
               "its pages are not tiles");
    packed_before[pack.cb] = (uint16_t)pack.packed;
    pack.cb = cb;
    pack.packed = packed_before[cb];
}
