#include "tests/sfpu_stream/generate.h"

#include <assert.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/eval/grid.h"
#include "host/model/sfpu/confirmed.h"

enum {
    TILE_VECTORS = RUNNER_TILE_VALUES / SFPU_LANES,
    DUMPED = TILE_VECTORS - SFPU_WORKING_REGISTERS - 1, /* the registers and flags end up here */
    NARROW_ADDRESS = 256, /* 16-bit values go to the scratch of their half of Dst */
    NARROW_VECTORS = 4,
    RANDOM_WORDS = 40,
    COUNTER_LIMIT = 16,
    EXPANDER_EVERY = 8,
    MOP_REPLAY = 4, /* ttsim has room for only so many expanded words */
};

struct generator {
    struct runner *runner;
    struct word_stream *stream;
    uint64_t state;
};

static uint32_t any(struct generator *g)
{
    return grid_hash(g->state++);
}

static uint32_t below(struct generator *g, uint32_t limit)
{
    return any(g) % limit;
}

/* Mostly floats that are near enough to cancel, with every kind of edge among them. */
static uint32_t lane_value(struct generator *g)
{
    static const uint8_t EDGES[] = {0, 0, 1, 2, 64, 126, 127, 134, 142, 150, 190, 254, 255, 255};
    const uint32_t kind = below(g, 8), spread = below(g, FLOAT_MANTISSA_BITS + 1);
    uint32_t bits = any(g);

    if (kind == 0)
        return bits;
    if (kind == 1)
        return (int32_t)bits >> (8 + spread);
    if (below(g, 2))
        bits = below(g, 2) ? bits >> spread << spread : bits | ((1u << spread) - 1);
    if (kind < 4)
        return float_with_exponent(bits, EDGES[below(g, sizeof EDGES)]);
    return float_with_exponent(bits, FLOAT_BIAS - 3 + below(g, 6));
}

static bool try_word(struct generator *g, uint32_t word)
{
    assert(g->stream->count < STREAM_WORDS);
    if (runner_push(g->runner, &word, 1))
        return false;
    g->stream->words[g->stream->count++] = word;
    return true;
}

static void emit(struct generator *g, uint32_t word)
{
    bool taken = try_word(g, word) || (try_word(g, ISA(SFPNOP, )) && try_word(g, word));
    assert(taken);
    (void)taken;
}

static uint32_t with_opcode(uint32_t word, unsigned opcode)
{
    return word + ((opcode - isa_opcode(word)) << ISA_OPCODE_SHIFT);
}

static uint32_t random_transfer(struct generator *g, unsigned opcode, unsigned mode, unsigned d)
{
    const bool narrow =
        mode == SFPU_FORMAT_BF16 || mode == SFPU_FORMAT_UINT16 || mode >= SFPU_FORMAT_LO16_ONLY;
    const unsigned counter = g->runner->rwc.dst.value;
    const unsigned modifier = counter < COUNTER_LIMIT ? below(g, 4) : 0;
    const unsigned address = narrow ? NARROW_ADDRESS + below(g, NARROW_VECTORS) * 2 - counter
                                    : below(g, TILE_VECTORS - COUNTER_LIMIT) * 2;

    return with_opcode(ISA(SFPLOAD, .vd = d, .mod0 = mode, .addr_mod = modifier, .imm10 = address),
                       opcode);
}

