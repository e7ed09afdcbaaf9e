#include "host/ops/pool/routes.h"

/* What a core has of each NoC: the links that leave it, its two ports and its mover. */
enum { ACROSS, DOWN, SENDING, RECEIVING, ISSUING, PARTS };

/* The loads hardly fall any further after so many rounds. */
enum { ROUNDS = 3 };

/* Other nodes between the cores lengthen a way, but add no load of ours. */
struct grid {
    int columns, rows;
};

static struct grid grid_of(const cradle_chip *chip)
{
    return (struct grid){(int)chip->core_columns, (int)(chip->cores / chip->core_columns)};
}

/* The links of NoC 0 from one core to another. NoC 1 takes the same way back. */
static int hops(struct grid grid, int from, int to)
{
    int across = to % grid.columns - from % grid.columns;
    int down = to / grid.columns - from / grid.columns;
    return across + (across < 0) * grid.columns + down + (down < 0) * grid.rows;
}

int routes_nearer_mover(const cradle_chip *chip, uint32_t from, uint32_t to)
{
    struct grid grid = grid_of(chip);
    return hops(grid, (int)to, (int)from) < hops(grid, (int)from, (int)to);
}

/* ---- Placing the shares */

static void add_distances(const struct routes *routes, const struct pool_problem *problem,
                          uint32_t share, float *by_core)
{
    struct grid grid = grid_of(problem->chip);
    float by_bank[CRADLE_MAX_CORES] = {0};
    for (const struct flows *flows = routes->kinds; flows < routes->kinds + PAGE_KINDS; flows++)
        for (size_t i = flows->first[share]; i < flows->first[share + 1]; i++)
            by_bank[flows->all[i].bank] += flows->all[i].cycles;
    for (int bank = 0; bank < problem->chip->cores; bank++)
        for (int core = 0; by_bank[bank] > 0 && core < (int)problem->most_cores; core++)
            by_core[core] +=
                by_bank[bank] * (float)pool_min(hops(grid, bank, core), hops(grid, core, bank));
}

/* Two cores swap their shares, or their lack of one, as long as that shortens the ways. */
void routes_place(struct routes *routes, const struct pool_plan *plan)
{
    float distances[CRADLE_MAX_CORES][CRADLE_MAX_CORES] = {0};
    int *cores = routes->cores;
    for (uint32_t share = 0; share < plan->cores; share++)
        add_distances(routes, plan->problem, share, distances[share]);
    for (uint32_t share = 0; share < plan->problem->most_cores; share++)
        cores[share] = (int)share;
    for (bool swapped = true; swapped;) {
        swapped = false;
        for (uint32_t a = 0; a < plan->cores; a++) {
            for (uint32_t b = a + 1; b < plan->problem->most_cores; b++) {
                int first = cores[a], second = cores[b];
                double a0 = distances[a][first], a1 = distances[a][second];
                double b0 = distances[b][second], b1 = distances[b][first];
                if (a1 * a1 + b1 * b1 >= a0 * a0 + b0 * b0)
                    continue;
                cores[a] = second;
                cores[b] = first;
                swapped = true;
            }
        }
    }
}

/* ---- Choosing the movers */

struct loads {
    struct grid grid;
    float cycles[PHASES][MOVERS][CRADLE_MAX_CORES][PARTS];
};

/* The loads that a flow adds to: first its mover's, and then those of its ports and links. */
struct way {
    int count;
    float *loads[3 + CRADLE_MAX_CORES];
};

static void find_way(struct loads *loads, const struct flow *flow, int core, bool reading,
                     int mover, struct way *way)
{
    float(*parts)[PARTS] = loads->cycles[flow->phase][mover];
    int from = reading ? flow->bank : core, to = reading ? core : flow->bank;
    int columns = loads->grid.columns, cores = columns * loads->grid.rows;
    way->count = 0;
    way->loads[way->count++] = &parts[core][ISSUING];
    way->loads[way->count++] = &parts[from][SENDING];
    way->loads[way->count++] = &parts[to][RECEIVING];
    int at = mover ? to : from, end = mover ? from : to;
    for (int x = at % columns, line = at - x, last = end % columns; x != last; at = line + x) {
        way->loads[way->count++] = &parts[at][ACROSS];
        x = x + 1 == columns ? 0 : x + 1;
    }
    for (; at != end; at += at + columns < cores ? columns : columns - cores)
        way->loads[way->count++] = &parts[at][DOWN];
}

static void add_load(const struct way *way, const struct flow *flow, float times)
{
    for (int i = 0; i < way->count; i++)
        *way->loads[i] += times * (i ? flow->cycles : flow->issue);
}

/* What a flow would add to the sum of the loads' fourth powers, in which the highest count most. */
static double strain(const struct way *way, const struct flow *flow)
{
    double sum = 0;
    for (int i = 0; i < way->count; i++) {
        double before = *way->loads[i], after = before + (i ? flow->cycles : flow->issue);
        sum += after * after * after * after - before * before * before * before;
    }
    return sum;
}

static void route(struct loads *loads, struct flow *flow, int core, bool reading, bool again)
{
    struct way ways[MOVERS];
    for (int mover = 0; mover < MOVERS; mover++)
        find_way(loads, flow, core, reading, mover, &ways[mover]);
    if (again) {
        add_load(&ways[flow->mover], flow, -1);
        flow->mover = strain(&ways[1], flow) < strain(&ways[0], flow);
    } else {
        flow->mover = ways[1].count < ways[0].count;
    }
    add_load(&ways[flow->mover], flow, 1);
}

void routes_balance(struct routes *routes, const struct pool_plan *plan, double cycles[PHASES])
{
    struct loads loads = {grid_of(plan->problem->chip), {{{{0}}}}};
    for (int round = 0; round <= ROUNDS; round++)
        for (int kind = 0; kind < PAGE_KINDS; kind++)
            for (struct flow *flow = routes->kinds[kind].all,
                             *end = flow + routes->kinds[kind].count;
                 flow != end; flow++)
                route(&loads, flow, routes->cores[flow->share], kind == PAGE_IN, round);
    for (int phase = 0; phase < PHASES; phase++) {
        cycles[phase] = 0;
        for (int mover = 0; mover < MOVERS; mover++)
            for (int core = 0; core < plan->problem->chip->cores; core++)
                for (int part = 0; part < PARTS; part++)
                    cycles[phase] =
                        pool_larger(cycles[phase], loads.cycles[phase][mover][core][part]);
    }
}
