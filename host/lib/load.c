/* cradle_load: a user's ELFs on one core, with no tensors. */
#include <sys/stat.h>

#include "firmware/tensor.h"
#include "host/lib/launch.h"
#include "host/lib/tensor.h"

/* Every buffer is set up, for four bf16 tiles. */
enum { CB_PAGES = 4, CB_PAGE_BYTES = PAGE_VALUES * sizeof(uint16_t) };
enum { CBS_END = L1_FREE_BASE + CB_COUNT * CB_PAGES * CB_PAGE_BYTES };

struct arguments {
    const uint32_t *words;
    unsigned count;
};

static unsigned fill(const void *plan, struct launch *launch)
{
    const struct arguments *arguments = plan;
    for (unsigned cb = 0; cb < CB_COUNT; cb++)
        launch->cbs[cb] = (struct launch_cb){L1_FREE_BASE + cb * CB_PAGES * CB_PAGE_BYTES,
                                             CB_PAGE_BYTES, CB_PAGES, FORMAT_BF16};
    for (unsigned i = 0; i < arguments->count; i++)
        launch->args[i] = arguments->words[i];
    return LAUNCH_ARGS;
}

static cradle_status gather(struct program *program, const char *const *paths, int count)
{
    for (int i = 0; i < count; i++) {
        struct stat about;
        bool directory = stat(paths[i], &about) == 0 && S_ISDIR(about.st_mode);
        TRY(directory ? program_add_directory(program, paths[i]) : program_add(program, paths[i]));
    }
    return program->riscs ? CRADLE_OK : fail(CRADLE_ERROR_ARGUMENT, "there is no ELF to load");
}

cradle_status cradle_load(cradle_device *device, int core, const char *const *paths, int count,
                          const uint32_t *args, int arg_count)
{
    if (core < 0 || core >= CRADLE_MAX_CORES)
        return fail(CRADLE_ERROR_ARGUMENT, "the core must be from 0 to %d", CRADLE_MAX_CORES - 1);
    if (arg_count < 0 || arg_count > LAUNCH_ARGS)
        return fail(CRADLE_ERROR_ARGUMENT, "a launch takes at most %d arguments", LAUNCH_ARGS);

    struct program program = {0};
    cradle_status status = gather(&program, paths, count);
    if (status == CRADLE_OK && tensor_l1_floor(device) < (program.bare ? L1_SIZE : CBS_END))
        status = fail(CRADLE_ERROR_MEMORY, "the program could overwrite tensors in L1");
    if (status == CRADLE_OK)
        status = launch_run(device, &program, core, 1, fill, &(struct arguments){args, arg_count});
    program_free(&program);
    return status;
}
