/* One coprocessor, which the tests of its units drive as its RISCs would, in either order. */
#ifndef CRADLE_TESTS_BENCH_H
#define CRADLE_TESTS_BENCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "firmware/hw/chip.h"
#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include "firmware/hw/sfpu.h"
#include "firmware/hw/timing.h"
#include "host/model/tensix/disasm.h"
#include "host/model/tensix/tensix.h"

enum { UNPACK = RISC_TRISC0, MATH, PACK, SMALL_L1 = 0x2000, SLOT_PC = 0x1000 };

extern struct bench {
    struct tensix *tensix;
    struct tensix_request riscs[RISC_NCRISC];
    uint8_t l1[SMALL_L1], instruction_ram[NCRISC_IRAM_SIZE];
    uint32_t stored_address, stored_value;
    uint64_t stored_at, traced[TENSIX_UNITS], spans;
    unsigned hazards;
    bool goes_on; /* after a hazard */
} bench;

enum tensix_status push_words(unsigned risc, const uint32_t *words, size_t count);
void store(unsigned risc, uint32_t address, uint32_t value);
uint32_t load(unsigned risc, uint32_t address);
uint64_t drained(unsigned risc);
uint32_t gpr(unsigned risc, unsigned index);
void configure(unsigned field, uint32_t value);
void assert_fault(enum tensix_fault_kind kind, const char *text);
int start(void **state);
int finish(void **state);
/* TRISC0 is then at cycle 102, and each UNPACK_TILE takes a tile of BF16 to SrcA. */
void prepare_unpacker(void);

#define TRY_PUSH(risc, ...)                                                                        \
    push_words(risc, (uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))
#define PUSH(risc, ...) assert_int_equal(TRY_PUSH(risc, __VA_ARGS__), TENSIX_OK)

#define NOP  ISA(NOP, )
#define POST ISA(SEMPOST, .semaphore_mask = 1)
#define GET  ISA(SEMGET, .semaphore_mask = 1)
#define AWAIT(condition)                                                                           \
    ISA(SEMWAIT, .block_mask = BLOCK_ALL, .semaphore_mask = 1, .condition_mask = (condition))
#define UNPACK_TILE         ISA(UNPACR, .multi_context_mode = 1, .flip_src = 1)
#define SET_GPR(gpr, value) ISA(SETDMAREG, .new_value = (value), .result_half_reg = 2 * (gpr))

/* The first gives the FPU a bank of SrcA (0) or SrcB. The second copies a GPR to configuration. */
#if UNPACR_NOP_HANDS_OVER_ALONE
#define HAND_OVER(src) ISA(UNPACR_NOP, .which_unpacker = (src), .mode = UNPACR_NOP_SETDVALID)
#else
#define HAND_OVER(src)                                                                             \
    ISA(UNPACR_NOP, .which_unpacker = (src),                                                       \
        .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_WAIT_LIKE_UNPACR | UNPACR_NOP_AND_SETDVALID)
#endif
#if HAS_REG2FLOP
#define TO_CONFIG(word, gpr)                                                                       \
    ISA(REG2FLOP, .size_sel = GPR_32_BITS, .thcon_cfg_index = (word)-CFG_THCON_FIRST_WORD,         \
        .input_reg = (gpr))
#else
#define TO_CONFIG(word, gpr) ISA(WRCFG, .cfg_index = (word), .input_reg = (gpr))
#endif

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

#endif
