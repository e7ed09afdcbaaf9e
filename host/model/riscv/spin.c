#include "host/model/riscv/spin.h"

#include <string.h>

/* A loop's state settles within this many rounds, unless the loop counts them. */
enum { SETTLING_ROUNDS = 3 };

void spin_note(struct spin *spin, uint32_t pc, uint32_t address, uint32_t value, uint64_t time)
{
    struct polled_word *word = spin_find(spin, address, time);
    spin->latest = time;
    spin->latest_pc = pc;
    if (word && word->value == value) {
        word->in_loop = true;
        spin->repeats++;
        return;
    }
    if (!word) {
        spin->count %= SPIN_WORDS;
        word = &spin->words[spin->count++];
    }
    *word = (struct polled_word){address, value, true};
    spin_restart(spin, time);
}

static void keep_words_in_loop(struct spin *spin)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < spin->count; i++)
        if (spin->words[i].in_loop)
            spin->words[kept++] = spin->words[i];
    spin->count = kept;
}

bool spin_confirm(struct spin *spin, const uint32_t *registers, const uint8_t *ram, unsigned start,
                  unsigned end)
{
    if (!spin->has_snapshot || ++spin->age > 2 * SPIN_WORDS) {
        spin->has_snapshot = true;
        spin->has_ram = false;
        spin->pc = spin->latest_pc;
    } else if (spin->pc != spin->latest_pc) {
        return false;
    } else {
        bool same = memcmp(spin->registers, registers, sizeof spin->registers) == 0;
        if (spin->wrote_ram &&
            (!spin->has_ram || memcmp(spin->ram + start, ram + start, end - start) != 0)) {
            memcpy(spin->ram + start, ram + start, end - start);
            spin->has_ram = true;
            same = false;
        }
        if (same) {
            keep_words_in_loop(spin);
            return true;
        }
        if (++spin->misses > SETTLING_ROUNDS)
            spin->since = spin->latest;
    }
    memcpy(spin->registers, registers, sizeof spin->registers);
    for (unsigned i = 0; i < spin->count; i++)
        spin->words[i].in_loop = false;
    spin->wrote_ram = false;
    spin->age = 0;
    return false;
}
