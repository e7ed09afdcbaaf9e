/* Files that are written whole or not at all. Until output_commit, none of them has changed. */
#ifndef CRADLE_CLI_OUTPUT_H
#define CRADLE_CLI_OUTPUT_H

#include <jansson.h>

struct output;

/* Exits at once if the file could not be written. A NULL path gives NULL, which swallows writes. */
struct output *output_open(const char *path);

/* `bytes` must last until the commit. */
enum { OUTPUT_PIECES = 2 };
void output_write(struct output *output, const void *bytes, size_t size);

/* Frees `json`. */
void output_json(struct output *output, json_t *json);

/* Puts every open output in place. */
void output_commit(void);

#endif
