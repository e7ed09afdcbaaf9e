/* llk/pack/rows.h on one packer, which takes up to four rows of Dst for a PACR. */
#include "llk/pack/rows.h"
#include "llk/pack/walk.h"

struct pack_state pack_state;

/* What PACK_STEP_WORD adds. */
INLINE void set_step(uint32_t bytes)
{
    config_write(CFG_NTH(CFG_SCRATCH, PACK_THREAD), bytes / CFG_L1_UNIT);
}

/* The MOP does `rounds` of `count` times `word`. Each ends by going back in Y and on in Z, and the
 * last by closing the output. */
INLINE void program_rounds(uint32_t rounds, uint32_t count, uint32_t word)
{
    uint32_t modifier = FIELD_UNIT(PACR, addr_mod);
    mop_wait();
    mop_write(MOP1_OUTER_COUNT, rounds);
    mop_write(MOP1_INNER_COUNT, count);
    mop_write(MOP1_START, ISA(NOP, ));
    mop_write(MOP1_END0, ISA(NOP, ));
    mop_write(MOP1_END1, ISA(NOP, ));
    mop_write(MOP1_LOOP0, word + PACK_Y_1 * modifier);
    mop_write(MOP1_LOOP1, ISA(NOP, ));
    mop_write(MOP1_LAST_OF_ROUND, word + PACK_NEXT_Z * modifier);
    mop_write(MOP1_LAST_OF_ALL, word + PACK_Y_1 * modifier + FIELD_UNIT(PACR, last));
}

/* The expander would leave out a plain NOP. */
INLINE void step_after_each_round(void)
{
    mop_write(MOP1_END0, PACK_STEP_WORD);
    mop_write(MOP1_END1, ISA(DMANOP, ));
}

/* ---- Tiles: four rows at a time, or two of an interleaved one. */

void pack_tiles_init(cradle_dtype format)
{
    const struct pack_walk walk = {
        .from = packers_read_as(format), .to = packers_write_as(format), .y_rows = TILES_Y_ROWS};
    if (!packers_change_walk(PACKING_TILES, &walk))
        return;
    stream_init(format);
    set_step(stream.page_bytes);
    program_rounds(1, DST_TILE_ROWS / PACK_READ_INTERFACES, ISA(PACR, ));
    step_after_each_round();
}

CODE_GROUP(transfers) void pack_interleaved_tiles(uint32_t address, uint32_t count)
{
    enum { FACES = 4, FACE_WORDS = FACE_SIDE / 2 };
    packer_seek_stream(address, count);
    for (uint32_t y = dst.half / TILES_Y_ROWS; count; count--, y += DST_TILE_ROWS / TILES_Y_ROWS) {
#pragma GCC unroll 4
        for (uint32_t face = 0; face < FACES; face++) {
            packers_seek_y(y + face / 2 * FACE_WORDS);
#pragma GCC unroll 8
            for (uint32_t word = 0; word < FACE_WORDS; word++)
                TENSIX(PACR, .addr_mod = PACK_Y_1, .interfaces = face % 2 ? ODD_ROWS : EVEN_ROWS,
                       .last = face == FACES - 1 && word == FACE_WORDS - 1);
        }
        tensix_push(PACK_STEP_WORD);
    }
}

/* ---- A band: a tensor row of each tile is two PACRs, or one that is strided. */

void pack_band_init(cradle_dtype format, uint32_t pitch)
{
    enum data_format from = packers_read_as(format);
    bool parts = comes_in_parts(pitch), strided = pack_state.strides;
    const struct pack_walk walk = {
        .from = from, .to = from, .pitch = pitch, .y_rows = FACE_SIDE << strided, .z_rows = 1};
    if (!packers_change_walk(PACKING_BAND, &walk))
        return;
    uint32_t word = strided ? ISA(PACR, .strided = 1, .interfaces = TWO_ROWS)
                            : ISA(PACR, .interfaces = ONE_ROW);
    uint32_t modifier = FIELD_UNIT(PACR, addr_mod);
    set_step((parts ? 1 : FACE_SIDE) * pitch * face_row_bytes(from));
    program_rounds(FACE_SIDE, min_u32(pitch / 2, TRANSFER_TILES), word);
    if (strided)
        mop_write(MOP1_LOOP0, word + PACK_Y_2 * modifier);
    else
        mop_write(MOP1_LOOP1, word + PACK_Y_3 * modifier);
    if (parts) {
        mop_write(MOP1_LAST_OF_ROUND, word + PACK_NEXT_Z * modifier + FIELD_UNIT(PACR, last));
        step_after_each_round();
    }
}

