/* The format conversions of the unpackers and the packers, over runs of values. */
#ifndef CRADLE_MODEL_CONVERT_H
#define CRADLE_MODEL_CONVERT_H

#include <stdbool.h>
#include <stdint.h>

#include "firmware/hw/config.h"

enum { CONVERT_RUN = 1024, BFP_GROUP = 16 };

/* Of a value in L1, without its share of an exponent. */
static inline unsigned format_bytes(enum data_format format)
{
    return format % 4 == DATA_FP32 ? 4 : format % 4 == DATA_FP16 ? 2 : 1;
}

/* Values as Dst holds them. A 16-bit format has zeros for low halves. */
struct halves {
    _Alignas(64) uint16_t high[CONVERT_RUN];
    uint16_t low[CONVERT_RUN];
};

bool unpack_converts(enum data_format in, enum data_format out, bool to_dst);

/* `exponents` has a byte for each value, and matters only to BFP8. */
void unpack_convert(struct halves *to, const uint8_t *bytes, const uint8_t *exponents,
                    unsigned count, enum data_format in, enum data_format out, bool to_dst);

/* The early conversion, to the packer's own format, and then the late one, to `out`. */
struct pack_conversion {
    enum data_format inner, out;
    bool from_wide, raw, to_10_bits;
    uint16_t columns; /* the edge mask: the others become zero or minus infinity */
    bool masked_to_infinity;
};

bool pack_converts(const struct pack_conversion *conversion);

/* For BFP8, `count` is whole groups and `exponents` gets a byte for each. */
void pack_convert(uint8_t *bytes, uint8_t *exponents, const struct halves *from, unsigned count,
                  unsigned first_column, const struct pack_conversion *conversion);

#endif
