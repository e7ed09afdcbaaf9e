#include "host/base/host_type.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host/base/error.h"
#include "host/base/float_bits.h"
#include "host/base/vectorize.h"

size_t host_type_size(cradle_host_type type)
{
    static const uint8_t sizes[] = {
        [CRADLE_HOST_FLOAT32] = 4,  [CRADLE_HOST_FLOAT64] = 8, [CRADLE_HOST_FLOAT16] = 2,
        [CRADLE_HOST_BFLOAT16] = 2, [CRADLE_HOST_INT8] = 1,    [CRADLE_HOST_INT16] = 2,
        [CRADLE_HOST_INT32] = 4,    [CRADLE_HOST_INT64] = 8,   [CRADLE_HOST_UINT8] = 1,
        [CRADLE_HOST_UINT16] = 2,   [CRADLE_HOST_UINT32] = 4,  [CRADLE_HOST_UINT64] = 8,
        [CRADLE_HOST_BOOL] = 1,
    };
    return (size_t)type < sizeof sizes ? sizes[type] : 0;
}

/* Rounds to the neighbour whose last bit is set. That is never a tie of a narrower format and lies
 * on the same side of each as `value`, so a second rounding gives what a single one would. */
LANEWISE float round_to_odd(double value)
{
    float nearest = (float)value;
    uint32_t bits = float_to_bits(nearest) - (fabs((double)nearest) > fabs(value));
    return float_from_bits(bits | (fabs((double)nearest) < fabs(value)) |
                           (fabs((double)nearest) > fabs(value)));
}

/* The same step, from 64 bits to the 53 of a double. */
LANEWISE double wide_to_odd(uint64_t value)
{
    const uint64_t dropped = (1u << 11) - 1;
    return (double)(value >> 53 ? (value | ((value & dropped) + dropped)) & ~dropped : value);
}

LANEWISE double signed_to_odd(int64_t value)
{
    return value < 0 ? -wide_to_odd(-(uint64_t)value) : wide_to_odd((uint64_t)value);
}

#define READ(type, to_double)                                                                      \
    for (size_t i = 0; i < count; i++) {                                                           \
        double value = to_double(((const type *)data)[i]);                                         \
        values[i] = final ? (float)value : round_to_odd(value);                                    \
    }                                                                                              \
    break

VECTORIZED static void read_numbers(cradle_host_type type, const void *restrict data, bool final,
                                    float *restrict values, size_t count)
{
    // clang-format off
    switch (type) {
    case CRADLE_HOST_FLOAT64: READ(double, (double));
    case CRADLE_HOST_INT8: READ(int8_t, (double));
    case CRADLE_HOST_INT16: READ(int16_t, (double));
    case CRADLE_HOST_INT32: READ(int32_t, (double));
    case CRADLE_HOST_INT64: READ(int64_t, signed_to_odd);
    case CRADLE_HOST_UINT8: READ(uint8_t, (double));
    case CRADLE_HOST_UINT16: READ(uint16_t, (double));
    case CRADLE_HOST_UINT32: READ(uint32_t, (double));
    case CRADLE_HOST_BOOL: READ(uint8_t, !!);
    default: READ(uint64_t, wide_to_odd);
    }
    // clang-format on
}

static bool is_half(cradle_host_type type)
{
    return type == CRADLE_HOST_FLOAT16 || type == CRADLE_HOST_BFLOAT16;
}

static cradle_dtype half_format(cradle_host_type type)
{
    return type == CRADLE_HOST_FLOAT16 ? CRADLE_FP16 : CRADLE_BF16;
}

static bool is_integer(cradle_host_type type)
{
    return type >= CRADLE_HOST_INT8;
}

struct integer {
    uint64_t magnitude;
    bool negative;
};

static struct integer integer_at(cradle_host_type type, const void *data, size_t index)
{
    size_t size = host_type_size(type);
    uint64_t bits = size == 1   ? ((const uint8_t *)data)[index]
                    : size == 2 ? ((const uint16_t *)data)[index]
                    : size == 4 ? ((const uint32_t *)data)[index]
                                : ((const uint64_t *)data)[index];
    uint64_t sign = type < CRADLE_HOST_UINT8 ? bits & UINT64_C(1) << (8 * size - 1) : 0;
    return (struct integer){sign ? 2 * sign - bits : bits, sign != 0};
}

