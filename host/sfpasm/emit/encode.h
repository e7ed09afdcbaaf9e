/* From a schedule to words. */
#ifndef CRADLE_SFPASM_ENCODE_H
#define CRADLE_SFPASM_ENCODE_H

#include "host/model/sfpu/runner.h"
#include "host/sfpasm/emit/routine.h"
#include "host/sfpasm/schedule/schedule.h"

enum { TILE_ADDRESSES = TILE_VECTORS * SFPU_ADDRESS_STEP };

/* How operands and result lie in Dst. */
struct dst_modes {
    enum sfpu_format load, store;
};

/* A template or a sequence of SFPLOADMACRO, by SFPCONFIG's number for it. */
enum { MACRO_SETTINGS = SFPCONFIG_MACRO_OPTIONS };
struct macro_setting {
    uint32_t bits; /* 0 for none */
    bool is_word;  /* pushing it sets it */
};

/* What a kernel's init has to provide. */
struct setup {
    unsigned row_steps; /* a bit for each number of rows by which a pass steps */
    bool holds[PROGRAMMABLE_REGISTERS];
    uint32_t constants[PROGRAMMABLE_REGISTERS];
    struct macro_setting settings[MACRO_SETTINGS];
};

/* The address modifier that steps by this many rows. */
static inline unsigned row_modifier(int rows)
{
    return 1 + __builtin_ctz(rows);
}

/*
 * The kernel's usual routine leaves to the setup the programmable constants that it never replaces.
 * Any other is encoded later, loads all of its own, and ends by restoring those.
 */
struct encoding {
    const struct program *program;
    const struct schedule *schedule;
    struct dst_modes modes;
    int first_scratch; /* the tiles of scratch before this one hold operands */
    bool usual;
    bool drop_in; /* it keeps the conventions of tt-metal, not those of llk/, and is not `usual` */
    float guard_limit;
};

static inline bool accesses_dst(const struct line *line)
{
    return line->kind == LINE_WORD &&
           (ISA_IS(SFPLOAD, line->word) || ISA_IS(SFPSTORE, line->word) ||
            ISA_IS(SFPLOADMACRO, line->word));
}

/* The exponent field that a guard's sums have in a tile of small values. */
unsigned guard_exponent(float limit);

void encode_routine(struct routine *routine, struct setup *setup, const struct encoding *encoding);
void encode_setup(struct routine *routine, const struct setup *setup);
void encode_drop_in_setup(struct routine *routine);

#endif
