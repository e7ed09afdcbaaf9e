/* A caller's cradle_config, checked. */
#ifndef CRADLE_BASE_CONFIG_H
#define CRADLE_BASE_CONFIG_H

#include "host/base/error.h"
#include "host/base/format.h"

/* Copies `given`, which may be NULL, and refuses values that mean nothing. Zeros stay. */
cradle_status config_check(const cradle_config *given, cradle_config *config);

/* Refuses more cores than a chip has. */
cradle_status config_check_cores(const cradle_config *config, int most);

#endif
