/* The instruction for each operation. */
#include "host/base/float_bits.h"
#include "host/sfpasm/schedule/immediates.h"
#include "host/sfpasm/schedule/program.h"
#include "host/sfpasm/sfpasm.h"

enum { IMMEDIATE_BITS = 12 };

struct insn insn_from_word(uint32_t word, int node)
{
    return (struct insn){.word = word,
                         .use = {NONE, NONE, NONE, NONE},
                         .result = NONE,
                         .second_result = NONE,
                         .in_place_of = NONE,
                         .node = node};
}

/* The operation's first operand goes in VC, and a second one in VD. */
static uint32_t plain_word(enum vop op)
{
    switch (op) {
    case V_NEG:
        return ISA(SFPMOV, .mod1 = SFPMOV_NEGATE);
    case V_ABS:
    case V_NEG_ABS:
        return ISA(SFPSETSGN, .imm1 = op == V_NEG_ABS, .mod1 = SFPU_FROM_IMMEDIATE);
    case V_ABS_OR_NAN:
        return ISA(SFPABS, .mod1 = SFPABS_FLOAT);
    case V_COPYSIGN:
        return ISA(SFPSETSGN, .mod1 = SFPU_FROM_REGISTER);
    case V_EXPONENT:
        return ISA(SFPEXEXP, 0);
    case V_BIASED_EXPONENT:
        return ISA(SFPEXEXP, .mod1 = SFPEXEXP_BIASED);
    case V_MANTISSA:
        return ISA(SFPEXMAN, .mod1 = SFPEXMAN_BARE);
    case V_SIGNIFICAND:
        return ISA(SFPEXMAN, .mod1 = SFPEXMAN_WITH_HIDDEN_BIT);
    case V_SET_EXPONENT:
        return ISA(SFPSETEXP, .mod1 = SFPU_FROM_REGISTER);
    case V_COPY_EXPONENT:
        return ISA(SFPSETEXP, .mod1 = SFPSETEXP_FROM_EXPONENT);
    case V_SET_MANTISSA:
        return ISA(SFPSETMAN, .mod1 = SFPU_FROM_REGISTER);
    case V_ROUND_BF16:
        return ISA(SFPSTOCHRND, .mod1 = SFPSTOCHRND_TO_BF16);
    case V_TO_INT8:
        return ISA(SFPSTOCHRND, .mod1 = SFPSTOCHRND_TO_INT8);
    case V_TO_INT16:
        return ISA(SFPSTOCHRND, .mod1 = SFPSTOCHRND_TO_INT16);
    case V_TO_UINT8:
        return ISA(SFPSTOCHRND, .mod1 = SFPSTOCHRND_TO_UINT8);
    case V_TO_UINT16:
        return ISA(SFPSTOCHRND, .mod1 = SFPSTOCHRND_TO_UINT16);
    case V_FROM_INT:
        return ISA(SFPCAST, 0);
    case V_IADD:
        return ISA(SFPIADD, .mod1 = SFPIADD_ADD | SFPIADD_KEEP_FLAGS);
    case V_ISUB:
        return ISA(SFPIADD, .mod1 = SFPIADD_SUBTRACT | SFPIADD_KEEP_FLAGS);
    case V_IABS:
        return ISA(SFPABS, .mod1 = SFPABS_INTEGER);
    case V_AND:
        return ISA(SFPAND, 0);
    case V_OR:
        return ISA(SFPOR, 0);
    case V_XOR:
        return ISA(SFPXOR, 0);
    case V_RECIPROCAL_SEED:
        return ISA(SFPARECIP, .mod1 = SFPARECIP_RECIPROCAL);
    case V_BELOW_MASK:
        return ISA(SFPGT, .mod1 = SFPGT_TO_VD);
    case V_AT_LEAST_MASK:
        return ISA(SFPLE, .mod1 = SFPGT_TO_VD);
    case V_NOT:
        return ISA(SFPNOT, 0);
    default:
        return ISA(SFPLZ, 0);
    }
}

/* The word that holds a constant second operand and overwrites nothing, or 0. */
static uint32_t immediate_word(enum vop op, uint32_t bits)
{
    if (op == V_IADD && fits_signed(bits, IMMEDIATE_BITS))
        return ISA(SFPIADD, .imm12 = (int32_t)bits, .mod1 = SFPIADD_IMMEDIATE | SFPIADD_KEEP_FLAGS);
    if (op == V_ADD_EXPONENT)
        return ISA(SFPDIVP2, .imm8 = (int8_t)bits, .mod1 = SFPDIVP2_ADD);
    if (op == V_SET_EXPONENT || op == V_COPY_EXPONENT)
        return ISA(SFPSETEXP, .imm8 = op == V_SET_EXPONENT ? (uint8_t)bits : float_exponent(bits),
                   .mod1 = SFPU_FROM_IMMEDIATE);
    if (op == V_SET_MANTISSA && !(bits & FLOAT_MANTISSA))
        return ISA(SFPSETMAN, .mod1 = SFPU_FROM_IMMEDIATE);
    return 0;
}

