/* Elementwise ops. Each is a package whose op.json declares it, and all are launched alike. */
#ifndef CRADLE_OPS_ELTWISE_H
#define CRADLE_OPS_ELTWISE_H

#include "ckernels/eltwise/args.h"
#include "host/base/json.h"
#include "host/ops/entry.h"

enum { ELTWISE_MAX_CHOICES = 7 };

/* What an entry points to. `parameters` comes first, so that the entry's lead here. */
struct eltwise_manifest {
    cradle_parameter parameters[CRADLE_MAX_SCALARS + 1]; /* the scalars, and then any choice */
    int scalar_count;
    struct eltwise_scalar {
        double least, most; /* of an integer */
        bool in_format;
        char initial[32];
    } scalars[CRADLE_MAX_SCALARS];
    const char *prepared[CRADLE_MAX_SCALAR_WORDS + 1]; /* these two lists end with NULL */
    const char *choices[ELTWISE_MAX_CHOICES + 1];
    const cradle_op_info *_Atomic chosen[ELTWISE_MAX_CHOICES]; /* each is opened on first use */
    bool assembled; /* sfpasm made it, so it has Cradle's own reader, which can broadcast */
    bool exact;
    const char *program; /* for cradle_program_load */
    json_t *json;
};

static inline struct eltwise_manifest *eltwise_manifest_of(const cradle_op_info *op)
{
    return (struct eltwise_manifest *)op->parameters;
}

/* Makes an entry from `package`/op.json. Whether it fails or not, the manifest must be freed. */
cradle_status eltwise_read_manifest(const char *package, bool built_in,
                                    struct eltwise_manifest *manifest, struct op_entry *entry);
void eltwise_free_manifest(struct eltwise_manifest *manifest);

/* Every such entry starts as a copy of this one. */
extern const struct op_entry eltwise_entry;

/* cradle_call_scalars, for a call that is parsed already. */
cradle_status eltwise_scalars(const struct op_call *call, cradle_dtype dtype,
                              cradle_scalars *scalars);

/* ---- Broadcasting */

/* The shape that `count` shapes broadcast to, as in torch. */
cradle_status broadcast_shape(const cradle_shape *shapes, int count, cradle_shape *result);

/* Joins the axes that all the shapes treat alike, so that rows are long and padding is short. */
void broadcast_join_axes(cradle_shape *shapes, int count, bool keep_last);

/* Whether each of the input's pages has the values for the result's page of that number. */
bool broadcast_is_needless(const cradle_tensor *input, const cradle_tensor *result);

/* Whether it is one row in tiles, which are then nearly all padding and are not read whole. */
bool broadcast_is_tiled_row(const cradle_tensor *input);

/* An input that needs it is gathered, by this plan. Returns how many pages of cache it needs. */
uint32_t broadcast_plan(const cradle_tensor *input, const cradle_tensor *result, uint32_t block,
                        struct eltwise_gather *plan);

/* Whether so many cores would read the same few pages of DRAM that a copy in L1 saves time. */
bool broadcast_crowds_dram(const cradle_tensor *input, const cradle_tensor *result);

/* ---- Launching */

struct eltwise_job {
    const char *program;
    const cradle_tensor *operands[ELTWISE_OPERANDS]; /* numbered as their buffers, or NULL */
    int cores;                                       /* or 0 for as many as serve */
    uint32_t words[ELTWISE_MAX_WORDS];
    cradle_schedule schedule;
};

/* Splits the results' pages over the cores, and launches. The results lie alike. */
cradle_status eltwise_launch(const struct eltwise_job *job);

#endif
