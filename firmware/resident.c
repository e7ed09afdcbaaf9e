/* The firmware that stays in a core: it boots the RISCs and runs one launch after another. */
#include "firmware/tensix.h"

#include FIRMWARE_CHIP_FILE(boot.h)

enum { ALL_RISCS = (1 << RISC_COUNT) - 1 };

#define ENDED       STREAM_REGISTER(LAUNCH_ENDED_STREAM, STREAM_SPACE)
#define ENDED_CLEAR STREAM_REGISTER(LAUNCH_ENDED_STREAM, STREAM_BUFFER_SIZE)
#define ENDED_ADD   STREAM_REGISTER(LAUNCH_ENDED_STREAM, STREAM_SPACE_UPDATE)

_Static_assert(LAUNCH_BASE + sizeof(struct launch) <= NOC_SEMAPHORE(0), "the mailbox is too large");
_Static_assert(FAILURE_STACK(RISC_COUNT) <= KERNEL_BASE(RISC_BRISC), "the stacks do not fit");

__attribute__((noreturn)) void dispatch_launches(void), serve_launches(uint32_t risc);

/* Where a RISC leaves reset. It has no stack yet. */
#define RESET(name, risc, function)                                                                \
    __attribute__((naked)) void name(void);                                                        \
    void name(void)                                                                                \
    {                                                                                              \
        __asm__("li a0, %0; li sp, %1; j " #function ::"i"(risc), "i"(STACK_TOP(risc)));           \
    }

RESET(reset_brisc, RISC_BRISC, dispatch_launches)
RESET(reset_trisc0, RISC_TRISC0, serve_launches)
RESET(reset_trisc1, RISC_TRISC1, serve_launches)
RESET(reset_trisc2, RISC_TRISC2, serve_launches)
RESET(reset_ncrisc, RISC_NCRISC, serve_launches)

/* Configuration takes stores in order, and this word can be read back on every device. */
static void config_wait(void)
{
    uint32_t address = CONFIG_BASE + 4 * CFG_WORD(CFG_SRCA_FORMAT_OVERRIDE);
    mmio_write_and_wait(address, 0);
}

static void await_signal(uint32_t address)
{
    while (!mmio_read(address)) {
    }
    mmio_write(address, 0);
    invalidate_l1_cache();
}

static void await_ended(uint32_t count)
{
    while (mmio_read(ENDED) != count) {
    }
    LAUNCH_STATUS->state = LAUNCH_DONE;
    mmio_write_and_wait(ENDED_CLEAR, 0);
}

static void run_kernel(uint32_t risc)
{
    ((void (*)(uint32_t))KERNEL_BASE(risc))(risc);
}

void serve_launches(uint32_t risc)
{
    boot_risc();
    for (;;) {
        mmio_write(ENDED_ADD, STREAM_SPACE_ADD(1));
        await_signal(LAUNCH_START(risc));
        run_kernel(risc);
    }
}

/* They are off after a reset. The specification finds from 2 to 7 requests useful. */
static void start_prefetchers(void)
{
    enum { REQUESTS = 4, NO_LIMIT = 0 };
    config_store(CFG_BRISC_END_PC, NO_LIMIT);
    config_store(CFG_NCRISC_END_PC, NO_LIMIT);
    for (uint32_t trisc = 0; trisc <= RISC_TRISC2 - RISC_TRISC0; trisc++)
        config_store(CFG_NTH(CFG_TRISC_END_PC, trisc), NO_LIMIT);
    config_store(CFG_PREFETCH_TRISC, CFG_MASK(CFG_PREFETCH_TRISC) | CFG_MASK(CFG_PREFETCH_BRISC) |
                                         CFG_MASK(CFG_PREFETCH_NCRISC) |
                                         CFG_BITS(CFG_PREFETCH_MAX_REQUESTS, REQUESTS));
}

static void boot(void)
{
    if (mmio_read(BOOT_PREFETCH))
        start_prefetchers();
    mmio_write(LAUNCH_GO, 0);
    for (uint32_t risc = 0; risc < RISC_COUNT; risc++)
        mmio_write(LAUNCH_START(risc), 0);
    mmio_write_and_wait(ENDED_CLEAR, 0);

    boot_trisc_at(0, reset_trisc0);
    boot_trisc_at(1, reset_trisc1);
    boot_trisc_at(2, reset_trisc2);
    boot_core(reset_ncrisc);
    config_wait();
    mmio_write(SOFT_RESET, 0);
    await_ended(RISC_COUNT - 1);
}

/* Whatever the last program left in caches, semaphores and counters, the next finds them clear. */
static void prepare(uint32_t used)
{
    config_store(CFG_IC_INVALIDATE, ALL_RISCS);
    prepare_dst();
#pragma GCC unroll 8
    for (uint32_t semaphore = 0; semaphore < SEMAPHORE_COUNT; semaphore++)
        semaphore_init(semaphore, SEMAPHORE_MAX);
    for (uint32_t cb = 0; used; cb++, used >>= 1) {
        if (used & 1) {
            mmio_write(CB_PUSHED(cb), 0);
            mmio_write(CB_POPPED(cb), 0);
        }
    }
    config_wait();
}

void dispatch_launches(void)
{
    boot();
    for (;;) {
        await_signal(LAUNCH_GO);
        uint32_t riscs = LAUNCH->riscs, started = 0;
        prepare(LAUNCH->cbs_used);
#pragma GCC unroll 4
        for (uint32_t risc = RISC_COUNT - 1; risc != RISC_BRISC; risc--) {
            if (riscs >> risc & 1) {
                mmio_write(LAUNCH_START(risc), 1);
                started++;
            }
        }
        if (riscs >> RISC_BRISC & 1)
            run_kernel(RISC_BRISC);
        await_ended(started);
    }
}