/* ttsim refuses a word with anything in a field that its mode does not use. */
static uint32_t random_word(struct generator *g, unsigned opcode, unsigned mode)
{
    const unsigned a = below(g, SFPU_REGISTERS), b = below(g, SFPU_REGISTERS);
    const bool immediate = mode & SFPU_FROM_IMMEDIATE;
    unsigned c = below(g, below(g, 2) ? SFPU_WORKING_REGISTERS : SFPU_REGISTERS);
    unsigned d = below(g, SFPU_WORKING_REGISTERS), half = lane_value(g) >> 16;
    int32_t imm = 0, noise = any(g);

    switch (opcode) {
    case OP_SFPLOAD:
        return random_transfer(g, opcode, mode, d);
    case OP_SFPSTORE:
        return random_transfer(g, opcode, mode, c);
    case OP_SFPLOADI:
        return ISA(SFPLOADI, .vd = d, .mod0 = mode, .imm16 = half);
    case OP_SFPLUT:
        return ISA(SFPLUT, .vd = d, .mod0 = mode);
    case OP_SFPMULI:
    case OP_SFPADDI:
        return with_opcode(ISA(SFPMULI, .imm16 = half, .vd = d), opcode);
    case OP_SFPMAD:
        return ISA(SFPMAD, .va = a % 8, .vb = b, .vc = c, .vd = d, .mod1 = mode);
    case OP_SFPADD:
        return ISA(SFPADD, .va = SFPU_REG_ONE, .vb = b, .vc = c, .vd = d, .mod1 = mode);
    case OP_SFPMUL:
    case OP_SFPMUL24:
        return with_opcode(
            ISA(SFPMUL, .va = a, .vb = c, .vc = SFPU_REG_ZERO, .vd = d, .mod1 = mode), opcode);
    case OP_SFPAND:
    case OP_SFPOR:
        imm = mode & SFPU_USE_VB ? b : 0;
        break;
    case OP_SFPDIVP2:
        imm = isa_signed_field(noise, 0, 8);
        break;
    case OP_SFPIADD:
        imm = immediate ? noise : 0;
        break;
    case OP_SFPSHFT:
        imm = immediate ? noise % 40 : 0;
        c = immediate && !(mode & SFPSHFT_FROM_VC) ? 0 : c;
        break;
    case OP_SFPSETEXP:
        imm = immediate ? (uint8_t)noise : 0;
        break;
    case OP_SFPSETSGN:
        imm = immediate & noise;
        break;
    case OP_SFPSHFT2:
        imm = mode == SFPSHFT2_SHIFT_BY_REGISTER ? b : 0;
        break;
    case OP_SFPSWAP:
        d = below(g, 4) ? d : below(g, SFPU_REG_BACKDOOR);
        break;
    case OP_SFPSETCC:
        d = 0;
        break;
    case OP_SFPENCC:
        imm = mode & SFPENCC_FROM_IMMEDIATE
                  ? (noise & 6 ? SFPENCC_FLAGS : 0) | (noise & 24 ? SFPENCC_PREDICATE : 0)
                  : 0;
        c = d = 0;
        break;
    case OP_SFPLUTFP32:
        c = 0;
        break;
    case OP_SFPPUSHC:
    case OP_SFPPOPC:
    case OP_SFPCOMPC:
    case OP_SFPTRANSP:
    case OP_SFPNOP:
        c = d = 0;
        break;
    default:
        break;
    }
    return with_opcode(ISA(SFPIADD, .imm12 = imm, .vc = c, .vd = d, .mod1 = mode), opcode);
}

static void enable_all_lanes(struct generator *g, bool predicated)
{
    emit(g, ISA(SFPENCC, .imm2 = SFPENCC_FLAGS | predicated,
                .mod1 = SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE));
}

static void set_lane_config(struct generator *g, uint32_t value)
{
    emit(g, ISA(SFPLOADI, .mod0 = SFPLOADI_USHORT, .imm16 = value));
    emit(g, ISA(SFPCONFIG, .vd = SFPCONFIG_LANES));
}

static void reset_counter(struct generator *g)
{
    emit(g, ISA(SETRWC, .dst = 1));
}

static void begin(struct generator *g)
{
    enable_all_lanes(g, false);
    reset_counter(g);
    for (unsigned modifier = 1; modifier < 4; modifier++) {
        uint32_t value = CFG_BITS(THREAD_MOD_DEST_INCR, 2 * below(g, 4));
        const uint32_t ways[] = {0, CFG_MASK(THREAD_MOD_DEST_CR), CFG_MASK(THREAD_MOD_DEST_CLEAR),
                                 CFG_MASK(THREAD_MOD_DEST_C_TO_CR)};
        emit(g, ISA(SETC16, .cfg_index = CFG_WORD(CFG_NTH(THREAD_MOD_DEST_INCR, modifier)),
                    .new_value = value | ways[below(g, 4)]));
    }
    for (unsigned d = SFPU_REG_PROGRAMMABLE; d < SFPU_REG_LANE_TIMES_2; d++) {
        uint32_t value = lane_value(g);
        emit(g, ISA(SFPLOADI, .mod0 = SFPLOADI_BF16, .imm16 = value >> 16));
        emit(g, ISA(SFPLOADI, .mod0 = SFPLOADI_LOWER, .imm16 = value));
        emit(g, ISA(SFPCONFIG, .vd = d));
    }
    if (!below(g, 4))
        emit(g, ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE, .mod1 = SFPU_FROM_IMMEDIATE));
    set_lane_config(g, below(g, 2) ? 0 : any(g) & (SFPU_SWAP_INDICES | SFPU_SWAP_REVERSED));
    for (unsigned d = 0; d < SFPU_WORKING_REGISTERS; d++)
        emit(g, ISA(SFPLOAD, .vd = d, .mod0 = SFPU_FORMAT_INT32, .imm10 = 2 * (DUMPED + d)));
    for (unsigned i = 0; i < NARROW_VECTORS; i++)
        emit(g, ISA(SFPSTORE, .vd = i, .mod0 = SFPU_FORMAT_HI16_ONLY,
                    .imm10 = NARROW_ADDRESS + 2 * i));
    enable_all_lanes(g, below(g, 2));
}

static void dump(struct generator *g, unsigned d, unsigned vector)
{
    emit(g, ISA(SFPSTORE, .vd = d, .mod0 = SFPU_FORMAT_INT32, .imm10 = 2 * vector));
}

