#include "host/lib/chips.h"

#include <stdlib.h>
#include <string.h>

#define CHIP(name) extern const struct chip_record chip_##name;
CHIPS
#undef CHIP

#define CHIP(name) &chip_##name,
const struct chip_record *const chips[] = {CHIPS NULL};
#undef CHIP

const struct chip_record *chips_find(const char *name)
{
    const char *wanted = name ? name : getenv("CRADLE_CHIP");
    if (!name && (!wanted || !*wanted))
        return chips[0];
    for (const struct chip_record *const *chip = chips; *chip; chip++)
        if (strcmp((*chip)->figures.name, wanted) == 0)
            return *chip;
#define CHIP(name) " " #name ","
    error_set("%s must be one of" CHIPS " not '%s'", name ? "the chip" : "CRADLE_CHIP", wanted);
    return NULL;
}

cradle_status cradle_chip_find(const char *name, const cradle_chip **chip)
{
    const struct chip_record *record = chips_find(name);
    *chip = record ? &record->figures : NULL;
    return record ? CRADLE_OK : CRADLE_ERROR_ARGUMENT;
}
