/* What encode.c shares with pipeline.c, which encodes the passes that are loops. */
#ifndef CRADLE_SFPASM_ENCODER_H
#define CRADLE_SFPASM_ENCODER_H

#include "host/sfpasm/emit/encode.h"

struct encoder {
    const struct encoding *in;
    const struct node *nodes;
    struct placement placement;
    /* The constant in each programmable register during each pass, or NONE. */
    int programmed[MAX_PASSES][PROGRAMMABLE_REGISTERS];
    /* What each pass needs in the templates and sequences, or 0; and the sequence of its macro 0.
     */
    struct macro_setting settings[MAX_PASSES][MACRO_SETTINGS];
    int first_sequence[MAX_PASSES];
    uint32_t macro_options; /* as they are now */
    int strip, pass;
};

void load_bits(struct routine *routine, int reg, uint32_t bits);
void load_constant(struct routine *routine, int reg, const struct node *constant);

/* The fixed or programmable register of a constant in this pass, or NONE. */
int constant_register(const struct encoder *encoder, int value);

uint32_t load_word(const struct encoder *encoder, int reg, int value, int row);
uint32_t store_word(const struct encoder *encoder, int reg, const struct insn *store, int row);

/* A word that is no access to Dst, with these registers in its fields. */
uint32_t with_registers(uint32_t word, const int *reg);

/* The body's last access to Dst steps to the next rows. Returns its place. */
int add_row_step(struct routine *body, int rows);

/* Fills in `settings` and `first_sequence`, and leaves to the setup those that never change. */
void choose_macro_settings(struct encoder *encoder, struct setup *setup);

/* Sets those that are not 0. It needs register 0. */
void write_macro_settings(struct routine *routine, const struct macro_setting *settings);

/* All of the pass but its programmable constants. */
void encode_loop(struct encoder *encoder, struct routine *routine, const struct setup *setup);

/* Stops the macros counting instructions, which has been seen to hang a chip that was left so. */
void end_macros(struct encoder *encoder, struct routine *routine);

#endif
