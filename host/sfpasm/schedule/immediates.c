#include "host/sfpasm/schedule/immediates.h"

#include "firmware/hw/sfpu.h"
#include "host/base/float_bits.h"

/* A sign, then an exponent, then a mantissa. */
struct short_float {
    unsigned exponent_bits, mantissa_bits;
    int first_exponent, exponent_step; /* fp32's for a field of 0, and what each 1 in it adds */
};

static const struct short_float FP16 = {5, 10, FLOAT_BIAS - 15, 1}, LUT8 = {3, 4, FLOAT_BIAS, -1};

enum { LUT8_ZERO = 0xff, LUT16_ZERO = 0x7c00 };

static uint32_t widen(const struct short_float *form, uint32_t entry)
{
    uint32_t mantissa = isa_unsigned_field(entry, 0, form->mantissa_bits);
    int field = (int)isa_unsigned_field(entry, form->mantissa_bits, form->exponent_bits);
    uint32_t sign = isa_unsigned_field(entry, form->mantissa_bits + form->exponent_bits, 1);

    return float_with_exponent(sign * FLOAT_SIGN |
                                   mantissa << (FLOAT_MANTISSA_BITS - form->mantissa_bits),
                               form->first_exponent + form->exponent_step * field);
}

/* Right only if `widen` gives the same bits back. */
static uint32_t narrow(const struct short_float *form, uint32_t bits)
{
    uint32_t field = ((int)float_exponent(bits) - form->first_exponent) * form->exponent_step;
    uint32_t sign = bits >= FLOAT_SIGN;

    return (sign << form->exponent_bits | isa_unsigned_field(field, 0, form->exponent_bits))
               << form->mantissa_bits |
           (bits & FLOAT_MANTISSA) >> (FLOAT_MANTISSA_BITS - form->mantissa_bits);
}

uint32_t widened_fp16(uint32_t half)
{
    return widen(&FP16, half);
}

uint32_t lut8_decode(uint32_t entry)
{
    return (uint8_t)entry == LUT8_ZERO ? 0 : widen(&LUT8, entry);
}

uint32_t lut16_decode(uint32_t entry)
{
    return (entry & LUT16_ZERO) == LUT16_ZERO ? 0 : widen(&FP16, entry);
}

bool lut8_encode(uint32_t bits, uint32_t *entry)
{
    *entry = bits ? narrow(&LUT8, bits) : LUT8_ZERO;
    return lut8_decode(*entry) == bits;
}

bool lut16_encode(uint32_t bits, uint32_t *entry)
{
    *entry = bits ? narrow(&FP16, bits) : LUT16_ZERO;
    return lut16_decode(*entry) == bits;
}

uint32_t single_load(uint32_t bits)
{
    if (fits_bf16(bits))
        return ISA(SFPLOADI, .mod0 = SFPLOADI_BF16, .imm16 = bits >> HALF_BITS);
    if (bits <= UINT16_MAX)
        return ISA(SFPLOADI, .mod0 = SFPLOADI_USHORT, .imm16 = bits);
    if (fits_signed(bits, HALF_BITS))
        return ISA(SFPLOADI, .mod0 = SFPLOADI_SHORT, .imm16 = (uint16_t)bits);
    if (widen(&FP16, narrow(&FP16, bits)) == bits)
        return ISA(SFPLOADI, .mod0 = SFPLOADI_FP16, .imm16 = narrow(&FP16, bits));
    return 0;
}
