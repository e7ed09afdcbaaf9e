/*
 * Chooses among the planner's best plans. Its estimates only guess how the cores' moves get in one
 * another's way, which decides most of a small layer's time. So these plans' moves are written out
 * and routed.
 */
#include "host/ops/pool/choose.h"

#include <math.h>
#include <stdlib.h>

#include "host/ops/pool/script.h"

/* No more plans are tried once so many moves have been. */
enum { MOST_FLOWS = 30000 };

enum { NO_CORE = CRADLE_MAX_CORES };

void pool_free_routes(struct routes *routes)
{
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        free(routes->kinds[kind].all);
    *routes = (struct routes){0};
}

/* The list has one page at most. */
static cradle_status add_flows(struct flows *flows, const struct list *list, struct flow flow,
                               const struct pool_costs *costs)
{
    const struct pool_page *page = list_at(list, 0, sizeof *page);
    if (!page || !page->moves)
        return CRADLE_OK;
    if (!flows->all || flows->count + page->moves > flows->room) {
        flows->room = 2 * (flows->count + page->moves);
        struct flow *more = realloc(flows->all, flows->room * sizeof *more);
        if (!more)
            return fail_out_of_memory();
        flows->all = more;
    }
    const struct pool_move *move;
    for (size_t at = sizeof *page; (move = list_at(list, at, sizeof *move)); at += sizeof *move) {
        flow.bank = move->bank;
        flow.cycles = (float)(move->count * (1 + move->bytes / costs->link_rate));
        flow.issue = (float)(costs->move + move->count * costs->transfer);
        flows->all[flows->count++] = flow;
    }
    return CRADLE_OK;
}

/* Writes a share's script a strip at a time, to `scratch`. */
static cradle_status add_share(struct routes *routes, const struct pool_plan *plan, uint32_t share,
                               uint32_t core, const struct list scratch[PAGE_KINDS])
{
    enum pool_path path = plan->first_path;
    const struct pool_costs *costs = &plan->problem->costs;
    struct script script = {plan, &plan->layouts[path], path, .core = core};
    for (struct progress progress = script_start(plan, share); progress.block < progress.end;) {
        struct flow read = {.share = share,
                            .phase =
                                routes->kinds[PAGE_IN].count > routes->kinds[PAGE_IN].first[share]
                                    ? MIDDLE
                                    : FIRST_READ};
        script.lists[SCRIPT_READS] = scratch[PAGE_IN];
        script.lists[SCRIPT_WRITES] = scratch[PAGE_OUT];
        script_add_strip(&script, &progress);
        struct flow write = {.share = share,
                             .phase = progress.block < progress.end ? MIDDLE : LAST_WRITE};
        TRY(add_flows(&routes->kinds[PAGE_IN], &script.lists[SCRIPT_READS], read, costs));
        TRY(add_flows(&routes->kinds[PAGE_OUT], &script.lists[SCRIPT_WRITES], write, costs));
    }
    for (int kind = 0; kind < PAGE_KINDS; kind++)
        routes->kinds[kind].first[share + 1] = routes->kinds[kind].count;
    return CRADLE_OK;
}

/* A core need not move what it holds itself, so the moves are written again once it is known. */
static cradle_status find_routes(struct routes *routes, const struct pool_plan *plan,
                                 const struct list scratch[PAGE_KINDS])
{
    for (int placed = 0; placed < 2; placed++) {
        if (placed)
            routes_place(routes, plan);
        routes->kinds[PAGE_IN].count = routes->kinds[PAGE_OUT].count = 0;
        for (uint32_t share = 0; share < plan->cores; share++)
            TRY(add_share(routes, plan, share, placed ? routes->cores[share] : NO_CORE, scratch));
    }
    return CRADLE_OK;
}

static cradle_status try_plans(const struct pool_shortlist *list,
                               const struct list scratch[PAGE_KINDS], struct pool_plan *plan,
                               struct routes *routes, struct routes *trial)
{
    double best = INFINITY;
    size_t flows = 0;
    for (int i = 0; i < list->count && flows < MOST_FLOWS; i++) {
        double phases[PHASES];
        TRY(find_routes(trial, &list->plans[i], scratch));
        flows += trial->kinds[PAGE_IN].count + trial->kinds[PAGE_OUT].count;
        routes_balance(trial, &list->plans[i], phases);
        double cycles = pool_estimate_routed(&list->plans[i], phases);
        if (cycles >= best)
            continue;
        struct routes spare = *routes;
        *routes = *trial;
        *trial = spare;
        *plan = list->plans[i];
        best = cycles;
    }
    return CRADLE_OK;
}

cradle_status pool_choose(const struct pool_problem *problem, struct pool_plan *plan,
                          struct routes *routes)
{
    struct pool_shortlist list;
    *routes = (struct routes){0};
    TRY(pool_plan(problem, &list));
    *plan = list.plans[0];
    for (uint32_t share = 0; share < plan->cores; share++)
        routes->cores[share] = (int)share;
    if (problem->input.memory == MEMORY_DRAM)
        return CRADLE_OK;

    /* A strip whose moves would overflow these cannot be launched either. */
    size_t room = problem->l1.size;
    uint8_t *bytes = malloc(PAGE_KINDS * room);
    if (!bytes)
        return fail_out_of_memory();
    struct list scratch[PAGE_KINDS] = {{bytes, .room = room}, {bytes + room, .room = room}};
    struct routes trial = {0};
    cradle_status status = try_plans(&list, scratch, plan, routes, &trial);
    pool_free_routes(&trial);
    free(bytes);
    return status;
}
