/*
 * Loops in the shape of those that were timed on silicon: tt-llk's sequences of instructions, with
 * its calls for each face and its handshakes. Argument 0 picks one, and the thread that is measured
 * prints its cycles for TILES tiles. The values that move mean nothing.
 */
#include <stdio.h>

#include "firmware/hw/sfpu.h"
#include "llk/compute.h"

/* In the order of silicon.csv. */
enum loop {
    SFPU_42,
    SFPU_82,
    REPLAYED_7,
    PUSHED_5,
    PUSHED_4,
    FLOOR,
    ROUND,
    TILIZE_UNPACKER,
    TILIZE_PACKER,
    UNTILIZE_UNPACKER,
    UNTILIZE_PACKER,
};

enum { TILES = 128, FACES = 4, FACE_VALUES = PAGE_VALUES / FACES, FACE_VECTORS = 8 };
enum { SEMAPHORE_CONTEXTS = LLK_SEMAPHORES, CONTEXTS = 2 };
enum { TILIZE_WIDTH = 2, UNTILIZE_WIDTH = 4 }; /* tiles in a block; the sources give neither */

#define INPUT  (L1_FREE_BASE / CFG_L1_UNIT)
#define OUTPUT (INPUT + 0x1000)

#define REPEAT(times, word) __asm__ volatile(".rept %0\n.word %1\n.endr" ::"i"(times), "i"(word))

/* ---- Math */

INLINE void row(uint32_t slots)
{
    REPEAT(slots - 1, isa_to_ttinsn(ISA(SFPLOADI, )));
    TENSIX(INCRWC, .dst_inc = SFPU_ADDRESS_STEP);
}

INLINE void looped_rows(uint32_t rows, uint32_t slots)
{
#pragma GCC unroll 1
    for (uint32_t i = 0; i < rows; i++)
        row(slots);
}

INLINE void replayed_face(uint32_t slots)
{
    TENSIX(REPLAY, .count = slots, .exec = 1, .load = 1);
    row(slots);
    REPEAT(FACE_VECTORS - 1, isa_to_ttinsn(ISA(REPLAY, .count = slots)));
}

INLINE void vendor_sfpu_call(uint32_t slots, bool replayed)
{
    thread_config_write(THREAD_DEST_OFFSET, dst_row(0));
    thread_config_write(THREAD_ADDR_MOD_SET_BASE, 1);
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
#pragma GCC unroll 1
    for (uint32_t face = 0; face < FACES; face++) {
        if (replayed)
            replayed_face(slots);
        else
            looped_rows(FACE_VECTORS, slots);
        REPEAT(2, isa_to_ttinsn(ISA(SETRWC, .dst_cr = 1, .dst_val = FACE_SIDE / 2, .dst = 1)));
    }
    TENSIX(SETRWC, .dst = 1);
    tensix_stall(BLOCK_CONFIG, UNTIL_SFPU_IDLE);
    thread_config_write(THREAD_ADDR_MOD_SET_BASE, 0);
}

INLINE void move_faces(void)
{
    thread_config_write(THREAD_DEST_OFFSET, dst_row(0));
#pragma GCC unroll 4
    for (uint32_t face = 0; face < FACES; face++) {
        TENSIX(MOVA2D, .move8_rows = 1, .dst_row = FACE_SIDE * face);
        TENSIX(MOVA2D, .src_row = MOVE_ROWS, .move8_rows = 1,
               .dst_row = FACE_SIDE * face + MOVE_ROWS);
        TENSIX(SETRWC, .flip_srca = 1);
    }
}

/* ---- Unpacker */

static void unpack_configure(bool tilize)
{
    uint32_t x_dim = tilize ? FACE_SIDE : FACE_VALUES;
    uint32_t row_units = TILIZE_WIDTH * TILE_SIDE * sizeof(uint16_t) / CFG_L1_UNIT;
    config_write(CFG_CONTEXT_TILE_X_DIM, CFG_BITS(CFG_CONTEXT_TILE_X_DIM, x_dim) |
                                             CFG_BITS(CFG_NEXT(CFG_CONTEXT_TILE_X_DIM, 1), x_dim));
    config_write(CFG_UNPACKER_OUT_FORMAT,
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, DATA_INT16) |
                     CFG_BITS(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE) |
                     CFG_BITS(CFG_UNPACKER_TILEIZE_MODE, tilize) |
                     CFG_BITS(CFG_UNPACKER_ROW_STRIDE, tilize ? row_units : 0));
    TENSIX(SETADCXX, .unpacker0 = 1, .x1_val = FACE_VALUES - 1);
    mop_configure(ISA(UNPACR, .ch0_z_inc = 1, .multi_context_mode = 1, .flip_src = 1, .last = 1),
                  ISA(NOP, ), ISA(NOP, ), ISA(NOP, ));
    tensix_sync();
}

