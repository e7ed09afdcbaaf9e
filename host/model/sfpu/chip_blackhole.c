/* Every build has this record, whichever chip the build is for. */
#undef CRADLE_CHIP
#define CRADLE_CHIP blackhole
#include "host/model/sfpu/chip_record.h"

const struct sfpu_chip sfpu_blackhole = SFPU_CHIP_RECORD;
