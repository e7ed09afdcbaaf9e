#include "host/sfpasm/declaration.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "host/base/expression/expression.h"
#include "host/base/float_bits.h"
#include "host/base/scalars.h"
#include "host/sfpasm/fail.h"

static struct {
    const struct sfpu_op *op;
    int count;
    const char *texts[MAX_WORDS];
} prepared;

const char *operand_name(const struct sfpu_op *op, int operand)
{
    static const char *const LETTERS[MAX_ARITY] = {"a", "b", "c", "d"};

    if (op->operands[0])
        return op->operands[operand];
    if (op->arity > 2)
        return LETTERS[operand];
    if (operand == op->arity - 1)
        return "x";
    return op->reference && expression_mentions(op->reference, "g") ? "g" : "y";
}

int scalar_count(const struct sfpu_op *op)
{
    int count = 0;

    while (count < SFPU_LIST_ROOM && op->scalars[count].name)
        count++;
    return count;
}

int scalar_named(const struct sfpu_op *op, const char *name)
{
    for (int i = 0; i < scalar_count(op); i++)
        if (!*name || strcmp(op->scalars[i].name, name) == 0)
            return i;
    return NONE;
}

static int value_count(const struct sfpu_scalar *scalar)
{
    return scalar->type == SFPU_INT ? scalar->max - scalar->min + 1 : 1;
}

/* The last scalar changes fastest. */
static int cases_from(const struct sfpu_op *op, int scalar)
{
    return scalar < scalar_count(op)
               ? value_count(&op->scalars[scalar]) * cases_from(op, scalar + 1)
               : 1;
}

int case_count(const struct sfpu_op *op)
{
    return cases_from(op, 0);
}

int initial_case(const struct sfpu_op *op)
{
    int index = 0;

    for (int i = 0; i < scalar_count(op); i++)
        if (op->scalars[i].type == SFPU_INT)
            index += ((int)op->scalars[i].initial - op->scalars[i].min) * cases_from(op, i + 1);
    return index;
}

int scalar_in_case(const struct sfpu_op *op, int scalar, int index)
{
    return op->scalars[scalar].min + index % cases_from(op, scalar) / cases_from(op, scalar + 1);
}

int word_count(const struct sfpu_op *op)
{
    return scalar_count(op) + (prepared.op == op ? prepared.count : 0);
}

const char *word_text(const struct sfpu_op *op, int word)
{
    return word < scalar_count(op) ? op->scalars[word].name
                                   : prepared.texts[word - scalar_count(op)];
}

bool word_is_integer(const struct sfpu_op *op, int word)
{
    return word < scalar_count(op) && op->scalars[word].type == SFPU_INT;
}

static struct scalars initial_scalars(const struct sfpu_op *op, cradle_dtype dtype)
{
    struct scalars scalars = {.count = scalar_count(op)};

    for (int i = 0; i < scalars.count; i++) {
        const struct sfpu_scalar *scalar = &op->scalars[i];
        scalars.names[i] = scalar->name;
        scalars.values[i] = scalar_rounded(scalar->initial, scalar->in_format ? dtype : SFPU_FP32);
    }
    return scalars;
}

int word_for(const struct sfpu_op *op, struct sfpasm_site site, const char *text)
{
    struct scalars scalars = initial_scalars(op, SFPU_FP32);
    int named = scalar_named(op, text);
    uint32_t bits;

    if (!scalars.count)
        fail(site, "v_scalar(\"%s\") needs the op to declare a scalar of type SFPU_FLOAT", text);
    if (named != NONE && word_is_integer(op, named))
        fail(site, "%s is an integer: use sfpu_scalar, or declare a scalar of type SFPU_FLOAT",
             op->scalars[named].name);
    if (named != NONE)
        return named;
    for (int word = scalars.count; word < word_count(op); word++)
        if (strcmp(word_text(op, word), text) == 0)
            return word;
    if (scalars_prepare(&scalars, text, &bits) != CRADLE_OK)
        fail(site, "%s", cradle_last_error());
    if (word_count(op) == MAX_WORDS)
        fail(site, "the op has more than %d scalars and expressions of them", MAX_WORDS);
    if (prepared.op != op)
        prepared.count = 0;
    prepared.op = op;
    prepared.texts[prepared.count++] = strdup(text);
    return word_count(op) - 1;
}

uint32_t initial_word(const struct sfpu_op *op, int word, cradle_dtype dtype)
{
    struct scalars scalars = initial_scalars(op, dtype);
    uint32_t bits;

    if (word < scalars.count)
        return float_to_bits((float)scalars.values[word]);
    if (scalars_prepare(&scalars, word_text(op, word), &bits) != CRADLE_OK)
        fail(op->site, "%s", cradle_last_error());
    return bits;
}

/* ---- Mistakes */

static int count_names(const char *const *names)
{
    int count = 0;

    while (count < SFPU_LIST_ROOM && names[count])
        count++;
    return count;
}

