#include <stdio.h>

#include "firmware/dataflow.h"
#include "tests/kernels/faults/faults.h"

enum { PAGE_BYTES = 2048, LAST_PAGE = L1_SIZE - PAGE_BYTES, RETURN = 0x00008067 };

#define AT(address) (*(volatile uint32_t *)(address))

FAULT use_data(uint32_t page)
{
    (void)AT(page + 64);
}

FAULT overwrite_data(uint32_t page)
{
    AT(page + 64) = 1;
}

FAULT load_from(uint32_t address)
{
    (void)AT(address);
}

FAULT store_to(uint32_t address)
{
    AT(address) = 0;
}

FAULT jump_to(uint32_t address)
{
    __asm__ volatile("mv t0, %0; jalr t0" ::"r"(address) : "t0", "ra", "memory");
}

FAULT poll_l1(uint32_t address)
{
    while (AT(address) != 1)
        invalidate_l1_cache();
}

FAULT loop(void)
{
    for (;;) {
    }
}

FAULT count_forever(uint32_t address)
{
    for (uint32_t count = 0;; count++)
        AT(address) = count;
}

/* The third request waits for the second to leave, and so keeps its initiator. */
FAULT send_in_haste(uint32_t page)
{
    noc_async_write(page, get_dram_noc_addr(0, 0), 2 * NOC_MAX_PACKET_SIZE);
    for (unsigned i = 0; i < 2; i++)
        mmio_write(NIU_BASE(0) + NIU_INITIATOR(1) + NIU_COMMAND, NIU_SEND);
}

static void misuse_noc(enum fault fault, uint32_t page, uint32_t argument)
{
    uint64_t dram = get_dram_noc_addr(0, 0);
    if (fault == READ_FROM_NODE)
        dram = noc_node_addr(argument, 0);
    if (fault == READ_FROM_CORE)
        dram = get_noc_addr(argument, 0);
    noc_async_read(dram + (fault == UNALIGNED_TRANSFER ? 16 : 0),
                   fault == READ_TO ? argument : page, PAGE_BYTES);
    if (fault == UNPACK_BEFORE_BARRIER) {
        cb_push_back(0, 1);
        while (!mmio_read(CB_POPPED(0))) { /* or the kernel's end would be the barrier */
        }
        return;
    }
    if (fault != READ_BEFORE_BARRIER && fault != FORWARD_BEFORE_BARRIER)
        noc_async_read_barrier();
    if (fault != FORWARD_BEFORE_BARRIER)
        use_data(page);
    noc_async_write(page, dram, PAGE_BYTES);
    if (fault != OVERWRITE_BEFORE_BARRIER)
        noc_async_write_barrier();
    overwrite_data(page);
    if (fault != NEVER_PUSH)
        cb_push_back(0, 1);
}

void kernel_main(void)
{
    enum fault fault = get_arg_val(0);
    uint32_t argument = get_arg_val(1);
    cb_reserve_back(0, 1);
    uint32_t page = get_write_ptr(0);
    switch (fault) {
    case UNALIGNED_LOAD:
        load_from(page + 2);
        break;
    case LOAD_FROM:
        load_from(argument);
        break;
    case STORE_TO:
        store_to(argument);
        break;
    case JUMP_TO:
        jump_to(argument);
        break;
    case BYTE_OF_REGISTER:
        *(volatile uint8_t *)CB_PUSHED(1) = 0;
        break;
    case RUN_WORD:
        AT(LAST_PAGE) = argument;
        AT(LAST_PAGE + 4) = RETURN;
        jump_to(LAST_PAGE);
        break;
    case POLL_L1:
        poll_l1(page);
        break;
    case LOOP:
        loop();
        break;
    case COUNT_FOREVER:
        count_forever(page);
        break;
    case BUSY_INITIATOR:
        send_in_haste(page + PAGE_BYTES);
        break;
    case PRINT_FROM:
        printf("%s!", (const char *)argument);
        break;
    default:
        break;
    }
    misuse_noc(fault, page, argument);
}
