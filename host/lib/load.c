/* Programs from files: a package for launches of the caller's, or loose ELFs for one run. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "host/base/paths.h"
#include "host/lib/launch.h"
#include "host/lib/tensor.h"

static cradle_status read_package(struct program *program, const char *path, bool built_in,
                                  bool uses_macros)
{
    struct path directory =
        built_in ? data_path("%s/ops/%s", program->chip->figures.name, path) : path_join(path, ".");
    struct stat about;
    if (built_in && (!*path || stat(directory.text, &about)))
        return fail(
            CRADLE_ERROR_ARGUMENT,
            "'%s' is no built-in op, and the path of your own program needs a slash, as in ./%s",
            path, path);
    TRY(program_add_directory(program, built_in ? directory.text : path, uses_macros));
    return program->bare ? fail(CRADLE_ERROR_ARGUMENT,
                                "%s: a program's ELFs must be kernels, and "
                                "not start from reset",
                                path)
                         : CRADLE_OK;
}

/* A built-in one is read once for each device. A user's is read anew, since it may be rebuilt. */
cradle_status cradle_program_load_as(cradle_device *device, const char *path,
                                     cradle_schedule schedule, cradle_program **program)
{
    bool built_in = !strchr(path, '/'), uses_macros = schedule == CRADLE_MACRO;
    for (*program = device->programs; *program; *program = (*program)->next)
        if (built_in && strcmp((*program)->path, path) == 0 &&
            (*program)->uses_macros == uses_macros)
            return CRADLE_OK;

    cradle_program *made = calloc(1, sizeof *made + strlen(path) + 1);
    if (!made)
        return fail_out_of_memory();
    made->elfs.chip = device->chip;
    cradle_status status = read_package(&made->elfs, path, built_in, uses_macros);
    if (status != CRADLE_OK) {
        program_free(&made->elfs);
        free(made);
        return status;
    }
    memcpy(made->path, path, strlen(path) + 1);
    made->device = device;
    made->kept = built_in;
    made->uses_macros = uses_macros;
    made->next = device->programs;
    *program = device->programs = made;
    return CRADLE_OK;
}

cradle_status cradle_program_load(cradle_device *device, const char *path, cradle_program **program)
{
    return cradle_program_load_as(device, path, CRADLE_PLAIN, program);
}

void cradle_program_free(cradle_program *program)
{
    if (!program || program->kept)
        return;
    cradle_program **link = &program->device->programs;
    while (*link != program)
        link = &(*link)->next;
    *link = program->next;
    program_free(&program->elfs);
    free(program);
}

cradle_status cradle_program_launch(cradle_program *program, const cradle_launch *launch)
{
    static const cradle_launch defaults;
    return launch_run(program->device, &program->elfs, launch ? launch : &defaults);
}

static cradle_status gather(struct program *program, const char *const *paths, int count)
{
    for (int i = 0; i < count; i++) {
        struct stat about;
        bool directory = stat(paths[i], &about) == 0 && S_ISDIR(about.st_mode);
        TRY(directory ? program_add_directory(program, paths[i], false)
                      : program_add(program, paths[i]));
    }
    return program->riscs ? CRADLE_OK : fail(CRADLE_ERROR_ARGUMENT, "there is no ELF to load");
}

cradle_status cradle_load(cradle_device *device, int core, const char *const *paths, int count,
                          const uint32_t *args, int arg_count)
{
    enum { BUFFER_TILES = 4 };
    static const uint32_t zeros[CRADLE_MAX_SEMAPHORES];
    uint32_t words[CRADLE_MAX_ARGS] = {0};
    if (arg_count < 0 || arg_count > CRADLE_MAX_ARGS)
        return fail(CRADLE_ERROR_ARGUMENT, "a launch takes at most %d arguments", CRADLE_MAX_ARGS);
    for (int i = 0; i < arg_count; i++)
        words[i] = args[i];
    cradle_launch launch = {.cores = &core,
                            .semaphore_count = CRADLE_MAX_SEMAPHORES,
                            .semaphores = zeros,
                            .arg_count = CRADLE_MAX_ARGS,
                            .args = words};
    for (int cb = 0; cb < CRADLE_MAX_BUFFERS; cb++)
        launch.buffers[cb] = (cradle_buffer){.dtype = CRADLE_BF16, .pages = BUFFER_TILES};

    struct program program = {.chip = device->chip};
    cradle_status status = gather(&program, paths, count);
    if (status == CRADLE_OK && program.bare && arg_count)
        status = fail(CRADLE_ERROR_ARGUMENT, "ELFs that start from reset take no arguments");
    if (status == CRADLE_OK && program.bare && device->tensors[MEMORY_L1])
        status = fail(CRADLE_ERROR_MEMORY, "the program could overwrite tensors in L1");
    if (status == CRADLE_OK)
        status = launch_run(device, &program, &launch);
    program_free(&program);
    return status;
}
