/* Pages of an input that is broadcast, or that has another layout than the result. */
#ifndef CRADLE_ELTWISE_GATHER_H
#define CRADLE_ELTWISE_GATHER_H

#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

/* Puts at `to` the input's values for `count` of the result's pages, and waits until they are
 * there.
 */
void gather_pages(uint32_t input, uint32_t page, uint32_t count, uint32_t to);

#endif
