/* The chips that the library is built for. */
#ifndef CRADLE_LIB_CHIPS_H
#define CRADLE_LIB_CHIPS_H

#include "host/device/chip_record.h"

/* Ends with NULL. */
extern const struct chip_record *const chips[];

/* The one of that name, or with NULL the default. NULL, with a message, if there is none. */
const struct chip_record *chips_find(const char *name);

#endif
