/* Writes each core's scripts to its L1 and runs them, in several launches if they are too long. */
#include <stdlib.h>
#include <string.h>

#include "host/ops/pool/choose.h"
#include "host/ops/pool/script.h"

/* The buffers leave the first for scripts. More is used where it is free, up to the second. */
enum { LEAST_SCRIPT_ROOM = 8 << 10, MOST_SCRIPT_ROOM = 256 << 10 };

/* What goes to a core's L1, after its buffers. */
struct table {
    uint16_t weights[WEIGHTS_ROW + 1][FACE_SIDE];
    uint8_t lists[]; /* and beyond the room for these, a room for each that is being written */
};

struct job {
    cradle_device *device;
    cradle_program *program;
    struct pool_plan plan;
    struct routes routes;
    struct table *table;
    uint32_t table_address, script_room;
    /* By share. */
    struct progress progress[CRADLE_MAX_CORES][PATHS];
    const struct flow *flows[CRADLE_MAX_CORES][PAGE_KINDS];
    struct pool_args args[CRADLE_MAX_CORES];
};

static size_t size_of(const struct script *scripts)
{
    return script_size(&scripts[PATH_GMPOOL]) + script_size(&scripts[PATH_SFPSWAP]);
}

/* A block on the GMPOOL path needs its strips on the SFPSWAP path too, in case it falls back. */
static void add_strip(const struct pool_plan *plan, struct script *scripts,
                      struct progress *progress)
{
    enum pool_path first = plan->first_path;
    script_add_strip(&scripts[first], &progress[first]);
    while (pool_checks_nans(plan) && progress[PATH_SFPSWAP].block < progress[first].block)
        script_add_strip(&scripts[PATH_SFPSWAP], &progress[PATH_SFPSWAP]);
}

static bool has_work(const struct job *job, const struct progress *progress)
{
    return progress[job->plan.first_path].block < progress[job->plan.first_path].end;
}

static void start_scripts(const struct job *job, uint32_t share, struct script *scripts)
{
    uint8_t *next = job->table->lists + job->script_room;
    for (int path = 0; path < PATHS; path++) {
        scripts[path] = (struct script){&job->plan, &job->plan.layouts[path], path,
                                        .core = job->routes.cores[share]};
        for (int part = 0; part < SCRIPT_PARTS; part++, next += job->script_room)
            scripts[path].lists[part] = (struct list){.bytes = next, .room = job->script_room};
    }
}

/* Writes as many of the core's strips as there is room for. False if not even one fits. */
static bool write_scripts(struct job *job, uint32_t share, struct script *scripts)
{
    enum { END_BYTES = PATHS * (sizeof(struct pool_command) + sizeof(struct pool_sync)) };
    struct progress *progress = job->progress[share], start[PATHS];
    memcpy(start, progress, sizeof start);
    start_scripts(job, share, scripts);
    uint32_t strips = 0;
    bool fits = true;
    while (fits && has_work(job, progress)) {
        add_strip(&job->plan, scripts, progress);
        fits = size_of(scripts) + END_BYTES <= job->script_room;
        strips += fits;
    }
    /* A strip may change the commands before it, so it cannot simply be taken off again. */
    if (!fits) {
        memcpy(progress, start, sizeof start);
        start_scripts(job, share, scripts);
        for (uint32_t i = 0; i < strips; i++)
            add_strip(&job->plan, scripts, progress);
    }
    for (int path = 0; path < PATHS; path++)
        script_end(&scripts[path]);
    return fits || strips;
}

static cradle_status send_scripts(struct job *job, uint32_t share, struct script *scripts)
{
    static const uint32_t none[PAGE_KINDS];
    uint32_t size = sizeof *job->table;
    uint8_t *table = (uint8_t *)job->table;
    for (int path = 0; path < PATHS; path++) {
        struct pool_script *addresses = &job->args[share].scripts[path];
        const struct list *commands = &scripts[path].lists[SCRIPT_COMMANDS];
        bool routed =
            path == (int)job->plan.first_path && job->plan.problem->input.memory == MEMORY_L1;
        script_assign(&scripts[path], routed ? job->flows[share] : NULL);
        addresses->commands = job->table_address + size;
        memcpy(table + size, commands->bytes, commands->size);
        size += commands->size;
        for (int mover = 0; mover < MOVERS; mover++) {
            addresses->moves[mover] = job->table_address + size;
            size += script_deal(&scripts[path], mover, path ? scripts[path - 1].pages : none,
                                table + size);
        }
    }
    return cradle_l1_write(job->device, job->routes.cores[share],
                           (cradle_range){job->table_address, size}, job->table);
}