static void check_names(const struct sfpu_op *op, const char *const *names, int count)
{
    for (int i = 0; i < count; i++) {
        const char *end = names[i];
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        if (*end || !isalpha((unsigned char)*names[i]))
            fail(op->site, "'%s' is no name: use a letter, and then letters, digits and _",
                 names[i]);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(names[earlier], names[i]) == 0)
                fail(op->site, "the name %s is used twice", names[i]);
    }
}

static void check_function(const struct sfpu_op *op)
{
    int operands = count_names(op->operands), results = 0;

    while (results < SFPU_LIST_ROOM && op->results[results].name)
        results++;
    if (op->raw && (scalar_count(op) || op->arity < 1 || op->arity > 2))
        fail(op->site, "a raw op has one or two operands, and no scalar");
    if (!op->arity)
        fail(op->site, "the function of %s must take 1 to %d vecs, and return a vec or a vec_pair",
             op->name, MAX_ARITY);
    if (operands && operands != op->arity)
        fail(op->site, ".operands names %d, but the function takes %d", operands, op->arity);
    if (op->returns_pair && (results != 2 || op->reference))
        fail(op->site, "a function that returns a vec_pair needs .results = {{name, reference}, "
                       "{name, reference}}, and no .reference");
    if (!op->returns_pair && results)
        fail(op->site, ".results is for a function that returns a vec_pair: give .reference");
    if (results && !op->results[0].reference != !op->results[1].reference)
        fail(op->site, "give both results a reference, or neither");
}

static void check_scalars(const struct sfpu_op *op)
{
    double cases = 1;

    if (scalar_count(op) > MAX_SCALARS)
        fail(op->site, "an op has at most %d scalars", MAX_SCALARS);
    for (const struct sfpu_scalar *scalar = op->scalars; scalar->name; scalar++) {
        if (isnan(scalar->initial))
            fail(op->site, "the initial value of %s is NaN", scalar->name);
        if (scalar->type != SFPU_INT && (scalar->min || scalar->max))
            fail(op->site, "only an SFPU_INT has a min and a max: give %s's default as .initial",
                 scalar->name);
        if (scalar->type != SFPU_INT)
            continue;
        cases *= (double)scalar->max - scalar->min + 1;
        if (!(scalar->min <= scalar->initial && scalar->initial <= scalar->max) ||
            scalar->initial != trunc(scalar->initial) || cases > MAX_CASES)
            fail(op->site,
                 "an integer scalar needs a whole initial value from min to max, and at most %d "
                 "values with the others; or declare %s as SFPU_FLOAT",
                 MAX_CASES, scalar->name);
    }
    int words = count_names(op->choice.words);
    if (op->choice.name ? words < 2 || words == SFPU_LIST_ROOM : words)
        fail(op->site, "a choice has a name, and 2 to %d words", SFPU_LIST_ROOM - 1);
    check_names(op, op->choice.words, words);
}

/* Returns a bit for each operand that the expression uses. `names` has room for two more. */
static unsigned check_expression(const struct sfpu_op *op, const char *text, const char **names,
                                 bool is_bound)
{
    struct expression parsed;
    int count = op->arity + scalar_count(op);
    unsigned used = 0;

    names[count] = scalar_count(op) ? "n" : NULL;
    names[count + 1] = is_bound ? "ulp" : NULL;
    if (text && expression_parse(&parsed, text, names, count + 2) != CRADLE_OK)
        fail(op->site, "%s", cradle_last_error());
    for (int i = 0; text && i < op->arity; i++)
        used |= parsed.uses_variable[i] << i;
    return used;
}

static void check_expressions(const struct sfpu_op *op, const char **names)
{
    const char *bounds[] = {op->absolute, op->bf16.absolute, op->fp16.absolute, op->fp32.absolute};
    unsigned used = check_expression(op, op->reference, names, false) |
                    check_expression(op, op->results[0].reference, names, false) |
                    check_expression(op, op->results[1].reference, names, false);

    for (int i = 0; i < op->arity && (op->reference || op->results[0].reference); i++)
        if (!(used >> i & 1))
            fail(op->site, "the reference must use the operand %s", names[i]);
    if (!(op->bf16.max_ulp >= 0 && op->fp16.max_ulp >= 0 && op->fp32.max_ulp >= 0))
        fail(op->site, "max_ulp must be a number from 0 up");
    check_expression(op, op->domain, names, false);
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        check_expression(op, bounds[i], names, true);
}

void declaration_check(const struct sfpu_op *op)
{
    const char *names[MAX_ARITY + MAX_SCALARS + 2] = {0};
    int count = 0;

    check_function(op);
    check_scalars(op);
    for (int i = 0; i < op->arity; i++)
        names[count++] = operand_name(op, i);
    for (int i = 0; i < scalar_count(op); i++)
        names[count++] = op->scalars[i].name;
    names[count] = op->choice.name;
    check_names(op, names, count + (op->choice.name != NULL));
    check_names(op, (const char *[]){op->results[0].name, op->results[1].name},
                2 * op->returns_pair);
    check_expressions(op, names);
}
