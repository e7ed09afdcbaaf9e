/* From a call's arguments to the op that its choice picks, and the words that the kernel gets. */
#include "host/base/scalars.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/ops/eltwise/eltwise.h"

static cradle_status open_chosen(const cradle_op_info *op, const char *word,
                                 const cradle_op_info **chosen)
{
    const struct eltwise_manifest *manifest = eltwise_manifest_of(op);
    int length = (int)strlen(manifest->program);
    char *name;
    while (length && manifest->program[length - 1] == '/')
        length--;
    if (asprintf(&name, "%.*s_%s", length, manifest->program, word) < 0)
        return fail_out_of_memory();
    cradle_status status = cradle_op_open(name, chosen);
    free(name);
    TRY(status);

    bool alike = (*chosen)->elementwise && (*chosen)->inputs == op->inputs &&
                 (*chosen)->results == op->results &&
                 eltwise_manifest_of(*chosen)->scalar_count == manifest->scalar_count;
    for (int i = 0; i < manifest->scalar_count && alike; i++)
        alike = strcmp((*chosen)->parameters[i].name, op->parameters[i].name) == 0;
    if (alike)
        return CRADLE_OK;
    cradle_op_close(*chosen);
    return fail(CRADLE_ERROR_ARGUMENT, "%s_%s must have the operands, scalars and results of %s",
                op->name, word, op->name);
}

static cradle_status choose(const struct op_call *call, const cradle_op_info **chosen)
{
    struct eltwise_manifest *manifest = eltwise_manifest_of(call->op);
    int64_t choice = manifest->choices[0] ? call->values[manifest->scalar_count].integer[0] : 0;
    *chosen = choice ? manifest->chosen[choice] : call->op;
    if (*chosen)
        return CRADLE_OK;
    TRY(open_chosen(call->op, manifest->choices[choice], chosen));
    manifest->chosen[choice] = *chosen;
    return CRADLE_OK;
}

static cradle_status add_integer(const struct eltwise_manifest *manifest, int i, double value,
                                 cradle_scalars *scalars)
{
    const struct eltwise_scalar *scalar = &manifest->scalars[i];
    if (!(value >= scalar->least && value <= scalar->most && value == trunc(value)))
        return fail(CRADLE_ERROR_ARGUMENT, "%s must be a whole number from %.0f to %.0f, not %g",
                    manifest->parameters[i].name, scalar->least, scalar->most, value);
    scalars->values[i] = value;
    scalars->words[i] = (uint32_t)(int32_t)value;
    scalars->usual_code &= value == strtod(manifest->parameters[i].initial, NULL);
    return CRADLE_OK;
}

cradle_status eltwise_scalars(const struct op_call *call, cradle_dtype dtype,
                              cradle_scalars *scalars)
{
    *scalars = (cradle_scalars){.usual_code = true};
    TRY(choose(call, &scalars->op));
    const struct eltwise_manifest *manifest = eltwise_manifest_of(scalars->op);
    struct scalars known = {.count = manifest->scalar_count};
    for (int i = 0; i < known.count; i++) {
        double value = call->values[i].real;
        if (manifest->parameters[i].type == CRADLE_PARAMETER_INT) {
            TRY(add_integer(manifest, i, value, scalars));
        } else {
            value = scalar_rounded(value, manifest->scalars[i].in_format ? dtype : CRADLE_FP32);
            scalars->values[i] = value;
            scalars->words[i] = float_to_bits((float)value);
        }
        known.names[i] = scalars->names[i] = manifest->parameters[i].name;
        known.values[i] = value;
    }
    scalars->count = scalars->word_count = known.count;
    for (const char *const *text = manifest->prepared; *text; text++)
        TRY(scalars_prepare(&known, *text, &scalars->words[scalars->word_count++]));
    return CRADLE_OK;
}

cradle_status cradle_call_scalars(const cradle_call *given, cradle_dtype dtype,
                                  cradle_scalars *scalars)
{
    struct op_call call;
    if (!given->op->elementwise)
        return fail(CRADLE_ERROR_ARGUMENT, "%s is not an elementwise op", given->op->name);
    if (dtype < CRADLE_BF16 || dtype > CRADLE_BFP8_B)
        return fail(CRADLE_ERROR_ARGUMENT, "an op's dtype must be bf16, fp32, fp16 or bfp8_b");
    TRY(op_parse(given, &call));
    return eltwise_scalars(&call, dtype, scalars);
}