static void fill_mad(struct insn *insn, const struct graph *graph, const struct node *node)
{
    const struct node *factor = &graph->nodes[node->in[1]], *addend = &graph->nodes[node->in[2]];

    insn->word = ISA(SFPMAD, .mod1 = node->value);
    for (int use = USE_A; use <= USE_C; use++)
        insn->use[use] = node->in[use];
    if (node->value || is_constant_node(&graph->nodes[node->in[0]]) || factor->op != V_CONSTANT ||
        addend->op != V_CONSTANT)
        return;
    if (addend->value == 0 && fits_bf16(factor->value))
        insn->in_place = ISA(SFPMULI, .imm16 = factor->value >> HALF_BITS);
    else if (factor->value == float_to_bits(1) && fits_bf16(addend->value))
        insn->in_place = ISA(SFPADDI, .imm16 = addend->value >> HALF_BITS);
    if (insn->in_place)
        insn->in_place_of = node->in[0];
}

static void fill_shift(struct insn *insn, const struct graph *graph, const struct node *node)
{
    const struct node *distance = &graph->nodes[node->in[1]];

    insn->word = ISA(SFPSHFT2, .mod1 = SFPSHFT2_SHIFT_BY_REGISTER);
    insn->use[USE_B] = node->in[0];
    insn->use[USE_C] = node->in[1];
    if (distance->op == V_CONSTANT && fits_signed(distance->value, IMMEDIATE_BITS) &&
        !is_constant_node(&graph->nodes[node->in[0]])) {
        insn->in_place =
            ISA(SFPSHFT, .imm12 = (int32_t)distance->value, .mod1 = SFPU_FROM_IMMEDIATE);
        insn->in_place_of = node->in[0];
    }
    if (insn->in_place && sfpu_has(SFPU_EXTENSIONS)) {
        insn->word = insn->in_place | SFPSHFT_FROM_VC;
        insn->use[USE_B] = NONE;
        insn->use[USE_C] = node->in[0];
    }
}

static void fill_plain(struct insn *insn, const struct graph *graph, const struct node *node)
{
    const struct node *second = &graph->nodes[node->in[1]];

    insn->use[USE_C] = node->in[0];
    if (node->count == 2 && second->op == V_CONSTANT)
        insn->word = immediate_word(node->op, second->value);
    if (insn->word)
        return;
    insn->word = plain_word(node->op);
    if ((node->op == V_AND || node->op == V_OR) && sfpu_has(SFPU_EXTENSIONS)) {
        insn->word |= SFPU_USE_VB;
        insn->use[USE_B] = node->in[1];
        return;
    }
    if (node->count == 2)
        insn->use[USE_D] = node->in[1];
    insn->commutes =
        node->op == V_IADD || node->op == V_AND || node->op == V_OR || node->op == V_XOR;
}

struct insn insn_for_node(const struct graph *graph, int index)
{
    const struct node *node = &graph->nodes[index];
    struct insn insn = insn_from_word(0, index);

    insn.result = index;
    switch (node->op) {
    case V_MAD:
        fill_mad(&insn, graph, node);
        break;
    case V_SHIFT:
        fill_shift(&insn, graph, node);
        break;
    case V_IMUL_LOW:
    case V_IMUL_HIGH:
        insn.word = ISA(SFPMUL24, .vc = SFPU_REG_ZERO,
                        .mod1 = node->op == V_IMUL_LOW ? SFPMUL24_LOW : SFPMUL24_HIGH);
        insn.use[USE_A] = node->in[0];
        insn.use[USE_B] = node->in[1];
        break;
    case V_MIN:
    case V_MAX:
        insn.kind = INSN_SWAP;
        insn.word = ISA(SFPSWAP, .mod1 = node->op == V_MIN ? SFPSWAP_MIN : SFPSWAP_MAX);
        insn.use[USE_D] = node->in[0];
        insn.use[USE_C] = node->in[1];
        break;
    case V_LUT3:
    case V_LUT6:
        insn.kind = INSN_LOOKUP;
        insn.word = node->op == V_LUT3 ? ISA(SFPLUT, .mod0 = SFPLUT_KEEP_SIGN)
                                       : ISA(SFPLUTFP32, .mod1 = SFPLUTFP32_SIX_FP16_ENTRIES);
        insn.use[USE_A] = node->in[0];
        break;
    default:
        fill_plain(&insn, graph, node);
    }
    return insn;
}
