/*
 * The inputs of every sweep but the full one of fp32. A round runs one operand through all
 * 65,536 patterns of its top 16 bits; rounds differ in the bits below those, and in the others.
 */
#ifndef CRADLE_EVAL_GRID_H
#define CRADLE_EVAL_GRID_H

#include <stdbool.h>
#include <stddef.h>

#include "host/lib/cradle.h"

enum { GRID_ROUND = 1 << 16 };

struct grid {
    cradle_dtype format;
    int arity;
    uint64_t seed;
};

/* How many rounds make a whole sweep. */
uint64_t grid_rounds(const struct grid *grid);

/* `count` inputs from number `start` on, whole groups of bfp8_b, as values of the format. */
void grid_fill(const struct grid *grid, uint64_t start, size_t count, float *const *operands);

/* Spreads every bit of `value` over the result. */
static inline uint64_t grid_hash(uint64_t value)
{
    /* SplitMix64, by Sebastiano Vigna; public domain. */
    value += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

#endif
