/* The C text of a call's words, which both kinds of header need. */
#include <string.h>

#include "host/sfpasm/emit/output.h"

static struct c_text list_words(const struct sfpu_op *op, bool first, bool with_types)
{
    struct c_text list = {""};

    for (int word = 0; word < word_count(op); word++) {
        const char *type = word_is_integer(op, word) ? "int32_t " : "uint32_t ";
        sprintf(list.text + strlen(list.text), "%s%sword%d%s", first && !word ? "" : ", ",
                with_types ? type : "", word, with_types ? " __attribute__((unused))" : "");
    }
    return list;
}

struct c_text word_parameters(const struct sfpu_op *op, bool first)
{
    return first && !word_count(op) ? (struct c_text){"void"} : list_words(op, first, true);
}

struct c_text word_arguments(const struct sfpu_op *op, bool first)
{
    return list_words(op, first, false);
}

void write_call_comment(FILE *file, const struct sfpu_op *op)
{
    if (op->arity > 1)
        fprintf(file, "/* The operands are tiles idst to idst + %d. */\n", op->arity - 1);
    if (op->returns_pair)
        fputs("/* The results are tiles idst and idst + 1. */\n", file);
    for (int word = 0; word < word_count(op); word++)
        fprintf(file, "/* word%d is %s%s. */\n", word,
                word_is_integer(op, word) ? "" : "the bits of the float ", word_text(op, word));
}

void write_case_index(FILE *file, const struct sfpu_op *op)
{
    fputs("    int32_t index = 0;\n", file);
    for (int i = 0; i < scalar_count(op); i++) {
        const int min = op->scalars[i].min, max = op->scalars[i].max;
        if (word_is_integer(op, i))
            fprintf(
                file,
                "    index = index * %d + (word%d < %d ? 0 : word%d > %d ? %d : word%d - (%d));\n",
                max - min + 1, i, min, i, max, max - min, i, min);
    }
}
