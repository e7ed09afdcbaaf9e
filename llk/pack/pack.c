#include "llk/pack/pack.h"

struct pack pack;

/* The counts of the other buffers wait in the thread's last GPRs, and so take no local RAM. */
INLINE uint32_t parking_place(uint32_t cb)
{
    return GPR_BASE + sizeof(uint32_t) * (GPR_COUNT - CB_COUNT + cb);
}

void pack_start(void)
{
    pack.ready_cb = CB_COUNT;
    packers_start();
}

void pack_switch_to(uint32_t cb)
{
    if (cb == pack.cb)
        return;
    if (pack.filled) {
        mmio_write(parking_place(pack.cb), pack.filled);
        pack.parked |= 1u << pack.cb;
    }
    pack.filled = has_buffer(pack.parked, cb) ? mmio_read(parking_place(cb)) : 0;
    pack.parked &= ~(1u << cb);
    pack.cb = cb;
    pack.ready_cb = CB_COUNT;
}

/* Turns the set-up for 16-bit tiles into one that rounds 32-bit tiles to bf16. */
static RARE void round_in_packers(void)
{
    pack_mode = PACKING_OTHER;
    tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++) {
        config_set(CFG_PACKER(CFG_PACKER_IN_FORMAT, packer), DATA_BF16);
        config_set(CFG_PACKER(CFG_PACKER_OUT_FORMAT, packer), DATA_BF16);
    }
    config_set(CFG_DSTACC_FORMAT, DATA_BF16);
    config_write(CFG_PACK_READ_32B_DATA, CFG_BITS(CFG_PACK_READ_32B_DATA, 1));
}

void pack_set_accumulation(bool on)
{
    pack.accumulates = on;
    pack.ready_cb = CB_COUNT;
    tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        config_set(CFG_PACKER(CFG_PACKER_L1_ACCUMULATE, packer), on);
    TENSIX(NOP, );
}

void pack_select(uint32_t cb)
{
    pack.format = operand_format(cb);
    CB_REQUIRE(cb, !pack.accumulates || pack.format == FORMAT_FP32,
               "pack_reconfig_l1_acc is on, and only fp32 pages can be added to");
    pack_switch_to(cb);
    pack_tiles_init(pack.format);
    if (UNLIKELY(dst_lacks_scratch()) && dst_narrows_to(pack.format)) {
        CB_REQUIRE(cb, pack.format == FORMAT_BF16,
                   "rounding to fp16 needs the scratch that dst_use_all_tiles has taken");
        round_in_packers();
    }
    pack.ready_cb = cb;
}

uint32_t pack_await_narrowed(uint32_t tile, uint32_t count)
{
    if (dst_take_unnarrowed(tile, count, pack.format))
        await_signal(SEMAPHORE_NARROWED, BLOCK_PACKERS);
    return dst_narrowed_tile(tile, pack.format);
}
