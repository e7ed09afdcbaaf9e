/* Reads op.json. docs/sfpasm.md and docs/tutorial.md give its keys. */
#include <math.h>
#include <string.h>

#include "ckernels/eltwise/args.h"
#include "host/base/paths.h"
#include "host/ops/eltwise/eltwise.h"

static cradle_status check_keys(json_t *object, const char *const *known)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (*match)
            continue;
        error_set("unknown key \"%s\"; the keys are %s", key, *known);
        while (*++known)
            error_set("%s, %s", cradle_last_error(), *known);
        return CRADLE_ERROR_ARGUMENT;
    }
    return CRADLE_OK;
}

static cradle_status read_scalar(json_t *json, struct eltwise_manifest *manifest)
{
    static const char *const keys[] = {"name", "type", "default", "min", "max", NULL};
    json_error_t error;
    const char *name, *type;
    json_t *initial = NULL;
    TRY(check_keys(json, keys));
    manifest->least = INT32_MIN;
    manifest->most = INT32_MAX;
    if (json_unpack_ex(json, &error, 0, "{s:s, s:s, s?o, s?F, s?F}", "name", &name, "type", &type,
                       "default", &initial, "min", &manifest->least, "max", &manifest->most))
        return fail(CRADLE_ERROR_ARGUMENT, "scalar: %s", error.text);
    bool real = strcmp(type, "float") == 0;
    if (!real && strcmp(type, "int") != 0)
        return fail(CRADLE_ERROR_ARGUMENT, "a scalar's type must be int or float, not '%s'", type);
    if (real && (json_object_get(json, "min") || json_object_get(json, "max")))
        return fail(CRADLE_ERROR_ARGUMENT, "only a scalar of type int has a min and a max");
    if (initial && !json_is_number(initial))
        return fail(CRADLE_ERROR_ARGUMENT, "a scalar's default must be a number");
    manifest->least = fmax(manifest->least, INT32_MIN);
    manifest->most = fmin(manifest->most, INT32_MAX);
    if (initial)
        json_dumpb(initial, manifest->initial, sizeof manifest->initial - 1, JSON_ENCODE_ANY);
    manifest->scalar =
        (cradle_parameter){.name = name,
                           .alias = "scalar",
                           .summary = "the op's run-time scalar",
                           .type = real ? CRADLE_PARAMETER_FLOAT : CRADLE_PARAMETER_INT,
                           .initial = initial ? manifest->initial : "0"};
    return CRADLE_OK;
}

static cradle_status read_keys(struct eltwise_manifest *manifest, cradle_op_info *op)
{
    static const char *const keys[] = {"name",   "summary", "arity",       "reference", "max_ulp",
                                       "scalar", "formats", "elementwise", "chip",      NULL};
    json_error_t error;
    json_t *scalar = NULL, *arity = NULL;
    const char *reference = "";
    double bound;
    int elementwise = true;
    TRY(check_keys(manifest->json, keys));
    if (json_unpack_ex(manifest->json, &error, 0, "{s:s, s?s, s?o, s?s, s?F, s?o, s?b}", "name",
                       &op->name, "summary", &op->summary, "arity", &arity, "reference", &reference,
                       "max_ulp", &bound, "scalar", &scalar, "elementwise", &elementwise))
        return fail(CRADLE_ERROR_ARGUMENT, "%s", error.text);
    if (!elementwise || !arity)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "%s %s, so it is no op: launch it as a program, from C or Python", op->name,
                    elementwise ? "has no arity" : "is not elementwise");
    if (json_integer_value(arity) < 1 || json_integer_value(arity) > ELTWISE_MAX_INPUTS)
        return fail(CRADLE_ERROR_ARGUMENT, "arity must be from 1 to %d, without quotes or a point",
                    ELTWISE_MAX_INPUTS);

    /* A reference's names for its operands: x, and before it y, or g in a backward op. */
    op->inputs = (int)json_integer_value(arity);
    op->input_names[0] = strncmp(reference, "g *", strlen("g *")) == 0 ? "grad" : "y";
    op->input_names[op->inputs - 1] = "x";
    if (scalar)
        TRY(read_scalar(scalar, manifest));
    op->scalar = manifest->scalar.name;
    op->parameters = &manifest->scalar;
    op->parameter_count = scalar != NULL;
    return CRADLE_OK;
}

cradle_status eltwise_read_manifest(const char *package, bool built_in,
                                    struct eltwise_manifest *manifest, struct op_entry *entry)
{
    struct path path = path_join(package, "op.json");
    *entry = eltwise_entry;
    manifest->program = built_in ? strrchr(package, '/') + 1 : package;
    TRY(json_file_read(path.text, &manifest->json));
    return read_keys(manifest, &entry->info) == CRADLE_OK
               ? CRADLE_OK
               : fail(CRADLE_ERROR_ARGUMENT, "%s: %s", path.text, cradle_last_error());
}

void eltwise_free_manifest(struct eltwise_manifest *manifest)
{
    json_decref(manifest->json);
}
