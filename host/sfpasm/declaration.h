/* What follows from an op's declaration: its names, its cases, and the words that a call passes. */
#ifndef CRADLE_SFPASM_DECLARATION_H
#define CRADLE_SFPASM_DECLARATION_H

#include "host/sfpasm/graph/graph.h"

enum { MAX_SCALARS = 4, MAX_CASES = 256 };

/* Fails the build at the first mistake. The calls below count on it. */
void declaration_check(const struct sfpu_op *op);

const char *operand_name(const struct sfpu_op *op, int operand);
int scalar_count(const struct sfpu_op *op);

/* NONE if there is none of that name. The empty name is the first one's. */
int scalar_named(const struct sfpu_op *op, const char *name);

/* A case is one value of each integer scalar, and the function runs once for each case. */
int case_count(const struct sfpu_op *op);
int initial_case(const struct sfpu_op *op);
int scalar_in_case(const struct sfpu_op *op, int scalar, int index);

/*
 * NAME_tile takes a word for each scalar, and then one for each other expression that the function
 * has so far given to v_scalar, which the host works out.
 */
int word_count(const struct sfpu_op *op);
const char *word_text(const struct sfpu_op *op, int word);
bool word_is_integer(const struct sfpu_op *op, int word);

/* The word that holds this expression of the scalars, as a float. */
int word_for(const struct sfpu_op *op, struct sfpasm_site site, const char *text);

/* Its bits, where every scalar has its initial value. */
uint32_t initial_word(const struct sfpu_op *op, int word, cradle_dtype dtype);

#endif
