#include <limits.h>
#include <string.h>

#include "host/sfpasm/schedule/anneal.h"
#include "host/sfpasm/schedule/schedule.h"

enum {
    WORD_COST = 256, /* against the strain, which only leads the search across plateaus */
    HOPELESS_WORDS = 6 * TILE_VECTORS, /* a start this far behind the best pass is not searched */
};

static struct placement placement;

static bool fits(const struct row *row, int rows)
{
    int steps = 0;

    for (int i = 0; i < row->count; i++)
        steps += rows * row->program->units[row->items[i].unit].count;
    return steps <= MAX_STEPS;
}

/* Each row runs `lag` units behind the one before. */
static void lay_out(struct pass *pass, const struct row *row, int rows, int lag)
{
    pass->rows = rows;
    pass->strips = row->strips;
    pass->is_whole = row_is_whole(row);
    pass->count = 0;
    for (int time = 0; time < row->count + lag * (rows - 1); time++)
        for (int r = 0; r < rows; r++)
            if (time >= lag * r && time - lag * r < row->count)
                pass->items[pass->count++] = (struct item){row->items[time - lag * r].unit, r};
}

static int words_laid_out(struct pass *pass, const struct row *row, int rows, int lag)
{
    if (!fits(row, rows))
        return MAX_STEPS * FAULT_WORDS;
    lay_out(pass, row, rows, lag);
    place(&placement, row->program, pass);
    return placement.words;
}

int interleave_estimate(const struct row *row)
{
    static struct pass pass;
    int words = words_laid_out(&pass, row, 2, 0);

    if (!fits(row, 2) || placement.faults || placement.waste) {
        int rows = placement.faults || placement.peak > SFPU_WORKING_REGISTERS / 2 ? 1 : MAX_ROWS;
        int other = words_laid_out(&pass, row, rows, 0);
        words = other < words ? other : words;
    }
    return words;
}

static int cost(const void *context, const struct pass *pass)
{
    place(&placement, ((const struct row *)context)->program, pass);
    /* Without waste, there is nothing to gain. */
    if (!placement.waste && !placement.faults)
        return 0;
    return placement.words * WORD_COST + placement.strain / pass->rows;
}

static bool must_precede(const void *context, struct item first, struct item second)
{
    const struct row *row = context;
    const struct program *program = row->program;
    int replaced = row->replaces[second.unit];

    return first.row == second.row &&
           (program->feeds[first.unit][second.unit] ||
            (replaced != NONE && program->feeds[program->values[replaced].unit][first.unit]));
}

static int improve(struct pass *pass, const struct row *row, int effort)
{
    int constants[MAX_NODES], constant_count = 0;

    place(&placement, row->program, pass);
    for (const struct need *n = placement.needs; n < placement.needs + placement.need_count; n++) {
        const struct value *value = &row->program->values[instance_value(n->instance)];
        if (n->previous == NONE && value->kind == VALUE_CONSTANT && value->fixed_register == NONE)
            constants[constant_count++] = instance_value(n->instance);
    }
    anneal(&(struct annealing){.order = pass,
                               .constants = constants,
                               .constant_count =
                                   constant_count > PROGRAMMABLE_REGISTERS ? constant_count : 0,
                               .moves = effort * pass->count,
                               .heat = WORD_COST * TILE_VECTORS / pass->rows / 3,
                               .cost = cost,
                               .must_precede = must_precede,
                               .context = row});
    place(&placement, row->program, pass);
    return placement.words;
}

static int best_start(struct pass *pass, const struct row *row, int rows)
{
    const int lags[] = {0, 1, 2, 3, row->count / 2, row->count};
    int best_lag = 0, least = INT_MAX;

    memset(pass->favour, 0, sizeof pass->favour);
    for (size_t i = 0; i < sizeof lags / sizeof *lags; i++) {
        int words = words_laid_out(pass, row, rows, lags[i]);
        if (words < least) {
            least = words;
            best_lag = lags[i];
        }
    }
    return words_laid_out(pass, row, rows, best_lag);
}

int interleave(struct pass *pass, const struct row *row, int effort)
{
    static const int ROWS[] = {2, MAX_ROWS, 1};
    int least = INT_MAX - HOPELESS_WORDS;
    struct pass trial;

    for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
        if (!fits(row, ROWS[i]) ||
            best_start(&trial, row, ROWS[i]) > least + HOPELESS_WORDS / ROWS[i])
            continue;
        int words = improve(&trial, row, effort);
        if (words < least) {
            least = words;
            *pass = trial;
        }
        if (!placement.waste && !placement.faults)
            break;
    }
    return least;
}
