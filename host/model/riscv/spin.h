/*
 * Tells that a RISC is only polling: it comes back to the same load in the same state, having read
 * the same values and changed nothing. Its clock then goes to the event that ends the wait, so that
 * neither the number of polls nor the order in which the RISCs ran shows in the time.
 */
#ifndef CRADLE_MODEL_SPIN_H
#define CRADLE_MODEL_SPIN_H

#include <stddef.h>

#include "firmware/hw/chip.h"
#include "host/model/cycles.h"
#include "host/model/riscv/rv32.h"

enum { SPIN_WORDS = 8, SPIN_MAX_PERIOD = 64 };

struct spin {
    /* The shared words read since the RISC last changed anything but its own state. */
    unsigned count;
    struct polled_word {
        uint32_t address, value;
        bool in_loop; /* read since the snapshot below */
    } words[SPIN_WORDS];
    uint64_t since;  /* when it last learned something new */
    uint64_t latest; /* the last of these loads */
    uint32_t latest_pc;
    unsigned repeats; /* loads since `since` */

    /* A snapshot of the RISC's state at one of the loads. */
    bool has_snapshot, wrote_ram, has_ram;
    unsigned age, misses;
    uint32_t pc, registers[RV32_REGISTERS];
    uint8_t ram[LOCAL_RAM_SIZE_MAX];
};

static inline void spin_break(struct spin *spin)
{
    spin->count = spin->repeats = 0;
}

/* Starts the evidence afresh at `time`, but keeps the words. */
static inline void spin_restart(struct spin *spin, uint64_t time)
{
    spin->since = spin->latest = time;
    spin->repeats = spin->misses = 0;
    spin->has_snapshot = false;
}

/* The word that a load from `address` at `time` repeats, or NULL. */
static inline struct polled_word *spin_find(struct spin *spin, uint32_t address, uint64_t time)
{
    if (time - spin->latest > SPIN_MAX_PERIOD)
        spin_break(spin);
    for (unsigned i = 0; i < spin->count; i++)
        if (spin->words[i].address == address)
            return &spin->words[i];
    return NULL;
}

void spin_note(struct spin *spin, uint32_t pc, uint32_t address, uint32_t value, uint64_t time);

/*
 * After spin_note, given the state that the load leaves: is the RISC certainly polling? If so, only
 * the words that its loop reads stay in `words`: a change of any other could not end the loop.
 * `ram` has only ever been written from `start` to `end`.
 */
bool spin_confirm(struct spin *spin, const uint32_t *registers, const uint8_t *ram, unsigned start,
                  unsigned end);

#endif
