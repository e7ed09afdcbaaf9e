/* An entry of the table of ops. An op fills one in, and table.c lists it. */
#ifndef CRADLE_OPS_ENTRY_H
#define CRADLE_OPS_ENTRY_H

#include "host/base/error.h"

enum { OP_MAX_PARAMETERS = 8 };

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* A parameter's value. One that has no default and is not given is zero. */
struct op_value {
    bool given;
    int64_t integer[2]; /* a pair; or first an int, a flag or the index of a choice */
    double real;        /* a float or an int */
};

/* A call whose arguments are parsed. */
struct op_call {
    const cradle_op_info *op;
    struct op_value values[OP_MAX_PARAMETERS]; /* in the order of op->parameters */
    cradle_operand operands[CRADLE_MAX_INPUTS];
    int results;
    cradle_config config;
};

struct op_entry {
    cradle_op_info info; /* the table sets `package` and `entry` */

    bool mixes_formats; /* its inputs need not be widened to one dtype first */

    /*
     * Checks the values and shapes; that of an input which is a number or absent has rank 0. The
     * results come with the dtype that the call asks for.
     */
    cradle_status (*describe)(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results);

    /*
     * Makes the results as described, and fills them. The inputs are on `device`, and have one
     * dtype, which is not int32; one that is a number or absent is NULL. The stats are clear, so
     * every launch adds to them. If this fails, its caller frees the results.
     */
    cradle_status (*launch)(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results);

    /* Optional: changes the shapes, all at once, and the layout with which arrays are uploaded. */
    void (*arrange)(const struct op_call *call, cradle_shape *shapes, cradle_config *config);

    /* Optional: takes the place of op_run_arrays, for an op that rearranges arrays round it. */
    cradle_status (*run_arrays)(cradle_device *device, const struct op_call *call,
                                const cradle_array *inputs, const cradle_array *results);
};

/* Parses a call's arguments, and checks all of it that needs no inputs. */
cradle_status op_parse(const cradle_call *given, struct op_call *call);

/* The narrowest that holds all the inputs which are not NULL. */
cradle_dtype op_common_dtype(const struct op_call *call, const cradle_tensor *const *inputs);

/* A copy in another format or memory, made on the device. Its launch adds to the stats. */
cradle_status op_copy(const cradle_tensor *input, const cradle_config *place, cradle_tensor **copy);

/* The same, for another format alone. */
cradle_status op_convert(const cradle_tensor *input, cradle_dtype dtype, cradle_tensor **copy);

/* cradle_call_tensors and cradle_call_arrays, for a call that is parsed already. */
cradle_status op_run_tensors(cradle_device *device, const struct op_call *call,
                             const cradle_tensor *const *inputs, cradle_tensor **results);
cradle_status op_run_arrays(cradle_device *device, const struct op_call *call,
                            const cradle_array *inputs, const cradle_array *results);

#endif
