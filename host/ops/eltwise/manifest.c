/* Reads op.json. docs/sfpasm.md and docs/tutorial.md give its keys. */
#include <math.h>
#include <string.h>

#include "host/base/expression/expression.h"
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

/* Leaves `texts` as they are if the key is missing. */
static cradle_status read_texts(const json_t *object, const char *key, size_t least, size_t most,
                                const char **texts)
{
    const json_t *list = json_object_get(object, key);
    size_t count = json_array_size(list);
    bool good = json_is_array(list) && count >= least && count <= most;
    for (size_t i = 0; i < count && good; i++)
        good = (texts[i] = json_string_value(json_array_get(list, i)));
    if (!list || good)
        return CRADLE_OK;
    return least == most
               ? fail(CRADLE_ERROR_ARGUMENT, "%s must be a list of %zu strings", key, most)
               : fail(CRADLE_ERROR_ARGUMENT, "%s must be a list of %zu to %zu strings", key, least,
                      most);
}

/* JSON has no infinite numbers. */
static cradle_status read_default(const json_t *initial, struct eltwise_scalar *scalar)
{
    const char *text = initial ? json_string_value(initial) : "0";
    if (json_is_number(initial))
        json_dumpb(initial, scalar->initial, sizeof scalar->initial - 1,
                   JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    else if (!initial || (text && strcmp(text + (*text == '-'), "inf") == 0))
        snprintf(scalar->initial, sizeof scalar->initial, "%s", text);
    else
        return fail(CRADLE_ERROR_ARGUMENT,
                    "a scalar's default must be a number, \"inf\" or \"-inf\"");
    return CRADLE_OK;
}

static cradle_status read_scalar(json_t *json, struct eltwise_manifest *manifest)
{
    static const char *const keys[] = {"name", "type", "default", "min", "max", "in_format", NULL};
    struct eltwise_scalar *scalar = &manifest->scalars[manifest->scalar_count];
    json_error_t error;
    const char *name, *type;
    json_t *initial = NULL;
    int in_format = false;
    TRY(check_keys(json, keys));
    *scalar = (struct eltwise_scalar){INT32_MIN, INT32_MAX, .in_format = false};
    if (json_unpack_ex(json, &error, 0, "{s:s, s:s, s?o, s?F, s?F, s?b}", "name", &name, "type",
                       &type, "default", &initial, "min", &scalar->least, "max", &scalar->most,
                       "in_format", &in_format))
        return fail(CRADLE_ERROR_ARGUMENT, "scalar: %s", error.text);
    bool real = strcmp(type, "float") == 0;
    if (!real && strcmp(type, "int") != 0)
        return fail(CRADLE_ERROR_ARGUMENT, "a scalar's type must be int or float, not '%s'", type);
    if (real && (json_object_get(json, "min") || json_object_get(json, "max")))
        return fail(CRADLE_ERROR_ARGUMENT, "only a scalar of type int has a min and a max");
    TRY(read_default(initial, scalar));
    scalar->least = fmax(scalar->least, INT32_MIN);
    scalar->most = fmin(scalar->most, INT32_MAX);
    scalar->in_format = in_format;
    manifest->parameters[manifest->scalar_count] =
        (cradle_parameter){.name = name,
                           .alias = manifest->scalar_count ? NULL : "scalar",
                           .summary = real ? "a number" : "a whole number",
                           .type = real ? CRADLE_PARAMETER_FLOAT : CRADLE_PARAMETER_INT,
                           .initial = scalar->initial};
    manifest->scalar_count++;
    return CRADLE_OK;
}

static cradle_status read_choice(json_t *json, struct eltwise_manifest *manifest)
{
    cradle_parameter *choice = &manifest->parameters[manifest->scalar_count];
    json_error_t error;
    json_t *words;
    if (json_unpack_ex(json, &error, JSON_STRICT, "{s:s, s:o}", "name", &choice->name, "words",
                       &words))
        return fail(CRADLE_ERROR_ARGUMENT, "choice: %s", error.text);
    TRY(read_texts(json, "words", 2, ELTWISE_MAX_CHOICES, manifest->choices));
    choice->summary = "which form of the op";
    choice->type = CRADLE_PARAMETER_CHOICE;
    choice->choices = manifest->choices;
    choice->initial = manifest->choices[0];
    return CRADLE_OK;
}

static cradle_status read_parameters(struct eltwise_manifest *manifest, cradle_op_info *op)
{
    json_t *one = json_object_get(manifest->json, "scalar");
    json_t *list = json_object_get(manifest->json, "scalars");
    json_t *choice = json_object_get(manifest->json, "choice");
    if (list && (one || !json_is_array(list) || json_array_size(list) > CRADLE_MAX_SCALARS))
        return fail(CRADLE_ERROR_ARGUMENT,
                    "scalars must be a list of at most %d, and takes the place of scalar",
                    CRADLE_MAX_SCALARS);
    if (one)
        TRY(read_scalar(one, manifest));
    for (size_t i = 0; i < json_array_size(list); i++)
        TRY(read_scalar(json_array_get(list, i), manifest));
    TRY(read_texts(manifest->json, "prepared", 0, CRADLE_MAX_SCALAR_WORDS - manifest->scalar_count,
                   manifest->prepared));
    op->scalar = manifest->parameters[0].name;
    op->parameters = manifest->parameters;
    op->parameter_count = manifest->scalar_count + (choice != NULL);
    return choice ? read_choice(choice, manifest) : CRADLE_OK;
}

/* By default x; before it y, or g in a backward op; or else the first letters. */
static cradle_status read_operands(const json_t *json, cradle_op_info *op)
{
    static const char *const letters[] = {"a", "b", "c", "d"};
    const char *reference = json_string_value(json_object_get(json, "reference"));
    bool has_g = reference && expression_mentions(reference, "g");
    for (int i = 0; i < op->inputs; i++)
        op->input_names[i] = op->inputs > 2        ? letters[i]
                             : i == op->inputs - 1 ? "x"
                             : has_g               ? "g"
                                                   : "y";
    TRY(read_texts(json, "operands", op->inputs, op->inputs, op->input_names));
    if (strcmp(op->input_names[0], "g") == 0)
        op->input_names[0] = "grad";

    TRY(read_texts(json, "results", CRADLE_MAX_RESULTS, CRADLE_MAX_RESULTS, op->result_names));
    op->results = op->result_names[1] ? CRADLE_MAX_RESULTS : 1;
    op->results_together = op->results > 1;
    const char *references[CRADLE_MAX_RESULTS];
    if (op->results > 1)
        return read_texts(json, "reference", op->results, op->results, references);
    if (!reference && json_object_get(json, "reference"))
        return fail(CRADLE_ERROR_ARGUMENT, "the reference of one result must be a string");
    return CRADLE_OK;
}

static cradle_status read_keys(struct eltwise_manifest *manifest, cradle_op_info *op)
{
    static const char *const keys[] = {"name",      "summary",  "arity",   "operands",    "results",
                                       "reference", "domain",   "max_ulp", "absolute",    "scalar",
                                       "scalars",   "prepared", "choice",  "elementwise", "formats",
                                       "chip",      NULL};
    json_error_t error;
    json_t *arity = NULL, *formats = NULL;
    const char *text;
    double bound;
    int elementwise = true;
    TRY(check_keys(manifest->json, keys));
    if (json_unpack_ex(manifest->json, &error, 0, "{s:s, s?s, s?o, s?F, s?s, s?s, s?o, s?b}",
                       "name", &op->name, "summary", &op->summary, "arity", &arity, "max_ulp",
                       &bound, "domain", &text, "absolute", &text, "formats", &formats,
                       "elementwise", &elementwise))
        return fail(CRADLE_ERROR_ARGUMENT, "%s", error.text);
    if (!elementwise || !arity)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "%s %s, so it is no op: launch it as a program, from C or Python", op->name,
                    elementwise ? "has no arity" : "is not elementwise");
    if (json_integer_value(arity) < 1 || json_integer_value(arity) > ELTWISE_MAX_INPUTS)
        return fail(CRADLE_ERROR_ARGUMENT, "arity must be from 1 to %d, without quotes or a point",
                    ELTWISE_MAX_INPUTS);
    op->inputs = (int)json_integer_value(arity);
    manifest->assembled = formats != NULL;
    manifest->exact = !json_unpack(formats, "{s:{s:F}}", "bf16", "max_ulp", &bound) && bound == 0;
    TRY(read_operands(manifest->json, op));
    return read_parameters(manifest, op);
}

cradle_status eltwise_read_manifest(const char *package, bool built_in,
                                    struct eltwise_manifest *manifest, struct op_entry *entry)
{
    struct path path = path_join(package, "op.json");
    *entry = eltwise_entry;
    manifest->program = built_in ? strrchr(package, '/') + 1 : package;
    TRY(json_file_read(path.text, &manifest->json));
    if (read_keys(manifest, &entry->info) != CRADLE_OK)
        return fail(CRADLE_ERROR_ARGUMENT, "%s: %s", path.text, cradle_last_error());
    entry->mixes_formats = manifest->assembled;
    return CRADLE_OK;
}

void eltwise_free_manifest(struct eltwise_manifest *manifest)
{
    for (int i = 0; i < ELTWISE_MAX_CHOICES; i++)
        cradle_op_close(manifest->chosen[i]);
    json_decref(manifest->json);
}
