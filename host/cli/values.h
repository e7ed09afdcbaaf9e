/* `cradle run OP --values`: a few results beside their references. */
#ifndef CRADLE_CLI_VALUES_H
#define CRADLE_CLI_VALUES_H

#include "host/lib/cradle.h"

/* Numbers with commas between them. The data is from malloc. */
cradle_array values_parse(char *text);

/* A line for each value of one result, with its operands as the device holds them. */
void values_print(cradle_device *device, const cradle_call *call, const cradle_array *inputs,
                  int result, const cradle_array *values, cradle_dtype out_dtype);

#endif
