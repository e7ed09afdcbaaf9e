#include "firmware/dataflow.h"
#include "tests/kernels/ordering/cases.h"

#define ON(memory, code) __asm__ volatile("" code ::"r"(memory) : "t0", "memory")

CASE overlap(enum ordering_case which, uint32_t memory)
{
    if (which == WORD_OVER_BYTE)
        ON(memory, "sb zero, 1(%0); nop; nop; lw t0, 0(%0)");
    if (which == HALF_IN_WORD)
        ON(memory, "sw zero, 0(%0); sw zero, 4(%0); sw zero, 8(%0); lhu t0, 2(%0)");
    if (which == WORD_OVER_LATER_BYTE)
        ON(memory, "sb zero, 0(%0); sb zero, 1(%0); lw t0, 0(%0)");
    if (which != OVERLAPS_IN_ORDER)
        return;
    ON(memory, "sb zero, 1(%0); sb zero, 0(%0); lw t0, 0(%0)");
    ON(memory, "sb zero, 1(%0); lbu t0, 1(%0); lw t0, 0(%0)");
    ON(memory, "sb zero, 1(%0); sw zero, 4(%0); sw zero, 8(%0); sw zero, 12(%0); lw t0, 0(%0)");
    ON(memory, "sb zero, 1(%0); lbu t0, 2(%0)");
    ON(memory, "sb zero, 1(%0); .rept 40; nop; .endr; lw t0, 0(%0)");
    ON(memory, "sb zero, 1(%0)");
    l1_fence();
    ON(memory, "lw t0, 0(%0)");
}

/* Repeats the write that noc_async_write has just made. */
CASE send_again(enum ordering_case which, uint32_t page, bool in_order)
{
    uint32_t command = NIU_BASE(0) + NIU_INITIATOR(1) + NIU_COMMAND;
    noc_async_write(page, get_dram_noc_addr(0, 0), 64);
    noc_async_write_barrier();
    if (which == SEND_UNFENCED)
        mmio_write(page + 8, 1);
    if (in_order)
        l1_fence();
    mmio_write(command, NIU_SEND);
    if (in_order)
        mmio_read(command);
    mmio_read(NIU_BASE(0) + NIU_COUNTER(NIU_WRITES_OUTGOING(0)));
    delay(2000);
    noc_init();
}

CASE read_space(bool in_order)
{
    uint32_t stream = STREAM_REGISTER(STREAM_COUNT - 1, 0);
    mmio_write(stream + STREAM_BUFFER_SIZE, 5);
    if (in_order)
        mmio_read(stream + STREAM_BUFFER_SIZE);
    mmio_read(stream + STREAM_SPACE);
}

__attribute__((noipa)) static uint32_t one(void)
{
    return 1;
}

CASE change_code(void)
{
    one();
    mmio_write((uint32_t)one, 0x00200513); /* li a0, 2 */
    l1_fence();
    one();
}

CASE poll(enum ordering_case which, uint32_t first, uint32_t second)
{
    mmio_read(first);
    if (which == POLL_AFTER_LOAD) {
        while (!mmio_read(second))
            invalidate_l1_cache();
    } else {
        while (!(mmio_read(first) & mmio_read(second)))
            invalidate_l1_cache();
    }
}

/* Core 1 sets the word, when it has heard that the poll has begun. */
CASE poll_for_another_core(uint32_t word, bool fenced)
{
    if (get_core_index() == 1) {
        noc_semaphore_wait(get_semaphore(0), 1);
        delay(2000);
        noc_semaphore_inc(get_noc_addr(0, word), 1);
        return;
    }
    noc_semaphore_inc(get_noc_addr(1, word), 1);
    while (!mmio_read(word))
        if (fenced)
            invalidate_l1_cache();
}

/* The writer changes the first flag meanwhile, and then raises a register's. */
CASE read_twice(bool fenced)
{
    uint32_t word = FLAG(0, true);
    mmio_read(word);
    mmio_write(FLAG(0, false), 1);
    while (!mmio_read(FLAG(1, false))) {
    }
    if (fenced)
        invalidate_l1_cache();
    assert(mmio_read(word) == 1);
}

void kernel_main(void)
{
    static uint32_t local[4];
    enum ordering_case which = get_arg_val(0);
    uint32_t argument = get_arg_val(1), page = cb_config(0)->address;
    if (which <= OVERLAPS_IN_ORDER)
        overlap(which, argument ? page : (uint32_t)local);
    if (which == SEND_UNFENCED || which == COUNTER_AFTER_COMMAND)
        send_again(which, page, argument);
    if (which == SPACE_AFTER_SIZE)
        read_space(argument);
    if (which == UNPACK_UNFENCED) {
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
    }
    if (which == POLL_UNFENCED)
        poll_for_another_core(get_semaphore(0), argument);
    if (which == READ_TWICE)
        read_twice(argument);
    if (which == CHANGED_CODE)
        change_code();
    if (which == POLL_AFTER_LOAD || which == POLL_BOTH)
        poll(which, FLAG(0, argument), FLAG(1, argument));
}
