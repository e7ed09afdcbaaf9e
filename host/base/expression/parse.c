/* A recursive-descent parser for expressions. Operators bind as in C. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/expression/expression.h"

static const struct function {
    const char *name;
    int operands;
} FUNCTIONS[STEP_KINDS] = {
#define FUNCTION(name, operands, piece, plain, precise) [STEP_##name] = {#name, operands},
#include "host/base/expression/functions.def"
#undef FUNCTION
};

/* A spelling stands before any that it starts with. Higher levels bind more tightly. */
static const struct infix {
    const char *spelling;
    int level;
    enum step_kind kind;
} INFIXES[] = {
    {"||", 0, STEP_either},
    {"&&", 1, STEP_both},
    {"==", 2, STEP_equal},
    {"!=", 2, STEP_unequal},
    {"<=", 3, STEP_at_most},
    {">=", 3, STEP_at_least},
    {"<", 3, STEP_less},
    {">", 3, STEP_greater},
    {"+", 4, STEP_add},
    {"-", 4, STEP_subtract},
    {"*", 5, STEP_multiply},
    {"/", 5, STEP_divide},
    {0},
};

struct parser {
    struct expression *expression;
    const char *const *names;
    int name_count;
    const char *text, *at;
    int depth;   /* of the evaluator's stack */
    int nesting; /* of the parser's own */
};

static cradle_status refuse(const struct parser *parser, const char *why)
{
    return fail(CRADLE_ERROR_ARGUMENT, "\"%s\" %s at column %td", parser->text, why,
                parser->at - parser->text + 1);
}

