/* The table of ops: the entries that are listed here, and one for each elementwise package. */
#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/ops/eltwise/eltwise.h"

#define OP(name) extern const struct op_entry name##_entry;
#include "host/ops/table.def"
#undef OP

static const struct op_entry *const listed[] = {
#define OP(name) &name##_entry,
#include "host/ops/table.def"
#undef OP
    NULL};

/* Built-in ops stay open for as long as the process. There is no lock, since a fork could copy it
 * while it is held; two threads that race only open an op twice. */
struct open_op {
    struct op_entry entry;
    struct eltwise_manifest manifest;
    struct open_op *next;
    bool built_in;
    char package[];
};
static struct open_op *_Atomic built_ins;

/* An op is declared alike for every chip, so the table reads the default chip's packages. */
static struct path built_in_package(const char *name, const char *suffix)
{
    return data_path("%s/ops/%s%s", cradle_device_chip(NULL)->name, name, suffix);
}

/* A built-in op's backward op is the one that has its name and _bw. */
static cradle_status find_backward(struct open_op *op)
{
    const cradle_op_info *backward;
    struct path package = built_in_package(op->entry.info.name, "_bw");
    if (access(package.text, F_OK))
        return CRADLE_OK;
    TRY(cradle_op_open(strrchr(package.text, '/') + 1, &backward));
    op->entry.info.backward = backward->name;
    return CRADLE_OK;
}

static cradle_status fill_in(struct open_op *op, const char *name)
{
    for (const struct op_entry *const *entry = listed; *entry; entry++)
        if (strcmp((*entry)->info.name, name) == 0) {
            op->entry = **entry;
            return CRADLE_OK;
        }
    if (op->built_in && access(path_join(op->package, "op.json").text, F_OK)) {
        TRY(data_check());
        return fail(CRADLE_ERROR_ARGUMENT,
                    "unknown op '%s': `cradle ops` lists them, and the path of your own needs a "
                    "slash, as in ./%s",
                    name, name);
    }
    TRY(eltwise_read_manifest(op->package, op->built_in, &op->manifest, &op->entry));
    return op->built_in ? find_backward(op) : CRADLE_OK;
}

static void destroy(struct open_op *op)
{
    eltwise_free_manifest(&op->manifest);
    free(op);
}

cradle_status cradle_op_open(const char *name, const cradle_op_info **info)
{
    bool built_in = !strchr(name, '/');
    struct path path = built_in_package(name, "");
    for (const struct open_op *op = built_ins; op && built_in; op = op->next)
        if (strcmp(op->package, path.text) == 0) {
            *info = &op->entry.info;
            return CRADLE_OK;
        }

    *info = NULL;
    const char *package = built_in ? path.text : name;
    struct open_op *op = calloc(1, sizeof *op + strlen(package) + 1);
    if (!op)
        return fail_out_of_memory();
    memcpy(op->package, package, strlen(package) + 1);
    op->built_in = built_in;
    cradle_status status = fill_in(op, name);
    if (status != CRADLE_OK) {
        destroy(op);
        return status;
    }
    op->entry.info.package = op->package;
    op->entry.info.entry = &op->entry;
    while (built_in && !atomic_compare_exchange_weak(&built_ins, &op->next, op)) {
    }
    *info = &op->entry.info;
    return CRADLE_OK;
}

void cradle_op_close(const cradle_op_info *info)
{
    struct open_op *op = info ? (struct open_op *)info->entry : NULL;
    if (op && !op->built_in)
        destroy(op);
}

struct catalogue {
    size_t count;
    cradle_op_info ops[];
};

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static cradle_status open_all(struct dirent **packages, struct catalogue *catalogue)
{
    for (size_t i = 0; i < catalogue->count; i++) {
        const cradle_op_info *op;
        TRY(cradle_op_open(packages[i]->d_name, &op));
        catalogue->ops[i] = *op;
    }
    return CRADLE_OK;
}

/* Every op has a package, so their directory is the list. */
static cradle_status read_catalogue(struct catalogue **catalogue)
{
    struct dirent **packages;
    struct path directory = built_in_package("", "");
    TRY(data_check());
    int count = scandir(directory.text, &packages, is_visible, versionsort);
    if (count < 0)
        return fail(CRADLE_ERROR_UNAVAILABLE, "%s: %m", directory.text);
    *catalogue = malloc(sizeof **catalogue + count * sizeof(cradle_op_info));
    if (*catalogue)
        (*catalogue)->count = count;
    cradle_status status = *catalogue ? open_all(packages, *catalogue) : fail_out_of_memory();
    while (count > 0)
        free(packages[--count]);
    free(packages);
    return status;
}

cradle_status cradle_ops(const cradle_op_info **ops, size_t *count)
{
    static struct catalogue *_Atomic catalogue;
    struct catalogue *read = NULL, *none = NULL;
    cradle_status status = catalogue ? CRADLE_OK : read_catalogue(&read);
    if (status != CRADLE_OK || !atomic_compare_exchange_strong(&catalogue, &none, read))
        free(read);
    *ops = status == CRADLE_OK ? catalogue->ops : NULL;
    *count = status == CRADLE_OK ? catalogue->count : 0;
    return status;
}
