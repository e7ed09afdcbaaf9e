#include "host/model/sfpu/chip.h"

#include <string.h>

extern const struct sfpu_chip sfpu_wormhole, sfpu_blackhole;

const struct sfpu_chip *const SFPU_CHIPS[] = {&sfpu_wormhole, &sfpu_blackhole, NULL};

const struct sfpu_chip *sfpu_chip_named(const char *name)
{
    const struct sfpu_chip *const *chip = SFPU_CHIPS;

    while (*chip && strcmp((*chip)->name, name) != 0)
        chip++;
    return *chip;
}
