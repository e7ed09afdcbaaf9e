/* Where the installation's data lies, found from the program's or library's own file. */
#ifndef CRADLE_BASE_PATHS_H
#define CRADLE_BASE_PATHS_H

#include <limits.h>

#include "host/base/error.h"

struct path {
    char text[PATH_MAX];
};

/* A path under lib/cradle, as in data_path("%s/ops", chip).text. */
__attribute__((format(printf, 1, 2))) struct path data_path(const char *format, ...);

/* Fails, with what to do, if that directory is not there. */
cradle_status data_check(void);

struct path path_join(const char *directory, const char *name);

#endif