/* Leaves the flags, the registers and the 16-bit values in the tile. */
static void end(struct generator *g)
{
    reset_counter(g);
    dump(g, SFPU_REG_ONE, TILE_VECTORS - 1);
    while (g->runner->sfpu.depth)
        emit(g, ISA(SFPPOPC, ));
    enable_all_lanes(g, false);
    for (unsigned d = 0; d < SFPU_WORKING_REGISTERS; d++)
        dump(g, d, DUMPED + d);
    for (unsigned i = 0; i < NARROW_VECTORS; i++) {
        emit(g, ISA(SFPLOAD, .mod0 = SFPU_FORMAT_UINT16, .imm10 = NARROW_ADDRESS + 2 * i));
        dump(g, 0, DUMPED - 1 - i);
    }
    set_lane_config(g, 0);
}

static void step_counter(struct generator *g)
{
    const unsigned amount = 2 * below(g, 4), way = below(g, 4);

    if (g->runner->rwc.dst.value >= COUNTER_LIMIT)
        reset_counter(g);
    else if (way < 2)
        emit(g, ISA(INCRWC, .dst_cr = way, .dst_inc = amount));
    else
        emit(g, ISA(SETRWC, .dst_cr = way % 2, .dst_val = amount, .dst = 1));
}

static void vector_words(struct generator *g)
{
    const struct sfpu_chip *chip = g->runner->sfpu.chip;
    const unsigned last = chip->has_extensions ? OP_SFPARECIP : OP_SFPLUTFP32;

    for (int i = 0; i < RANDOM_WORDS; i++) {
        unsigned opcode = OP_SFPLOAD + below(g, last - OP_SFPLOAD + 1), mode;
        if (opcode == OP_SFPLOADMACRO || opcode == OP_SFPCONFIG) {
            step_counter(g);
            continue;
        }
        do
            mode = below(g, 16);
        while (!(sfpu_confirmed_modes(chip, opcode) & SFPU_BIT(mode)));
        if (!try_word(g, random_word(g, opcode, mode)))
            emit(g, ISA(SFPNOP, ));
    }
}

/* Words that do not commute, so that registers 0 and 1 tell in which order they came. */
static uint32_t mixing_word(struct generator *g)
{
    const unsigned d = below(g, 2), kind = below(g, 3);

    if (kind == 0)
        return ISA(SFPIADD, .imm12 = any(g), .vc = d, .vd = d,
                   .mod1 = SFPIADD_IMMEDIATE | SFPIADD_KEEP_FLAGS);
    return kind == 1 ? ISA(SFPXOR, .vc = !d, .vd = d)
                     : ISA(SFPIADD, .vc = !d, .vd = d, .mod1 = SFPIADD_KEEP_FLAGS);
}

static uint32_t random_replay(struct generator *g, unsigned longest)
{
    const unsigned count = 1 + below(g, longest);
    return ISA(REPLAY, .index = below(g, REPLAY_WORDS - count + 1), .count = count);
}

static void expander_words(struct generator *g)
{
    uint32_t *config = g->stream->mop_config;
    const bool nested = below(g, 2);

    for (int i = MOP1_START; i < MOP_CFG_WORDS; i++) {
        unsigned kind = below(g, 4);
        config[i] = kind == 0   ? ISA(NOP, )
                    : kind == 1 ? random_replay(g, MOP_REPLAY)
                                : mixing_word(g);
    }
    config[MOP1_OUTER_COUNT] = 1 + below(g, 3);
    config[MOP1_INNER_COUNT] = nested + below(g, 4);
    memcpy(g->runner->mop.config, config, sizeof g->runner->mop.config);

    emit(g, ISA(REPLAY, .count = REPLAY_WORDS, .exec = below(g, 2), .load = 1));
    for (int i = 0; i < REPLAY_WORDS; i++)
        emit(g, mixing_word(g));
    emit(g, random_replay(g, REPLAY_WORDS));
    emit(g, ISA(MOP_CFG, .mask_hi = any(g)));
    const unsigned count1 = below(g, 32), mask = any(g);
    emit(g, nested ? ISA(MOP, .nested = 1) : ISA(MOP, .count1 = count1, .mask_lo = mask));
}

void stream_generate(struct runner *runner, uint64_t number, struct word_stream *stream,
                     uint32_t tile[RUNNER_TILE_VALUES])
{
    struct generator g = {runner, stream, grid_hash(number)};

    *stream = (struct word_stream){0};
    for (unsigned i = 0; i < RUNNER_TILE_VALUES; i++) {
        tile[i] = lane_value(&g);
        dst_write32(runner->dst, i / DST_COLUMNS, i % DST_COLUMNS, dst_encode_fp32(tile[i]));
    }
    begin(&g);
    if (number % EXPANDER_EVERY)
        vector_words(&g);
    else
        expander_words(&g);
    end(&g);
}