static char next(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

static bool accept(struct parser *parser, char wanted)
{
    bool found = next(parser) == wanted;
    parser->at += found;
    return found;
}

static cradle_status emit(struct parser *parser, struct step step)
{
    struct expression *expression = parser->expression;

    parser->depth += 1 - FUNCTIONS[step.kind].operands;
    if (expression->count == EXPRESSION_STEPS || parser->depth > EXPRESSION_DEPTH)
        return refuse(parser, "grows too long");
    expression->steps[expression->count++] = step;
    expression->uses[step.kind] = true;
    expression->uses_variable[step.variable] |= step.kind == STEP_VARIABLE;
    return CRADLE_OK;
}

static cradle_status parse_conditional(struct parser *parser);

/* What follows an opening parenthesis. */
static cradle_status parse_list(struct parser *parser, int count)
{
    for (int i = 1; i <= count; i++) {
        TRY(parse_conditional(parser));
        if (!accept(parser, i < count ? ',' : ')'))
            return refuse(parser, i < count ? "lacks a ','" : "lacks a ')'");
    }
    return CRADLE_OK;
}

static bool is_word(const char *name, const char *word, size_t length)
{
    return name && strlen(name) == length && memcmp(name, word, length) == 0;
}

static cradle_status refuse_name(const struct parser *parser, int length, bool is_call)
{
    error_set("\"%s\" has an unknown %s, %.*s", parser->text, is_call ? "function" : "name", length,
              parser->at);
    for (int i = 0, listed = 0; i < parser->name_count && !is_call; i++)
        if (parser->names[i])
            error_set("%s%s%s", cradle_last_error(), listed++ ? ", " : "; it may use ",
                      parser->names[i]);
    return CRADLE_ERROR_ARGUMENT;
}

/* A variable may have a function's name, as clamp's min and max do: a call has parentheses. */
static cradle_status parse_word(struct parser *parser)
{
    const char *word = parser->at;

    while (isalnum((unsigned char)*parser->at) || *parser->at == '_')
        parser->at++;
    const size_t length = parser->at - word;
    const bool is_call = accept(parser, '(');
    for (int i = 0; i < parser->name_count && !is_call; i++)
        if (is_word(parser->names[i], word, length))
            return emit(parser, (struct step){.kind = STEP_VARIABLE, .variable = i});
    if (!is_call && is_word("pi", word, length))
        return emit(parser, (struct step){.kind = STEP_PI, .number = M_PI});
    if (!is_call && (is_word("inf", word, length) || is_word("nan", word, length)))
        return emit(parser, (struct step){.kind = STEP_NUMBER, .number = strtod(word, NULL)});
    for (int kind = 0; kind < STEP_KINDS; kind++)
        if (is_word(FUNCTIONS[kind].name, word, length)) {
            TRY(is_call ? parse_list(parser, FUNCTIONS[kind].operands)
                        : refuse(parser, "lacks a '('"));
            return emit(parser, (struct step){.kind = kind});
        }
    parser->at = word;
    return length ? refuse_name(parser, (int)length, is_call) : refuse(parser, "lacks a value");
}

static cradle_status parse_value(struct parser *parser)
{
    if (accept(parser, '('))
        return parse_list(parser, 1);
    if (!isdigit((unsigned char)*parser->at) && *parser->at != '.')
        return parse_word(parser);

    char *end;
    double number = strtod(parser->at, &end);
    if (end == parser->at)
        return refuse(parser, "lacks a value");
    parser->at = end;
    return emit(parser, (struct step){.kind = STEP_NUMBER, .number = number});
}

static cradle_status parse_factor(struct parser *parser)
{
    bool negative = false;

    while (accept(parser, '-'))
        negative = !negative;
    TRY(parse_value(parser));
    return negative ? emit(parser, (struct step){.kind = STEP_negate}) : CRADLE_OK;
}

/* Factors, joined by the operators of this level or a higher one. */
static cradle_status parse_infixes(struct parser *parser, int level)
{
    TRY(parse_factor(parser));
    while (next(parser)) {
        const struct infix *infix = INFIXES;
        if (*parser->at == '^' || strncmp(parser->at, "**", 2) == 0)
            return refuse(parser, "needs pow(a, b) for the power");
        while (infix->spelling &&
               strncmp(parser->at, infix->spelling, strlen(infix->spelling)) != 0)
            infix++;
        if (!infix->spelling || infix->level < level)
            break;
        parser->at += strlen(infix->spelling);
        TRY(parse_infixes(parser, infix->level + 1));
        TRY(emit(parser, (struct step){.kind = infix->kind}));
    }
    return CRADLE_OK;
}

static cradle_status parse_conditional(struct parser *parser)
{
    if (++parser->nesting > EXPRESSION_STEPS)
        return refuse(parser, "nests too deeply");
    TRY(parse_infixes(parser, 0));
    if (accept(parser, '?')) {
        TRY(parse_conditional(parser));
        TRY(accept(parser, ':') ? parse_conditional(parser) : refuse(parser, "lacks a ':'"));
        TRY(emit(parser, (struct step){.kind = STEP_where}));
    }
    parser->nesting--;
    return CRADLE_OK;
}

cradle_status expression_parse(struct expression *expression, const char *text,
                               const char *const *names, int count)
{
    struct parser parser = {expression, names, count, .text = text, .at = text};

    *expression = (struct expression){0};
    TRY(parse_conditional(&parser));
    return next(&parser) ? refuse(&parser, "lacks an operator") : CRADLE_OK;
}

bool expression_is_multiple_of(const struct expression *expression, int variable)
{
    bool stack[EXPRESSION_DEPTH + 3] = {0}; /* whether each value is such a multiple */
    int depth = 0;

    for (const struct step *step = expression->steps; step < expression->steps + expression->count;
         step++) {
        const int operands = FUNCTIONS[step->kind].operands;
        bool *first = &stack[depth -= operands];
        int multiples = 0;
        for (int i = 0; i < operands; i++)
            multiples += first[i];
        bool keeps = step->kind == STEP_multiply || step->kind == STEP_negate ||
                     (step->kind == STEP_divide && *first);
        if (multiples > keeps)
            return false;
        *first = multiples || (step->kind == STEP_VARIABLE && step->variable == variable);
        depth++;
    }
    return stack[0];
}

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

bool expression_mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_name_letter(at[-1])) && !is_name_letter(at[strlen(name)]))
            return true;
    return false;
}
