#include "host/sfpasm/routine.h"

#include <stdlib.h>

#include "firmware/hw/isa.h"
#include "host/model/expander.h"
#include "host/sfpasm/fail.h"

void routine_add(struct routine *routine, struct line line)
{
    if (routine->count == routine->capacity) {
        routine->capacity = 2 * routine->capacity + REPLAY_WORDS;
        routine->lines = reallocarray(routine->lines, routine->capacity, sizeof line);
        if (!routine->lines)
            fail(op_site(), "out of memory");
    }
    routine->lines[routine->count++] = line;
}

void routine_add_word(struct routine *routine, uint32_t word)
{
    routine_add(routine, (struct line){.word = word});
}

void routine_clear(struct routine *routine)
{
    free(routine->lines);
    *routine = (struct routine){0};
}

/*
 * While the replayed start of a long body runs, the RISC has time for its branch and gets ahead
 * with the rest. The replays of a short body need no loop: they are no more words than a body.
 */
void routine_add_loop(struct routine *routine, const struct routine *body, int times)
{
    int recorded = body->count < REPLAY_WORDS ? body->count : REPLAY_WORDS;
    struct line replay = {.word = ISA(REPLAY, .count = recorded), .site = body->lines[0].site};

    routine_add_word(routine, ISA(REPLAY, .count = recorded, .exec = 1, .load = 1));
    for (int i = 0; i < recorded; i++)
        routine_add(routine, body->lines[i]);
    if (recorded == body->count) {
        for (int time = 1; time < times; time++)
            routine_add(routine, replay);
        return;
    }
    routine_add(routine, (struct line){.kind = LINE_REPEAT, .word = times});
    for (int i = recorded; i < body->count; i++)
        routine_add(routine, body->lines[i]);
    routine_add(routine, (struct line){.kind = LINE_LEAVE});
    routine_add(routine, replay);
    routine_add(routine, (struct line){.kind = LINE_END});
}

struct routine routine_unroll(const struct routine *routine, const uint32_t *columns)
{
    struct routine words = {0};
    int loop = 0, times_left = 0;

    for (int i = 0; i < routine->count; i++) {
        struct line line = routine->lines[i];
        switch (line.kind) {
        case LINE_REPEAT:
            loop = i;
            times_left = (int)line.word;
            break;
        case LINE_LEAVE:
            times_left--;
            while (!times_left && routine->lines[i].kind != LINE_END)
                i++;
            break;
        case LINE_END:
            i = loop;
            break;
        case LINE_VARYING:
            line.word += (uint16_t)(columns[line.column] >> line.shift);
            line.kind = LINE_WORD;
            /* fall through */
        case LINE_WORD:
            routine_add(&words, line);
        }
    }
    return words;
}
