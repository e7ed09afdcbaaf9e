/* A timed loop's registers: each web in each row of the body is an arc on the body's circle. */
#include "host/sfpasm/macro/loop.h"

enum { MOST_STEPS = 400 };

/* A bit for each phase of the body. */
typedef unsigned __int128 phases;

struct colouring {
    int count, registers, steps_left;
    struct arc {
        phases busy;
        int web, row; /* a fixed web is one arc, with NONE as its row */
        int reg;
    } arcs[MAX_VERSIONS * MAX_ROWS];
    phases busy[SFPU_WORKING_REGISTERS];
};

static phases turned(phases bits, int by, int period)
{
    return (bits << by | bits >> 1 >> (period - 1 - by)) & ~(phases)0 >> (128 - period);
}

static int count_phases(phases bits)
{
    return __builtin_popcountll((uint64_t)bits) + __builtin_popcountll((uint64_t)(bits >> 64));
}

/* In the first row, or 0 if the web overlaps itself. */
static phases web_phases(const struct loop *loop, int web, int period)
{
    phases busy = 0;

    for (int v = web; v != NONE; v = loop->versions[v].next) {
        const struct version *version = &loop->versions[v];
        const struct task *writer = &loop->tasks[version->task];
        int from = write_phase(writer, writer->time), to = 2 * (writer->time + writer->latency);
        for (uint64_t readers = version->readers; readers; readers &= readers - 1) {
            const int reader = __builtin_ctzll(readers);
            const int phase = read_phase(loop, version, reader, loop->tasks[reader].time);
            to = phase > to ? phase : to;
        }
        if (to - from > period)
            return 0;
        const phases life = turned(~(phases)0 >> (128 - (to - from)), from % period, period);
        if (busy & life)
            return 0;
        busy |= life;
    }
    return busy;
}

/* The longest first. */
static void add_arc(struct colouring *colouring, struct arc arc)
{
    int at = colouring->count++;

    for (; at && count_phases(colouring->arcs[at - 1].busy) < count_phases(arc.busy); at--)
        colouring->arcs[at] = colouring->arcs[at - 1];
    colouring->arcs[at] = arc;
}

/* The arc with the fewest registers left to it goes next. */
static bool colour_from(struct colouring *colouring, int done)
{
    struct arc *arcs = colouring->arcs;
    int fewest = colouring->registers + 1, best = done;

    if (done == colouring->count)
        return true;
    for (int i = done; i < colouring->count && fewest > 1; i++) {
        int free = 0;
        for (int reg = 0; reg < colouring->registers; reg++)
            free += !(colouring->busy[reg] & arcs[i].busy);
        best = free < fewest ? i : best;
        fewest = free < fewest ? free : fewest;
    }
    const struct arc arc = arcs[best];
    arcs[best] = arcs[done];
    arcs[done] = arc;
    for (int reg = 0; reg < colouring->registers && colouring->steps_left > 0; reg++) {
        if (colouring->busy[reg] & arc.busy)
            continue;
        colouring->steps_left--;
        colouring->busy[reg] ^= arc.busy;
        arcs[done].reg = reg;
        if (colour_from(colouring, done + 1))
            return true;
        /* One unused register is as good as another. */
        if (!(colouring->busy[reg] ^= arc.busy))
            break;
    }
    return false;
}

bool loop_assign_registers(struct loop *loop)
{
    static struct colouring colouring;
    const int period = 2 * loop->rows * loop->interval;

    colouring.count = 0;
    colouring.registers = loop->registers;
    colouring.steps_left = MOST_STEPS;
    for (int reg = 0; reg < loop->registers; reg++)
        colouring.busy[reg] = 0;
    for (int web = 0; web < loop->version_count; web++) {
        if (loop->versions[web].web != web)
            continue;
        phases first = web_phases(loop, web, period), all = 0;
        for (int row = 0; row < loop->rows; row++) {
            const phases busy = turned(first, 2 * row * loop->interval, period);
            if (!busy || all & busy)
                return false;
            if (loop->versions[web].is_fixed)
                all |= busy;
            else
                add_arc(&colouring, (struct arc){busy, web, row, NONE});
        }
        if (all)
            add_arc(&colouring, (struct arc){all, web, NONE, NONE});
    }
    if (!colour_from(&colouring, 0))
        return false;
    for (const struct arc *arc = colouring.arcs; arc < colouring.arcs + colouring.count; arc++)
        for (int row = 0; row < loop->rows; row++)
            if (arc->row == NONE || arc->row == row)
                loop->versions[arc->web].reg[row] = (int8_t)arc->reg;
    return true;
}
