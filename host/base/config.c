#include "host/base/config.h"

#include <string.h>

/* Each list is in the order of its enumeration, which starts at 1. */
static const char *const dtypes[] = {"bf16", "fp32", "fp16", "bfp8_b", "int32", NULL};
static const char *const layouts[] = {"row-major", "tiled", NULL};
static const char *const memories[] = {"dram", "l1", NULL};
static const char *const schedules[] = {"plain", "macro", NULL};

static int find(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i + 1;
    return 0;
}

cradle_status cradle_config_set(cradle_config *config, const char *field, const char *value)
{
    const char *choices = "bf16, fp32, fp16 or bfp8_b";
    int found;
    if (strcmp(field, "dtype") == 0) {
        config->dtype = found = find(dtypes, value);
    } else if (strcmp(field, "out_dtype") == 0) {
        config->out_dtype = found = find(dtypes, value);
    } else if (strcmp(field, "layout") == 0) {
        config->layout = found = find(layouts, value);
        choices = "row-major or tiled";
    } else if (strcmp(field, "memory") == 0) {
        config->memory = found = find(memories, value);
        choices = "dram or l1";
    } else if (strcmp(field, "schedule") == 0) {
        config->schedule = found = find(schedules, value);
        choices = "plain or macro";
    } else {
        return fail(CRADLE_ERROR_ARGUMENT, "there is no setting '%s'", field);
    }
    return found ? CRADLE_OK
                 : fail(CRADLE_ERROR_ARGUMENT, "%s must be %s, not '%s'", field, choices, value);
}

const char *cradle_dtype_name(cradle_dtype dtype)
{
    return dtype >= CRADLE_BF16 && dtype <= CRADLE_INT32 ? dtypes[dtype - CRADLE_BF16] : NULL;
}

cradle_status config_check(const cradle_config *given, cradle_config *config)
{
    *config = given ? *given : (cradle_config){0};
    if ((unsigned)config->dtype > CRADLE_INT32 || (unsigned)config->out_dtype > CRADLE_INT32)
        return fail(CRADLE_ERROR_ARGUMENT, "there is no such dtype");
    if ((unsigned)config->layout > CRADLE_TILED || (unsigned)config->memory > CRADLE_L1)
        return fail(CRADLE_ERROR_ARGUMENT, "there is no such layout or memory");
    if ((unsigned)config->schedule > CRADLE_MACRO)
        return fail(CRADLE_ERROR_ARGUMENT, "there is no such schedule");
    return config_check_cores(config, CRADLE_MAX_CORES);
}

cradle_status config_check_cores(const cradle_config *config, int most)
{
    if (config->cores < 0 || config->cores > most)
        return fail(CRADLE_ERROR_ARGUMENT, "cores must be from 1 to %d, not %d", most,
                    config->cores);
    return CRADLE_OK;
}