static bool holds(cradle_dtype dtype, struct integer integer)
{
    uint64_t magnitude = integer.magnitude;
    if (dtype == CRADLE_INT32)
        return magnitude <= (uint64_t)INT32_MAX + integer.negative;
    /* No set bit may lie more than a significand's length above the lowest. */
    return !magnitude || magnitude >> FLT_MANT_DIG < (magnitude & -magnitude);
}

cradle_status host_type_check_integers(const cradle_array *array, cradle_dtype dtype)
{
    if (dtype == CRADLE_INT32 && !is_integer(array->type))
        return fail(CRADLE_ERROR_ARGUMENT, "a tensor of int32 needs an array of integers");
    if (!is_integer(array->type) || host_type_size(array->type) < sizeof(int32_t))
        return CRADLE_OK;
    size_t count = 1;
    for (int axis = 0; axis < array->shape.rank; axis++)
        count *= array->shape.size[axis];
    for (size_t i = 0; i < count; i++) {
        struct integer integer = integer_at(array->type, array->data, i);
        if (!holds(dtype, integer))
            return fail(CRADLE_ERROR_ARGUMENT,
                        "%s cannot hold the integer %s%" PRIu64 " at index [%s]%s",
                        cradle_dtype_name(dtype), integer.negative ? "-" : "", integer.magnitude,
                        index_text(&array->shape, i).text,
                        dtype == CRADLE_INT32 ? "" : ": name a dtype to have it rounded");
    }
    return CRADLE_OK;
}

struct index_text index_text(const cradle_shape *shape, size_t index)
{
    struct index_text where = {""};
    char *end = where.text;
    size_t stride = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        stride *= shape->size[axis];
    for (int axis = 0; axis < shape->rank; axis++) {
        stride /= shape->size[axis];
        end += sprintf(end, "%s%zu", axis ? ", " : "", index / stride);
        index %= stride;
    }
    return where;
}

cradle_dtype cradle_default_dtype(const cradle_array *arrays, int count)
{
    cradle_dtype widest = 0;
    for (int i = 0; i < count; i++) {
        cradle_dtype own = is_half(arrays[i].type) ? half_format(arrays[i].type) : CRADLE_FP32;
        if (arrays[i].type != CRADLE_HOST_BOOL)
            widest = widest ? dtype_widest(widest, own) : own;
    }
    return widest ? widest : CRADLE_FP32;
}

static void read_integers(cradle_host_type type, const void *data, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct integer integer = integer_at(type, data, i);
        values[i] = float_from_bits(integer.negative ? -integer.magnitude : integer.magnitude);
    }
}

void host_type_read(cradle_host_type type, const void *data, cradle_dtype format, float *values,
                    size_t count)
{
    if (format == CRADLE_INT32)
        read_integers(type, data, values, count);
    else if (type == CRADLE_HOST_FLOAT32)
        memcpy(values, data, count * sizeof *values);
    else if (is_half(type))
        format_widen(half_format(type), data, values, count);
    else
        read_numbers(type, data, format == CRADLE_FP32, values, count);
}

bool host_type_can_hold(cradle_host_type type, cradle_dtype format)
{
    if (format == CRADLE_INT32)
        return type == CRADLE_HOST_INT32 || type == CRADLE_HOST_INT64;
    return type == CRADLE_HOST_FLOAT32 || type == CRADLE_HOST_FLOAT64 || is_half(type);
}

void host_type_write(cradle_host_type type, const float *values, void *data, size_t count)
{
    if (is_half(type))
        format_narrow(half_format(type), values, data, count);
    else if (type == CRADLE_HOST_FLOAT64)
        for (size_t i = 0; i < count; i++)
            ((double *)data)[i] = values[i];
    else if (type == CRADLE_HOST_INT64)
        for (size_t i = 0; i < count; i++)
            ((int64_t *)data)[i] = (int32_t)float_to_bits(values[i]);
    else
        memcpy(data, values, count * sizeof *values);
}
