/* A sweep's findings, for programs and for people. */
#ifndef CRADLE_EVAL_SUMMARY_H
#define CRADLE_EVAL_SUMMARY_H

#include "host/eval/sweep.h"

/* One JSON object on one line. */
void summary_print_json(FILE *file, const struct sweep *sweep, const struct sweep_result *result);

void summary_print(FILE *file, const struct sweep *sweep, const struct sweep_result *result);

#endif
