/* llk/pack/rows.h on four packers. */
#include "llk/pack/rows.h"
#include "llk/pack/walk.h"

/* ---- Tiles: each packer takes a face. */

void pack_tiles_init(cradle_dtype format)
{
    enum data_format from = packers_read_as(format);
    const struct pack_walk walk = {.from = from,
                                   .to = packers_write_as(format),
                                   .rows = FACE_SIDE,
                                   .second = FACE_SIDE,
                                   .third = 2 * FACE_SIDE,
                                   .pitch = FACE_SIDE,
                                   .y_rows = TILES_Y_ROWS};
    if (!packers_change_walk(PACKING_TILES, &walk))
        return;
    stream_init(format);
    mop_configure(pack_address_word(GPR_ADDRESS),
                  ISA(PACR, .addr_mod = PACK_Y_2, .packer_mask = ALL_PACKERS, .last = 1),
                  STREAM_STEP, ISA(NOP, ));
}

/* ---- A band: each packer takes eight tensor rows, and of each a face row from face after face. */

enum { PACKER_TENSOR_ROWS = TILE_SIDE / PACKER_COUNT };

void pack_band_init(cradle_dtype format, uint32_t pitch)
{
    enum data_format from = packers_read_as(format);
    const struct pack_walk walk = {.from = from,
                                   .to = from,
                                   .rows = 1,
                                   .second = PACKER_TENSOR_ROWS,
                                   .third = 2 * FACE_SIDE,
                                   .pitch = PACKER_TENSOR_ROWS * pitch,
                                   .y_rows = FACE_SIDE,
                                   .z_rows = 1};
    bool parts = comes_in_parts(pitch);
    if (!packers_change_walk(PACKING_BAND, &walk))
        return;
    gpr_set(GPR_STRIDE, pitch * face_row_bytes(from) / CFG_L1_UNIT);
    mop_wait();
    mop_write(MOP1_OUTER_COUNT, PACKER_TENSOR_ROWS);
    mop_write(MOP1_INNER_COUNT, min_u32(pitch / 2, TRANSFER_TILES));
    mop_write(MOP1_START, parts ? STREAM_STEP : ISA(NOP, ));
    mop_write(MOP1_END0, parts ? pack_address_word(GPR_ADDRESS) : ISA(NOP, ));
    mop_write(MOP1_END1, ISA(NOP, ));
    mop_write(MOP1_LOOP0, ISA(PACR, .addr_mod = PACK_Y_1, .packer_mask = ALL_PACKERS));
    mop_write(MOP1_LOOP1, ISA(PACR, .addr_mod = PACK_Y_3, .packer_mask = ALL_PACKERS));
    mop_write(MOP1_LAST_OF_ROUND,
              ISA(PACR, .addr_mod = PACK_NEXT_Z, .packer_mask = ALL_PACKERS, .last = parts));
    mop_write(MOP1_LAST_OF_ALL, ISA(PACR, .packer_mask = ALL_PACKERS, .last = 1));
}

/* ---- Planes: each packer takes a plane, face by face, which is half again as fast as a band. */

void pack_planes_init(uint32_t pitch)
{
    packers_set_walk(&(struct pack_walk){.from = DATA_BF16,
                                         .to = DATA_BF16,
                                         .rows = FACE_SIDE,
                                         .second = FACE_SIDE,
                                         .third = DST_TILE_ROWS,
                                         .pitch = pitch,
                                         .y_rows = FACE_SIDE});
    gpr_set(GPR_STRIDE, PACKER_COUNT * pitch * face_row_bytes(DATA_BF16) / CFG_L1_UNIT);
}

/* ---- A run: each packer takes a face. */

void pack_run_init(cradle_dtype format)
{
    enum data_format from = packers_read_as(format);
    packers_change_walk(PACKING_RUN, &(struct pack_walk){.from = from,
                                                         .to = from,
                                                         .rows = FACE_SIDE,
                                                         .second = FACE_SIDE,
                                                         .third = 2 * FACE_SIDE,
                                                         .pitch = FACE_SIDE,
                                                         .y_rows = FACE_SIDE,
                                                         .z_rows = 1});
}

