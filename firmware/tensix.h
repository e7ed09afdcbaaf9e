/* How a TRISC drives its thread of the coprocessor. */
#ifndef CRADLE_TENSIX_H
#define CRADLE_TENSIX_H

#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include "firmware/risc.h"

/* A constant word becomes one .ttinsn instruction, and any other a store. */
INLINE void tensix_push(uint32_t word)
{
    if (__builtin_constant_p(word))
        __asm__ volatile(".word %0" ::"i"(isa_to_ttinsn(word)));
    else
        mmio_write(INSTRUCTION_BUFFER(0), word);
}

#define TENSIX(name, ...) tensix_push(ISA(name, __VA_ARGS__))

/* Returns once every word that this thread has pushed has finished. */
INLINE void tensix_sync(void)
{
    mmio_write_and_wait(TTSYNC_COPROCESSOR, 0);
    invalidate_l1_cache();
}

/* A SEMWAIT would replace a wait that is still pending, so each wait holds back the sync unit. */
INLINE void tensix_stall(uint32_t block_mask, uint32_t until)
{
    TENSIX(STALLWAIT, .block_mask = block_mask | BLOCK_SYNC, .condition_mask = until);
}

INLINE void semaphore_wait(uint32_t semaphore, uint32_t block_mask, uint32_t until)
{
    TENSIX(SEMWAIT, .block_mask = block_mask | BLOCK_SYNC, .semaphore_mask = 1u << semaphore,
           .condition_mask = until);
}

/* Sets it to zero. */
INLINE void semaphore_init(uint32_t semaphore, uint32_t full)
{
    TENSIX(SEMINIT, .new_max = full, .semaphore_mask = 1u << semaphore);
}

INLINE void semaphore_post(uint32_t semaphore)
{
    TENSIX(SEMPOST, .semaphore_mask = 1u << semaphore);
}

INLINE void semaphore_get(uint32_t semaphore)
{
    TENSIX(SEMGET, .semaphore_mask = 1u << semaphore);
}

/* The helpers below pass values through this GPR of the thread. */
enum { GPR_TRANSFER = 0 };

INLINE void gpr_set(uint32_t gpr, uint32_t value)
{
    TENSIX(SETDMAREG, .new_value = value & UINT16_MAX, .result_half_reg = 2 * gpr);
    TENSIX(SETDMAREG, .new_value = value >> 16, .result_half_reg = 2 * gpr + 1);
}

/* Comes between the scalar unit's write of a GPR and its way to the configuration. */
#define GPR_SETTLE_WORD                                                                            \
    (SCALAR_HOLDS_THREAD ? ISA(NOP, )                                                              \
                         : ISA(STALLWAIT, .block_mask = BLOCK_CONFIG | BLOCK_SYNC,                 \
                               .condition_mask = UNTIL_SCALAR_IDLE))

INLINE void gpr_settle(void)
{
    if (!SCALAR_HOLDS_THREAD)
        tensix_push(GPR_SETTLE_WORD);
}

/* Stores to an overlay register in the thread's order, once `until` holds. */
INLINE void tensix_store(uint32_t address, uint32_t value, uint32_t until)
{
    gpr_set(GPR_TRANSFER, value);
    tensix_stall(BLOCK_SCALAR, until);
    TENSIX(STOREREG, .data_reg = GPR_TRANSFER, .addr_lo = SCALAR_REGISTER(address));
}

/* Writes the latest word of config_write once more. The next instruction must not depend on it. */
INLINE void config_write_again(uint32_t field)
{
    TENSIX(WRCFG, .input_reg = GPR_TRANSFER, .cfg_index = CFG_WORD(field));
}

/* Writes the whole word that holds `field`. The unit that reads it must be idle. */
INLINE void config_write(uint32_t field, uint32_t word)
{
    gpr_set(GPR_TRANSFER, word);
    gpr_settle();
    config_write_again(field);
    TENSIX(NOP, );
}

/* The RISC's own store of such a word, which keeps no order with its thread's. */
INLINE void config_store(uint32_t field, uint32_t word)
{
    mmio_write(CONFIG_BASE + 4 * CFG_WORD(field), word);
}

/* Writes a field a byte at a time, and leaves the rest of its word to other threads. */
INLINE void config_set(uint32_t field, uint32_t value)
{
#pragma GCC unroll 4
    for (uint32_t byte = 0; byte < sizeof value; byte++) {
        uint8_t mask = CFG_MASK(field) >> 8 * byte, bits = CFG_BITS(field, value) >> 8 * byte;
        if (mask)
            tensix_push(ISA(RMWCIB0, .mask = mask, .new_value = bits, .index4 = CFG_WORD(field)) +
                        (byte << ISA_OPCODE_SHIFT));
    }
}

/* Writes the whole word of this thread's own configuration that holds `field`. */
INLINE void thread_config_write(uint32_t field, uint32_t word)
{
    TENSIX(SETC16, .cfg_index = CFG_WORD(field), .new_value = word);
}

INLINE void mop_wait(void)
{
    mmio_write_and_wait(TTSYNC_MOP, 0);
}

/* One word of the expander's configuration; mop_wait comes first. */
INLINE void mop_write(uint32_t index, uint32_t word)
{
    mmio_write(MOP_CONFIG_BASE + 4 * index, word);
}

/* Makes mop_repeat push these four words. */
INLINE void mop_configure(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth)
{
    mop_wait();
    mop_write(MOP0_FLAGS, MOP0_HAS_A123);
    mop_write(MOP0_A0, first);
    mop_write(MOP0_A1, second);
    mop_write(MOP0_A2, third);
    mop_write(MOP0_A3, fourth);
}

/* From 1 to 16 times. */
INLINE void mop_repeat(uint32_t times)
{
    TENSIX(MOP, .count1 = times - 1);
}

#endif
