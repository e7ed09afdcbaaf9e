/* What the compute kernel finds out about a chunk's values. Floats are their bits. */
#ifndef CRADLE_MATMUL_MEASURE_H
#define CRADLE_MATMUL_MEASURE_H

#include "ckernels/matmul/compute/work.h"

/* Waits for the chunk, and puts bound_squares of this core's lines in CB_OWN_BOUNDS. */
void measure_chunk(const struct chunk *chunk);

/* The same bounds for all the lines of either operand. The writer gathers shared ones. */
void await_bounds(uint32_t bounds[OPERANDS]);

/* Fills CB_MAGNITUDES, and waits for it. */
void take_magnitudes(const struct chunk *chunk);

/* From those: the least, over the block's sums, of the magnitudes of the chunk's products. */
uint32_t least_sum_of_magnitudes(const struct chunk *chunk);

#endif
