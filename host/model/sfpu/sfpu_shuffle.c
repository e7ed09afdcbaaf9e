/* The instructions that move values between registers and across lanes. */
#include <string.h>

#include "host/model/sfpu/sfpu_units.h"

enum { GRID_ROWS = SFPU_LANES / SFPU_LANE_COLUMNS };

/* A shift should bring in zeros, but with the bug it brings in what the latest rotation wrapped. */
void sfpu_move_sideways(struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t *result)
{
    const uint32_t *source = sfpu->reg[insn->c].lane;

    for (size_t row = 0; row < sfpu_lanes(sfpu); row += SFPU_LANE_COLUMNS) {
        uint32_t *wrapped = &sfpu->rotated_out[row / SFPU_LANE_COLUMNS];
        if (insn->mode != SFPSHFT2_SHIFT_LANES)
            *wrapped = source[row + SFPU_LANE_COLUMNS - 1];
        memmove(result + row + 1, source + row, (SFPU_LANE_COLUMNS - 1) * sizeof *result);
        result[row] =
            insn->mode == SFPSHFT2_SHIFT_LANES && !sfpu->chip->has_lane_bugs ? 0 : *wrapped;
    }
}

void sfpu_move_down(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    enum { LAST = 3 };
    struct lane_vector incoming = {0};

    if (insn->mode == SFPSHFT2_MOVE_DOWN_AND_ROTATE)
        sfpu_move_sideways(sfpu, insn, incoming.lane);
    for (size_t i = 0; i < sfpu_lanes(sfpu) && insn->mode == SFPSHFT2_MOVE_DOWN_AND_CHAIN; i++)
        if (i % SFPU_LANES + SFPU_LANE_COLUMNS < SFPU_LANES)
            incoming.lane[i] = sfpu->reg[0].lane[i + SFPU_LANE_COLUMNS];
    for (unsigned reg = 0; reg <= LAST; reg++) {
        const uint32_t *from = reg == LAST ? incoming.lane : sfpu->reg[reg + 1].lane;
        uint32_t *to = sfpu->reg[reg].lane;
        for (size_t i = 0; i < sfpu_lanes(sfpu); i++)
            to[i] = lane_select(sfpu_enabled(sfpu, i), from[i], to[i]);
        sfpu->reg[reg].range.known = false;
    }
}

/*
 * Where `where` says, VD gets VC's value and VC gets VB's. Only a macro makes VB differ from VD,
 * and if it makes VC the same as VD, the second of those writes is the one that stays.
 */
LANEWISE void exchange(struct sfpu *sfpu, unsigned b, unsigned c, unsigned d, unsigned writable,
                       const uint32_t *where)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t write_c = lane_mask(c < writable), write_d = lane_mask(d < writable);
    const uint32_t *vb = sfpu->reg[b].lane;
    uint32_t *vc = sfpu->reg[c].lane, *vd = sfpu->reg[d].lane;

    sfpu->reg[c].range.known = sfpu->reg[d].range.known = false;
    FOR_LANES (i, count) {
        const uint32_t old_b = vb[i], old_c = vc[i];
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all of `where` is set.
        vd[i] = lane_select(where[i] & write_d, old_c, vd[i]);
        vc[i] = lane_select(where[i] & write_c, old_b, old_c);
    }
}

VECTORIZED void sfpu_swap(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    /* For each mode, a bit for each lane in which VD is to get the larger value. */
    static const uint32_t WANTS_MAX[] = {0,          0,          0xffff0000, 0xff00ff00,
                                         0x00ffff00, 0xffffff00, 0xffff00ff, 0xff00ffff,
                                         0x00ffffff, 0xffffffff};
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t *c = sfpu->reg[insn->c].lane, *d = sfpu->reg[insn->b].lane;
    const uint32_t always = lane_mask(insn->mode == SFPSWAP_EXCHANGE);
    const uint32_t wants_max =
        WANTS_MAX[insn->mode] ^ lane_mask(sfpu_lane_config(sfpu) & SFPU_SWAP_REVERSED);
    struct lane_vector where;

    for (size_t first = 0; first < count; first += SFPU_LANES) {
#pragma GCC unroll 1
        for (uint32_t lane = 0; lane < SFPU_LANES; lane++) {
            size_t i = first + lane;
            uint32_t unordered =
                lane_mask(sfpu_rank(c[i]) < sfpu_rank(d[i])) ^ -(wants_max >> lane & 1);
            where.lane[i] = (unordered | always) & sfpu_enabled(sfpu, i);
        }
    }
    if (!(sfpu_lane_config(sfpu) & SFPU_SWAP_INDICES)) {
        exchange(sfpu, insn->b, insn->c, insn->d, SFPU_WORKING_REGISTERS, where.lane);
        return;
    }
    const unsigned c_index = SFPU_SWAP_INDEX_OFFSET + insn->c % SFPU_SWAP_INDEX_OFFSET;
    const unsigned d_index = SFPU_SWAP_INDEX_OFFSET + insn->d % SFPU_SWAP_INDEX_OFFSET;
    exchange(sfpu, insn->b, insn->c, insn->d, SFPU_SWAP_INDEX_OFFSET, where.lane);
    exchange(sfpu, d_index, c_index, d_index, SFPU_WORKING_REGISTERS, where.lane);
}

/* Row j of register i changes places with row i of register j. */
LANEWISE void transpose_group(struct sfpu *sfpu, struct lane_vector *group, size_t first_lane)
{
    for (unsigned i = 1; i < GRID_ROWS; i++)
        for (unsigned j = 0; j < i; j++) {
            size_t row_i = first_lane + i * SFPU_LANE_COLUMNS;
            size_t row_j = first_lane + j * SFPU_LANE_COLUMNS;
            uint32_t *a = group[i].lane + row_j, *b = group[j].lane + row_i;
            group[i].range.known = group[j].range.known = false;
            FOR_LANES (column, SFPU_LANE_COLUMNS) {
                uint32_t change = a[column] ^ b[column];
                a[column] ^= change & sfpu_enabled(sfpu, row_j + column);
                b[column] ^= change & sfpu_enabled(sfpu, row_i + column);
            }
        }
}

VECTORIZED void sfpu_transpose(struct sfpu *sfpu)
{
    for (size_t first_lane = 0; first_lane < sfpu_lanes(sfpu); first_lane += SFPU_LANES)
        for (unsigned group = 0; group < SFPU_WORKING_REGISTERS; group += GRID_ROWS)
            transpose_group(sfpu, sfpu->reg + group, first_lane);
}
