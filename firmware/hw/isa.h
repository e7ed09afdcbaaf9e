/*
 * Encoders and decoders for every row of isa.def. Fields that are left out are zero; C++ wants the
 * others in the table's order.
 *
 *     uint32_t word = ISA(SFPMAD, .va = 0, .vb = 1, .vc = 2, .vd = 3);
 *     if (ISA_IS(SFPMAD, word))                       or: switch (isa_opcode(word)) case OP_SFPMAD:
 *         struct isa_SFPMAD mad = ISA_DECODE(SFPMAD, word);
 *
 * With optimisation on, constant fields give a constant word that an asm operand accepts, and on
 * the device a constant that does not fit its field fails the build.
 */
#ifndef CRADLE_HW_ISA_H
#define CRADLE_HW_ISA_H

#include <stdbool.h>
#include <stdint.h>

#include "firmware/hw/chip.h"

#include CHIP_FILE(coprocessor.h)

#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

#define ISA(name, ...)         isa_encode_##name((struct isa_##name){__VA_ARGS__})
#define ISA_DECODE(name, word) isa_decode_##name(word)
#define ISA_IS(name, word)     isa_is_##name(word)

#define ISA_INLINE static inline __attribute__((always_inline))

enum { ISA_OPCODE_SHIFT = 24, ISA_TTINSN_ROTATION = 2, RV32_UNCOMPRESSED = 3 };

ISA_INLINE unsigned isa_opcode(uint32_t word)
{
    return word >> ISA_OPCODE_SHIFT;
}

/* In a RISC's code a Tensix word is rotated left, into the space of compressed instructions. */
ISA_INLINE uint32_t isa_to_ttinsn(uint32_t word)
{
    return word << ISA_TTINSN_ROTATION | word >> (32 - ISA_TTINSN_ROTATION);
}

ISA_INLINE uint32_t isa_from_ttinsn(uint32_t code)
{
    return code >> ISA_TTINSN_ROTATION | code << (32 - ISA_TTINSN_ROTATION);
}

ISA_INLINE bool isa_is_ttinsn(uint32_t code)
{
    return (code & RV32_UNCOMPRESSED) != RV32_UNCOMPRESSED;
}

ISA_INLINE uint32_t isa_unsigned_field(uint32_t word, unsigned shift, unsigned width)
{
    return word >> shift & UINT32_MAX >> (32 - width);
}

ISA_INLINE int32_t isa_signed_field(uint32_t word, unsigned shift, unsigned width)
{
    return (int32_t)(word << (32 - shift - width)) >> (32 - width);
}

#ifdef __riscv
void isa_field_overflow(void) __attribute__((error("a value does not fit its instruction field")));
#endif

/* `bias` moves the field's range so that it starts at zero. */
ISA_INLINE uint32_t isa_place(uint32_t value, unsigned shift, unsigned width, uint32_t bias)
{
#ifdef __riscv
    if (__builtin_constant_p(value) && (value + bias) >> width)
        isa_field_overflow();
#endif
    (void)bias;
    return isa_unsigned_field(value, 0, width) << shift;
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
enum isa_opcode_value {
#define INSTRUCTION(name, opcode, mask, bits, fields) OP_##name = opcode,
#include "firmware/hw/isa.def"
#undef INSTRUCTION
};

#define U(field, shift, width) uint32_t field;
#define S(field, shift, width) int32_t field;
#define INSTRUCTION(name, opcode, mask, bits, fields) struct isa_##name { fields char end; };
#include "firmware/hw/isa.def"
#undef INSTRUCTION
#undef U
#undef S

#define U(field, shift, width) | isa_place(f.field, shift, width, 0)
#define S(field, shift, width) | isa_place((uint32_t)f.field, shift, width, 1u << (width - 1))
#define INSTRUCTION(name, opcode, mask, bits, fields) \
    ISA_INLINE uint32_t isa_encode_##name(struct isa_##name f) \
    { (void)f; return (uint32_t)opcode << ISA_OPCODE_SHIFT | bits fields; } \
    ISA_INLINE bool isa_is_##name(uint32_t word) \
    { return (word & (UINT32_MAX << ISA_OPCODE_SHIFT | mask)) == \
             ((uint32_t)opcode << ISA_OPCODE_SHIFT | bits); }
#include "firmware/hw/isa.def"
#undef INSTRUCTION
#undef U
#undef S

#define U(field, shift, width) isa_unsigned_field(word, shift, width),
#define S(field, shift, width) isa_signed_field(word, shift, width),
#define INSTRUCTION(name, opcode, mask, bits, fields) \
    ISA_INLINE struct isa_##name isa_decode_##name(uint32_t word) \
    { struct isa_##name f = {fields 0}; (void)word; return f; }
#include "firmware/hw/isa.def"
#undef INSTRUCTION
#undef U
#undef S
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
