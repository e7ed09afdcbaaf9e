/* Every build has this record, whichever chip the build is for. */
#undef CRADLE_CHIP
#define CRADLE_CHIP wormhole
#include "host/model/sfpu/chip_record.h"

const struct sfpu_chip sfpu_wormhole = SFPU_CHIP_RECORD;
