/* From the words of a call to the values of its op's parameters. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/config.h"
#include "host/ops/entry.h"

/* Reads a number, with a decimal point whatever the caller's locale, and moves *text past it. */
static bool read_real(const char **text, double *value)
{
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *value = strtod_l(*text, &end, plain);
    freelocale(plain);
    bool read = end != *text;
    *text = end + strspn(end, " ");
    return read;
}

/* 2.0 and 1e3 count. Past 2^62 a number saturates, and its op then says what its range is. */
static bool read_whole(const char **text, int64_t *value)
{
    double real;
    if (!read_real(text, &real) || !isfinite(real) || real != trunc(real))
        return false;
    *value = (int64_t)fmax(-0x1p62, fmin(real, 0x1p62));
    return true;
}

static bool read_choice(const char *const *choices, const char *text, int64_t *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(choices[*index], text) == 0)
            return true;
    return false;
}

static cradle_status refuse_choice(const char *name, const char *const *choices, const char *text)
{
    error_set("%s must be %s", name, *choices);
    for (choices++; *choices; choices++)
        error_set("%s%s%s", cradle_last_error(), choices[1] ? ", " : " or ", *choices);
    return fail(CRADLE_ERROR_ARGUMENT, "%s, not '%s'", cradle_last_error(), text);
}

static cradle_status parse_value(const cradle_parameter *parameter, const char *name,
                                 const char *text, struct op_value *value)
{
    static const char *const flags[] = {"false", "true", NULL};
    const char *rest = text, *wanted;
    bool read;
    switch (parameter->type) {
    case CRADLE_PARAMETER_FLOAT:
        wanted = "a number";
        read = read_real(&rest, &value->real);
        break;
    case CRADLE_PARAMETER_INT:
        wanted = "a whole number";
        read = read_whole(&rest, &value->integer[0]);
        value->real = (double)value->integer[0];
        break;
    case CRADLE_PARAMETER_PAIR:
        wanted = "a whole number, or two as in 3,2";
        read = read_whole(&rest, &value->integer[0]);
        value->integer[1] = value->integer[0];
        if (read && *rest == ',') {
            rest++;
            read = read_whole(&rest, &value->integer[1]);
        }
        break;
    default: {
        const char *const *choices =
            parameter->type == CRADLE_PARAMETER_FLAG ? flags : parameter->choices;
        return read_choice(choices, text, &value->integer[0]) ? CRADLE_OK
                                                              : refuse_choice(name, choices, text);
    }
    }
    return read && !*rest
               ? CRADLE_OK
               : fail(CRADLE_ERROR_ARGUMENT, "%s must be %s, not '%s'", name, wanted, text);
}

static bool is_named(const char *name, const char *given)
{
    for (; name && (*name == *given || (*name == '_' && *given == '-')); name++, given++)
        if (!*name)
            return true;
    return false;
}

static cradle_status parse_argument(struct op_call *call, cradle_argument argument)
{
    const cradle_op_info *op = call->op;
    for (int i = 0; i < op->parameter_count; i++) {
        const cradle_parameter *parameter = &op->parameters[i];
        if (!is_named(parameter->name, argument.name) && !is_named(parameter->alias, argument.name))
            continue;
        if (call->values[i].given)
            return fail(CRADLE_ERROR_ARGUMENT, "%s is given twice", parameter->name);
        call->values[i].given = true;
        return parse_value(parameter, argument.name, argument.value, &call->values[i]);
    }
    return fail(CRADLE_ERROR_ARGUMENT, "%s takes no %s", op->name, argument.name);
}

static cradle_status parse_operands(const cradle_call *given, struct op_call *call)
{
    const cradle_op_info *op = call->op;
    for (int i = 0; i < op->inputs; i++) {
        cradle_operand_kind kind = given->operands[i].kind;
        call->operands[i] = given->operands[i];
        if ((unsigned)kind > CRADLE_NUMBER)
            return fail(CRADLE_ERROR_ARGUMENT, "there is no such kind of operand");
        if (kind == CRADLE_ABSENT && i < op->inputs - op->optional_inputs)
            return fail(CRADLE_ERROR_ARGUMENT, "%s needs its %s", op->name, op->input_names[i]);
        if (kind == CRADLE_NUMBER && !op->elementwise)
            return fail(CRADLE_ERROR_ARGUMENT, "the %s of %s must be an array, not a number",
                        op->input_names[i], op->name);
    }
    return CRADLE_OK;
}

/* An elementwise op's first scalar may also come as the configuration's scalar. */
static cradle_status parse_scalar(struct op_call *call)
{
    if (!call->config.scalar_given && call->config.scalar == 0)
        return CRADLE_OK;
    if (!call->op->scalar)
        return fail(CRADLE_ERROR_ARGUMENT, "%s takes no decimals or other scalar", call->op->name);
    if (call->values[0].given)
        return fail(CRADLE_ERROR_ARGUMENT, "%s is given twice", call->op->scalar);
    call->values[0] = (struct op_value){.given = true, .real = call->config.scalar};
    return CRADLE_OK;
}

cradle_status op_parse(const cradle_call *given, struct op_call *call)
{
    const cradle_op_info *op = given->op;
    *call = (struct op_call){.op = op, .results = given->results ? given->results : 1};
    TRY(config_check(&given->config, &call->config));
    if (call->config.dtype == CRADLE_INT32 || call->config.out_dtype == CRADLE_INT32)
        return fail(CRADLE_ERROR_ARGUMENT, "an op's dtype must be bf16, fp32, fp16 or bfp8_b");
    if (call->results < 1 || call->results > op->results)
        return fail(CRADLE_ERROR_ARGUMENT, "%s has %d result%s, not %d", op->name, op->results,
                    op->results == 1 ? "" : "s", call->results);
    for (int i = 0; i < given->argument_count; i++)
        TRY(parse_argument(call, given->arguments[i]));
    TRY(parse_scalar(call));
    TRY(parse_operands(given, call));

    for (int i = 0; i < op->parameter_count; i++) {
        const cradle_parameter *parameter = &op->parameters[i];
        if (call->values[i].given)
            continue;
        if (parameter->required)
            return fail(CRADLE_ERROR_ARGUMENT, "%s needs %s", op->name,
                        parameter->alias ? parameter->alias : parameter->name);
        if (parameter->initial)
            TRY(parse_value(parameter, parameter->name, parameter->initial, &call->values[i]));
    }
    return CRADLE_OK;
}