/* The RISC stores the address in one context while the unpacker works from the other. */
INLINE void unpack_like_the_vendor(uint32_t faces)
{
    static uint32_t context;
    TENSIX(SETADCZW, .unpacker0 = 1, .z0 = 1);
    while (mmio_read(SEMAPHORE(SEMAPHORE_CONTEXTS)) >= CONTEXTS) {
    }
    mmio_write(CONFIG_BASE + 4 * (CFG_WORD(CFG_CONTEXT_BASE_ADDRESS) + context), INPUT);
    mmio_write(SEMAPHORE(SEMAPHORE_CONTEXTS), SEMAPHORE_POST);
    tensix_stall(BLOCK_UNPACKERS, UNTIL_RISC_STORES_DONE);
    mop_repeat(faces);
    semaphore_get(SEMAPHORE_CONTEXTS);
    context ^= 1;
    thread_config_write(THREAD_UNPACK0_CONTEXT_OFFSET, context);
}

/* ---- Packers */

INLINE void pack_to(uint32_t address)
{
    TENSIX(SETADC, .packers = 1, .xyzw = ADC_Y, .new_value = dst_row(0) / TILES_Y_ROWS);
    gpr_set(GPR_ADDRESS, address | CFG_MASK(CFG_PACKER_OTHERS_RELATIVE));
    tensix_push(pack_address_word(GPR_ADDRESS));
}

INLINE void pack_like_the_vendor(void)
{
    pack_to(OUTPUT);
    TENSIX(PACR, .packer_mask = ALL_PACKERS, .flush = 1);
    TENSIX(PACR, .packer_mask = ALL_PACKERS, .last = 1);
}

static void untilize_configure(void)
{
    TENSIX(SETADCXX, .packers = 1, .x1_val = FACE_SIDE - 1);
    mop_configure(ISA(PACR, .packer_mask = ALL_PACKERS), ISA(INCADCXY, .packers = 1),
                  ISA(PACR, .packer_mask = ALL_PACKERS), ISA(INCADCZW, .packers = 1));
}

/* Each packer writes 8 whole rows of the block, half a tile's row at a time. */
INLINE void pack_untilized_block(void)
{
    pack_to(OUTPUT);
#pragma GCC unroll 1
    for (uint32_t line = 0; line < TILE_SIDE / PACKER_COUNT; line++) {
        TENSIX(SETADCZW, .packers = 1, .w0 = 1);
        mop_repeat(UNTILIZE_WIDTH);
        TENSIX(INCADCXY, .packers = 1);
    }
    TENSIX(PACR, .packer_mask = ALL_PACKERS, .flush = 1, .last = 1);
}

/* ---- The loops */

INLINE void whole_kernel(uint32_t slots)
{
    tile_regs_acquire();
    UNPACK(unpack_like_the_vendor(FACES));
    MATH(move_faces(); vendor_sfpu_call(slots, false));
    tile_regs_commit();
    tile_regs_wait();
    PACK(pack_like_the_vendor());
    tile_regs_release();
    (void)slots;
}

INLINE void packer_section(bool untilized)
{
    tile_regs_acquire();
    tile_regs_commit();
    tile_regs_wait();
    PACK(untilized ? pack_untilized_block() : pack_like_the_vendor());
    tile_regs_release();
    (void)untilized;
}

#define LOOP(name, count, ...)                                                                     \
    case name:                                                                                     \
        for (uint32_t i = 0; i < (count); i++) {                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        break

static void run(enum loop loop)
{
    switch (loop) {
        LOOP(SFPU_42, TILES, MATH(looped_rows(FACES * FACE_VECTORS, 42)));
        LOOP(SFPU_82, TILES, MATH(looped_rows(FACES * FACE_VECTORS, 82)));
        LOOP(REPLAYED_7, TILES, MATH(vendor_sfpu_call(7, true)));
        LOOP(PUSHED_5, TILES, MATH(vendor_sfpu_call(5, false)));
        LOOP(PUSHED_4, TILES, MATH(vendor_sfpu_call(4, false)));
        LOOP(FLOOR, TILES, whole_kernel(15));
        LOOP(ROUND, TILES, whole_kernel(16));
        LOOP(TILIZE_UNPACKER, TILES, UNPACK(unpack_like_the_vendor(2); unpack_like_the_vendor(2));
             MATH(move_faces()));
        LOOP(TILIZE_PACKER, TILES, packer_section(false));
        LOOP(UNTILIZE_UNPACKER, TILES, UNPACK(unpack_like_the_vendor(FACES)); MATH(move_faces()));
        LOOP(UNTILIZE_PACKER, TILES / UNTILIZE_WIDTH, packer_section(true));
    }
}

static uint32_t measured_risc(enum loop loop)
{
    if (loop == TILIZE_UNPACKER || loop == UNTILIZE_UNPACKER)
        return RISC_TRISC0;
    return loop == TILIZE_PACKER || loop == UNTILIZE_PACKER ? RISC_TRISC2 : RISC_TRISC1;
}

void kernel_main(void)
{
    enum loop loop = get_arg_val(0);
    init_sfpu(0, 1);
    copy_tile_init(0);
    if (COMPILE_FOR_UNPACK)
        unpack_configure(loop == TILIZE_UNPACKER);
    if (COMPILE_FOR_PACK && loop == UNTILIZE_PACKER)
        untilize_configure();

    tensix_sync();
    uint32_t start = mmio_read(WALL_CLOCK_LOW);
    run(loop);
    tensix_sync();
    uint32_t cycles = mmio_read(WALL_CLOCK_LOW) - start;
    if (RISC == measured_risc(loop))
        printf("%lu cycles for %d tiles\n", (unsigned long)cycles, TILES);
}
