/*
 * Kernels as explicit words, for what a graph cannot say: work across lanes or rows. The assembler
 * only loops them and checks them: their modes, their hazards, and that they set what they read.
 */
#ifndef CRADLE_SFPASM_RAW_H
#define CRADLE_SFPASM_RAW_H

#include "firmware/hw/sfpu.h"
#include "host/sfpasm/sfpasm.h"

/* The address modifiers of SFPLOAD and SFPSTORE. */
enum raw_step { RAW_STAY, RAW_NEXT_ROW, RAW_NEXT_2_ROWS, RAW_NEXT_4_ROWS };

/* RAW(SFPMAD, .va = 0, .vb = 1, .vc = 2, .vd = 3), with the fields of firmware/hw/isa.def. */
#define RAW(name, ...) sfpasm_raw(V_SITE, ISA(name, __VA_ARGS__))

/* Repeats the words that the function `void body(void)` emits. Loops do not nest. */
#define RAW_LOOP(times, body) sfpasm_raw_loop(V_SITE, times, body)

/* As SFPU_OP, for the function `void sfpu_op(void)` over this many operand tiles. */
#define SFPU_RAW_OP(op, operands, ...)                                                             \
    const struct sfpu_op sfpu_op_##op = {.name = #op,                                              \
                                         .site = {__FILE__, __LINE__},                             \
                                         .function = sfpu_##op,                                    \
                                         .arity = (operands),                                      \
                                         .raw = true,                                              \
                                         __VA_ARGS__}

void sfpasm_raw(struct sfpasm_site site, uint32_t word);
void sfpasm_raw_loop(struct sfpasm_site site, int times, void (*body)(void));

#endif
