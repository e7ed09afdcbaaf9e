#include "host/eval/package.h"

#include <string.h>

#include "host/base/json.h"
#include "host/base/paths.h"

cradle_status package_open(struct package *package, const cradle_call *call)
{
    *package = (struct package){.call = *call};
    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++)
        TRY(cradle_call_scalars(call, dtype, &package->scalars[dtype]));
    package->op = package->scalars[CRADLE_FP32].op;
    TRY(json_file_read(path_join(package->op->package, "op.json").text, &package->json));
    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++) {
        json_t *kernel = package_kernel(package, dtype);
        if (call->config.schedule == CRADLE_MACRO)
            json_object_update(kernel, json_object_get(kernel, "macro"));
    }
    return CRADLE_OK;
}

void package_close(struct package *package)
{
    json_decref(package->json);
}

const struct sfpu_chip *package_chip(const struct package *package)
{
    const char *name = json_string_value(json_object_get(package->json, "chip"));

    return name ? sfpu_chip_named(name) : SFPU_CHIPS[0];
}

const char *package_reference(const struct package *package, int result)
{
    json_t *reference = json_object_get(package->json, "reference");

    return json_string_value(json_is_array(reference) ? json_array_get(reference, result)
                                                      : reference);
}

json_t *package_kernel(const struct package *package, cradle_dtype dtype)
{
    return json_object_get(json_object_get(package->json, "formats"), cradle_dtype_name(dtype));
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

cradle_status package_contract(const struct package *package, cradle_dtype dtype, int result,
                               struct contract *contract)
{
    const cradle_op_info *op = package->op;
    json_t *kernel = package_kernel(package, dtype);
    json_t *terms = kernel ? kernel : package->json; /* a whole program's are for every format */
    struct declaration declaration = {.arity = op->inputs,
                                      .reference = package_reference(package, result),
                                      .domain = text_of(package->json, "domain"),
                                      .absolute = text_of(terms, "absolute")};
    double bound = 1;

    if (!declaration.reference)
        return fail(CRADLE_ERROR_ARGUMENT, "%s declares no reference", op->name);
    if (json_unpack(terms, "{s?F}", "max_ulp", &bound) || bound < 0)
        return fail(CRADLE_ERROR_ARGUMENT, "%s: max_ulp must be a number from 0 up", op->name);
    for (int i = 0; i < op->inputs; i++)
        declaration.operand_names[i] =
            strcmp(op->input_names[i], "grad") ? op->input_names[i] : "g";
    memcpy(declaration.scalar_names, package->scalars[dtype].names,
           sizeof declaration.scalar_names);
    memcpy(declaration.scalars, package->scalars[dtype].values, sizeof declaration.scalars);
    TRY(contract_init(contract, &declaration, dtype, bound));
    contract->monotonic = json_is_true(json_object_get(kernel, "monotonic"));
    contract->keeps_subnormals = json_is_true(json_object_get(kernel, "keeps_subnormals"));
    for (int i = 0; i < op->inputs && op->results == 1; i++)
        if (!contract->reference.uses_variable[i])
            return fail(CRADLE_ERROR_ARGUMENT, "the reference of %s must use its operand %s",
                        op->name, declaration.operand_names[i]);
    return CRADLE_OK;
}
