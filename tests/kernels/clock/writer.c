#include <stdio.h>

#include "tests/kernels/clock/clock.h"

/* Prints the cycles that 32 copies of `code` take, once they are in the instruction cache. */
#define TIME(name, copies, code, address)                                                          \
    do {                                                                                           \
        uint32_t start, end;                                                                       \
        __asm__ volatile("li t2, 2\n"                                                              \
                         "9: lw %0, (%2)\n mv %0, %0\n"                                            \
                         ".rept " #copies "\n" code "\n.endr\n"                                    \
                         "lw %1, (%2)\n addi t2, t2, -1\n beqz t2, 8f\n j 9b\n 8:"                 \
                         : "=&r"(start), "=&r"(end)                                                \
                         : "r"(WALL_CLOCK_LOW), "r"(address)                                       \
                         : "t0", "t2", "memory");                                                  \
        printf("%s %lu\n", name, (unsigned long)(end - start));                                    \
    } while (0)

static void time_instructions(void)
{
    static uint32_t local;
    TIME("nothing", 0, "", 0);
    TIME("add", 32, "addi t0, t0, 1", 0);
    TIME("multiply", 32, "mul t0, t0, t0", 0);
    TIME("divide", 32, "div t0, t0, t0", 0);
    TIME("mispredicted", 32, "beqz zero, 1f\n nop\n 1:", 0);
    TIME("local_load", 32, "lw t0, (%3)\n mv t0, t0", &local);
    TIME("l1_load", 32, "lw t0, (%3)\n mv t0, t0", L1_FLAG + 32);
    TIME("register_load", 32, "lw t0, (%3)\n mv t0, t0", REGISTER_FLAG);
    TIME("l1_store", 16, "sw zero, (%3)\n sw zero, 16(%3)", L1_FLAG + 32);
    TIME("adjacent_store", 16, "sw zero, (%3)\n sw zero, 4(%3)", L1_FLAG + 32);
    TIME("uncached", 1024, "nop", 0);
}

__attribute__((noipa)) static uint32_t read_through_stack(uint32_t address)
{
    volatile uint32_t copy = mmio_read(address);
    return copy;
}

static void time_waits(void)
{
    uint32_t l1_flag = L1_FLAG;
    for (uint32_t round = BY_REGISTER; round < ROUND_END; round++) {
        uint32_t flag = round == BY_L1 || round == BY_ATOMIC ? l1_flag : REGISTER_FLAG;
        mmio_write(ROUND_BEGUN, round);
        if (round == BY_CALLS) {
            while (read_through_stack(flag) != round) {
            }
        } else {
            while (mmio_read(flag) != round)
                invalidate_l1_cache();
        }
        uint32_t seen = now();
        invalidate_l1_cache();
        printf("wait%lu %lu\n", (unsigned long)round, (unsigned long)(seen - mmio_read(RAISED_AT)));
    }
}

void kernel_main(void)
{
    time_instructions();
    time_waits();
}
