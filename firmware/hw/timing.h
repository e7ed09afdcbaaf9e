/* The chip's timing parameters and traits. Kernels have no use for them, so chip.h leaves them out.
 */
#include "firmware/hw/chip.h"

#include CHIP_FILE(timing.h)
#include CHIP_FILE(traits.h)
