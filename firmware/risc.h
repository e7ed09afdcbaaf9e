/* What every kernel has, on any RISC: its entry point, its arguments and access to registers. */
#ifndef CRADLE_RISC_H
#define CRADLE_RISC_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "firmware/launch.h"
#include "firmware/tensor.h"

#define INLINE              static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Host-written, and constant while a kernel runs. */
#define LAUNCH        ((const struct launch *)LAUNCH_BASE)
#define LAUNCH_STATUS ((volatile struct launch_status *)LAUNCH_BASE)

#ifdef __cplusplus
extern "C" {
#endif

void kernel_main(void);

/* RISC_BRISC and so on. A kernel's own source has it at compile time, as the macro RISC. */
extern uint32_t this_risc;

/* Ends the launch as a failure; the host reports `why` with the core, the RISC and the caller. */
__attribute__((noreturn, cold)) void kernel_fail(const char *why);

/* The same for "`what` `number`: `why`". */
__attribute__((noreturn, cold)) void kernel_fail_on(const char *what, uint32_t number,
                                                    const char *why);

#ifdef __cplusplus
}
#endif

INLINE uint32_t get_arg_val(uint32_t index)
{
    if (UNLIKELY(index >= LAUNCH->arg_count))
        kernel_fail_on("argument", index, "there is no such argument");
    return LAUNCH->args[index];
}

/* All the arguments, for a kernel that shares a structure with its host code. */
INLINE const void *get_args(void)
{
    return LAUNCH->args;
}

/* The arguments that all cores of the launch share. */
INLINE uint32_t get_common_arg_val(uint32_t index)
{
    if (UNLIKELY(index >= LAUNCH->common_args.count))
        kernel_fail_on("common argument", index, "there is no such argument");
    return ((const uint32_t *)LAUNCH->common_args.address)[index];
}

INLINE const struct tensor *get_tensor(uint32_t index)
{
    if (UNLIKELY(index >= LAUNCH->tensors.count))
        kernel_fail_on("tensor", index, "the launch has no such tensor");
    return (const struct tensor *)LAUNCH->tensors.address + index;
}

/* The L1 address of a NoC semaphore, which is the same in every core. */
INLINE uint32_t get_semaphore(uint32_t index)
{
    if (UNLIKELY(index >= LAUNCH->semaphore_count))
        kernel_fail_on("semaphore", index, "the launch has no such semaphore");
    return NOC_SEMAPHORE(index);
}

INLINE uint32_t get_core_index(void)
{
    return LAUNCH->core;
}

INLINE uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

INLINE uint32_t mmio_read(uint32_t address)
{
    return *(volatile uint32_t *)address;
}

INLINE void mmio_write(uint32_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}

INLINE void compiler_barrier(void)
{
    __asm__ volatile("" ::: "memory");
}

/*
 * Later loads from L1 see what others have written there so far. A RISC's data cache does not, so
 * this follows every wait of the API, and belongs in any loop of a kernel's own that polls L1.
 */
INLINE void invalidate_l1_cache(void)
{
    if (DCACHE_SIZE)
        __asm__ volatile("fence");
    compiler_barrier();
}

/* Returns once the store has happened. `fence` does not ensure that; a load that is used does. */
INLINE void mmio_write_and_wait(uint32_t address, uint32_t value)
{
    compiler_barrier();
    mmio_write(address, value);
    __asm__ volatile("addi zero, %0, 0" ::"r"(mmio_read(address)) : "memory");
}

/* Returns once this RISC's earlier loads and stores have reached L1, which takes them in order. */
INLINE void l1_fence(void)
{
    mmio_write_and_wait(FENCE_WORD, 0);
}

#endif