static void share_out_blocks(struct job *job)
{
    const struct pool_plan *plan = &job->plan;
    for (uint32_t share = 0; share < plan->cores; share++) {
        for (int path = 0; path < PATHS; path++)
            job->progress[share][path] = script_start(plan, share);
        for (int kind = 0; kind < PAGE_KINDS; kind++) {
            const struct flows *flows = &job->routes.kinds[kind];
            job->flows[share][kind] = flows->all ? flows->all + flows->first[share] : NULL;
        }
        job->args[share] = (struct pool_args){.first_path = plan->first_path,
                                              .checks_nans = pool_checks_nans(plan),
                                              .memory = plan->problem->input.memory,
                                              .nan_check = plan->layouts[PATH_GMPOOL].nan_check,
                                              .weights = job->table_address};
    }
}

static cradle_status launch_once(const struct job *job)
{
    cradle_launch launch = {.core_count = (int)job->plan.cores,
                            .cores = job->routes.cores,
                            .arg_count = sizeof *job->args / sizeof(uint32_t),
                            .args = (const uint32_t *)job->args,
                            .semaphore_count = 1,
                            .semaphores = &(uint32_t){OUTCOME_PENDING},
                            .workspace = job->plan.problem->l1,
                            .add_stats = true};
    /* The kernels use only the buffers' counters, and take the pages' addresses from the script.
     * The buffers lie over the table, where no transfer starts. */
    for (int i = 0; i < POOL_CBS; i++)
        launch.buffers[i] = (cradle_buffer){.dtype = CRADLE_BF16,
                                            .pages = 1,
                                            .page_bytes = sizeof *job->table->weights,
                                            .address = job->table_address};
    return cradle_program_launch(job->program, &launch);
}

/* Sets *too_long, and stops, at a strip whose scripts do not fit by themselves. */
static cradle_status launch_all(struct job *job, bool *too_long)
{
    share_out_blocks(job);
    script_weights(&job->plan, job->table->weights);
    for (bool more = true; more;) {
        more = false;
        for (uint32_t share = 0; share < job->plan.cores; share++) {
            struct script scripts[PATHS];
            if (!has_work(job, job->progress[share]))
                job->args[share].first_path = PATHS;
            *too_long = !write_scripts(job, share, scripts);
            if (*too_long)
                return CRADLE_OK;
            TRY(send_scripts(job, share, scripts));
            more |= has_work(job, job->progress[share]);
        }
        TRY(launch_once(job));
    }
    return CRADLE_OK;
}

static cradle_status plan_and_launch(struct job *job, const struct pool_problem *problem,
                                     bool *too_long)
{
    TRY(pool_choose(problem, &job->plan, &job->routes));
    const struct pool_layout *layouts = job->plan.layouts;
    job->table_address = pool_max(layouts[job->plan.first_path].end, layouts[PATH_SFPSWAP].end);
    job->script_room = pool_min(pool_l1_end(problem) - job->table_address - sizeof *job->table,
                                pool_max(MOST_SCRIPT_ROOM, problem->script_room));
    job->table = malloc(sizeof *job->table + (size_t)(1 + PATHS * SCRIPT_PARTS) * job->script_room);
    if (!job->table)
        return fail_out_of_memory();
    *job->table = (struct table){0};
    cradle_status status = launch_all(job, too_long);
    free(job->table);
    return status;
}

cradle_status pool_launch(cradle_device *device, struct pool_problem *problem)
{
    struct job job = {.device = device};
    cradle_status status = cradle_program_load(device, problem->name, &job.program);
    problem->script_room = LEAST_SCRIPT_ROOM;
    for (bool too_long = true; status == CRADLE_OK && too_long;) {
        status = plan_and_launch(&job, problem, &too_long);
        pool_free_routes(&job.routes);
        problem->script_room = 2 * job.script_room;
    }
    cradle_program_free(job.program);
    return status;
}