/* ttsim's packers take only powers of two, up to a face each. */
CODE_GROUP(maximum) void pack_run(uint32_t row, uint32_t address, uint32_t rows, uint32_t row_bytes)
{
    packers_to(address);
    packers_seek_y((dst.half + row) / FACE_SIDE);
    for (uint32_t done = 0, part = FACE_SIDE; done < rows;) {
        while (done + part > rows)
            part /= 2;
        uint32_t packers = rows - done == DST_TILE_ROWS   ? PACKER_COUNT
                           : rows - done >= 2 * FACE_SIDE ? 2
                                                          : 1;
        packers_seek_z(done);
        packers_set_length(part);
        tensix_push(ISA(PACR, .addr_mod = PACK_NEXT_Z, .last = 1) +
                    ((1u << packers) - 1) * FIELD_UNIT(PACR, packer_mask));
        done += packers * part;
        if (done < rows)
            packers_to(address + done * row_bytes);
    }
}

/* ---- Steps: each packer takes one step, and of that a row from ring after ring. */

_Static_assert(STEPS_RING_ROWS == 3 * FACE_SIDE, "PACK_Y_3 must step from ring to ring");

void pack_steps_start(void)
{
    replay_record(0, STEPS_ROUTINES * STEPS_WORDS);
#pragma GCC unroll 24
    for (uint32_t word = 0; word < STEPS_ROUTINES * STEPS_WORDS; word++) {
        bool last = word % STEPS_WORDS == STEPS_WORDS - 1;
        TENSIX(PACR, .addr_mod = last ? PACK_NEXT_Z : PACK_Y_3,
               .packer_mask = (1 << (1 << word / STEPS_WORDS)) - 1, .last = last);
    }
}

void pack_steps_init(uint32_t pitch)
{
    uint32_t step_units = pitch * face_row_bytes(DATA_BF16) / CFG_L1_UNIT;
    if (pack_mode == PACKING_STEPS) {
        tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
        packers_place_outputs(step_units, false);
    } else {
        packers_write_walk(&(struct pack_walk){.from = DATA_BF16,
                                               .to = DATA_BF16,
                                               .rows = 1,
                                               .second = RESULT_ROWS,
                                               .third = 2 * RESULT_ROWS,
                                               .pitch = pitch,
                                               .y_rows = FACE_SIDE,
                                               .z_rows = RESULT_ROWS});
        pack_mode = PACKING_STEPS;
    }
    gpr_set(GPR_TWO_STEPS, 2 * step_units);
    gpr_set(GPR_FOUR_STEPS, 4 * step_units);
}

void pack_nan_check(uint32_t address)
{
    if (pack_mode != PACKING_STEPS)
        pack_steps_init(1);
    packers_to(address);
    packers_seek_y(NAN_CHECK_ROW / FACE_SIDE);
    packers_seek_z(0);
#pragma GCC unroll 4
    for (uint32_t row = 0; row < NAN_CHECK_ROWS; row++)
        TENSIX(PACR, .addr_mod = PACK_Y_1, .packer_mask = 1, .last = row == NAN_CHECK_ROWS - 1);
    tensix_sync();
}

/* ---- Faces: each packer writes one, and the last two those of the next tile. */

void pack_faces_init(uint32_t to_right, uint32_t to_next_tile, uint32_t to_next_row)
{
    uint32_t next = format_page_bytes(FORMAT_BFP8_B) / CFG_L1_UNIT;
    packers_set_walk(&(struct pack_walk){.from = packers_read_as(FORMAT_BFP8_B),
                                         .to = DATA_BFP8,
                                         .rows = 1,
                                         .second = to_right,
                                         .third = to_next_tile,
                                         .y_rows = FACES_Y_ROWS,
                                         .z_rows = to_next_row});
    /* Each adds a header's unit. */
    config_write(CFG_PACKER(CFG_PACKER_L1_DEST_ADDR, 2), next - 1);
    config_write(CFG_PACKER(CFG_PACKER_L1_DEST_ADDR, 3), next);
}

void pack_ring_faces_init(void)
{
    enum { DST_ROWS = DST_HALVES * DST_SECOND_HALF }; /* at which rows wrap */
    pack_faces_init(FACES_RING_ROWS, DST_ROWS - FACES_TILE_ROWS, RESULT_ROWS);
}
