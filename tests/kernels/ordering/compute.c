#include "llk/compute.h"
#include "tests/kernels/ordering/cases.h"

CASE load_both(uint32_t first, bool in_order)
{
    if (in_order)
        __asm__ volatile("lw t0, (%0); mv zero, t0; lw t1, (%1)" ::"r"(first), "r"(SEMAPHORE(1))
                         : "t0", "t1");
    else
        __asm__ volatile("lw t0, (%0); nop; lw t1, (%1)" ::"r"(first), "r"(SEMAPHORE(1))
                         : "t0", "t1");
}

/* The unpack is queued behind a semaphore, and so follows TRISC2's stores closely. */
CASE change_and_copy(bool in_order)
{
    enum { READY = 7 };
    init_sfpu(0, 1);
    tile_regs_acquire();
    cb_wait_front(0, 1);
    copy_tile(0, 0, 0);
    if (RISC == RISC_TRISC0)
        semaphore_wait(READY, BLOCK_ALL, UNTIL_NOT_ZERO);
    if (RISC == RISC_TRISC2) {
        uint32_t page = cb_config(0)->address;
        delay(4000);
        mmio_write(page, 0);
        if (in_order)
            l1_fence();
        mmio_write(SEMAPHORE(READY), SEMAPHORE_POST);
    }
    copy_tile(0, 0, 1);
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();
}

/* The firmware has turned fusion off. The loader admits no word that would turn it on again. */
CASE record(bool unfused)
{
#ifdef CSR_NO_FUSION
    enum { SET_TO_CLEAR = 1 << 12, FROM_A0 = 10 << 15, RETURN = 0x00008067 };
    uint32_t code = cb_config(1)->address;
    mmio_write(code, SET_OPTIONS_CODE | SET_TO_CLEAR | FROM_A0);
    mmio_write_and_wait(code + 4, RETURN);
    ((void (*)(uint32_t))code)(unfused ? 0 : CSR_NO_FUSION);
#endif
    (void)unfused;
    TENSIX(REPLAY, .count = 2, .load = 1);
    TENSIX(NOP, );
    TENSIX(NOP, );
}

void kernel_main(void)
{
    enum ordering_case which = get_arg_val(0);
    if (RISC == RISC_TRISC0 && which == TWO_SEMAPHORES)
        load_both(SEMAPHORE(0), get_arg_val(1));
    if (RISC == RISC_TRISC0 && which == SEMAPHORE_AFTER_TTSYNC)
        load_both(TTSYNC_COPROCESSOR, get_arg_val(1));
    if (RISC == RISC_TRISC0 && which == RESET_BY_MAILBOX)
        mmio_read(MAILBOX(RISC_TRISC1));
    if (RISC == RISC_TRISC0 && which == RECORD_FUSED)
        record(get_arg_val(1));
    if (which == UNPACK_UNFENCED)
        change_and_copy(get_arg_val(1));
}
