/* The short forms in which instructions and tables hold constants. */
#ifndef CRADLE_SFPASM_IMMEDIATES_H
#define CRADLE_SFPASM_IMMEDIATES_H

#include <stdbool.h>
#include <stdint.h>

enum { HALF_BITS = 16, LUT8_BITS = 8, LUT_REGISTERS = 3 };

static inline bool fits_bf16(uint32_t bits)
{
    return (uint16_t)bits == 0;
}

static inline bool fits_signed(uint32_t bits, unsigned width)
{
    return (bits + (1u << (width - 1))) >> width == 0;
}

/* The SFPLOADI into register 0 that gives these bits alone, or 0 if they take two. */
uint32_t single_load(uint32_t bits);

/* What SFPLOADI makes of an fp16. */
uint32_t widened_fp16(uint32_t half);

/* Entries of SFPLUT and SFPLUTFP32. Encoding fails for a value that has none. */
uint32_t lut8_decode(uint32_t entry);
uint32_t lut16_decode(uint32_t entry);
bool lut8_encode(uint32_t bits, uint32_t *entry);
bool lut16_encode(uint32_t bits, uint32_t *entry);

#endif