/* ---- A run: four rows at a time, and then the last one to four. */

void pack_run_init(cradle_dtype format)
{
    enum data_format from = packers_read_as(format);
    const struct pack_walk walk = {.from = from, .to = from, .y_rows = TILES_Y_ROWS, .z_rows = 2};
    if (!packers_change_walk(PACKING_RUN, &walk))
        return;
    mop_wait();
    mop_write(MOP0_FLAGS, 0);
    mop_write(MOP0_A0, ISA(PACR, .addr_mod = PACK_Y_1));
}

CODE_GROUP(maximum) void pack_run(uint32_t row, uint32_t address, uint32_t rows, uint32_t row_bytes)
{
    (void)row_bytes;
    uint32_t fours = (rows - 1) / PACK_READ_INTERFACES, rest = rows % PACK_READ_INTERFACES;
    packers_to(address);
    packers_seek_y((dst.half + row) / TILES_Y_ROWS);
    TENSIX(SETADCZW, .packers = 1, .z0 = 1);
    if (fours)
        mop_repeat(fours);
    if (rest == 3) {
        TENSIX(PACR, .addr_mod = PACK_Y_1, .interfaces = TWO_ROWS);
        packers_seek_y((dst.half + row) / TILES_Y_ROWS + fours);
        packers_seek_z(1);
        rest = 1;
    }
    tensix_push(ISA(PACR, .last = 1) + ((1u << rest) - 1) * FIELD_UNIT(PACR, interfaces));
}

/* ---- Steps: a strided PACR takes a row from each ring of a bank. */

INLINE void record_step(uint32_t first, uint32_t modifier, uint32_t last)
{
    if (modifier == PACK_NEXT_Z)
        TENSIX(NOP, );
    else
        TENSIX(PACR, .strided = 1, .addr_mod = modifier, .interfaces = first);
    TENSIX(PACR, .strided = 1, .addr_mod = PACK_NEXT_Z, .interfaces = last, .last = 1);
    tensix_push(PACK_STEP_WORD);
    TENSIX(NOP, );
}

void pack_steps_start(void)
{
    pack_state.strides = true;
    replay_record(0, STEPS_ROUTINES * STEPS_WORDS);
    record_step(0, PACK_NEXT_Z, ONE_ROW);
    record_step(0, PACK_NEXT_Z, TWO_ROWS);
    record_step(TWO_ROWS, PACK_Y_1, ONE_ROW);
    record_step(0, PACK_NEXT_Z, FOUR_ROWS);
    record_step(FOUR_ROWS, PACK_Y_2, FOUR_ROWS);
}

void pack_steps_init(uint32_t pitch)
{
    if (pack_mode != PACKING_STEPS)
        packers_write_walk(&(struct pack_walk){
            .from = DATA_BF16, .to = DATA_BF16, .y_rows = STRIDED_Y_ROWS, .z_rows = RESULT_ROWS});
    pack_mode = PACKING_STEPS;
    pack_state.step_bytes = pitch * face_row_bytes(DATA_BF16);
    set_step(pack_state.step_bytes);
}

void pack_nan_check(uint32_t address)
{
    pack_steps_init(1);
    packers_to(address);
    packers_seek_y(NAN_CHECK_ROW / STRIDED_Y_ROWS);
    packers_seek_z(0);
    TENSIX(PACR, .strided = 1, .last = 1);
    tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
    dst_allow_strides(false);
    pack_state.strides = false;
    pack_mode = PACKING_OTHER;
    tensix_sync();
}

/* ---- Faces: a strided PACR takes four steps of a ring, and a tile's two faces follow each other.
 */

void pack_ring_faces_init(void)
{
    packers_set_walk(&(struct pack_walk){
        .from = DATA_BF16, .to = DATA_BFP8, .y_rows = RESULT_ROWS, .z_rows = FACES_RING_ROWS});
    set_step(format_page_bytes(FORMAT_BFP8_B));
    program_rounds(SRC_BANKS, FACE_SIDE / PACK_READ_INTERFACES, ISA(PACR, .strided = 1));
}
