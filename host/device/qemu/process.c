#include "host/device/qemu/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "firmware/launch.h"
#include "host/base/destination.h"
#include "host/base/paths.h"

#define TEXT(macro)    QUOTED(macro)
#define QUOTED(tokens) #tokens

/* What QEMU inherits. Descriptors stand in for paths, which its options could not always hold. */
#define SHARED_FILE 4
#define PLUGIN_FILE 5

static_assert(SHARED_FILE == CHILD_FIRST_FILE, "the shared file comes first");

/* One heap in huge pages: page faults are otherwise a fifth of a short run. */
#define HUGE_HEAP                                                                                  \
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:"                              \
    "glibc.malloc.mmap_threshold=0x800000:glibc.malloc.top_pad=0x400000"

struct files {
    int list[CHILD_MAX_FILES];
    unsigned count;
};

/* Returns the descriptor that it will have in QEMU. */
static int hand_over(struct files *files, int file)
{
    files->list[files->count] = file;
    return CHILD_FIRST_FILE + files->count++;
}

static cradle_status share_memory(struct qemu_process *qemu)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < SHARED_BYTES)
        return fail(
            CRADLE_ERROR_MEMORY,
            "the device's memory, a sparse file of %.0f GB, is larger than `ulimit -f` allows",
            SHARED_BYTES / 1e9);
    qemu->shared = memfd_create("cradle", MFD_CLOEXEC);
    if (qemu->shared >= 0 && ftruncate(qemu->shared, SHARED_BYTES) == 0)
        qemu->ram = mmap(NULL, RAM_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, qemu->shared, 0);
    if (qemu->ram == MAP_FAILED)
        return fail(CRADLE_ERROR_MEMORY, "cannot make the device's memory: %s", strerror(errno));
    qemu->exchange = (struct exchange *)(qemu->ram + RAM_EXCHANGE);
    qemu->exchange->socket = CHILD_SOCKET;
    qemu->exchange->trace = qemu->exchange->gdb_listener = NO_FILE;
    return CRADLE_OK;
}

static cradle_status choose_debugged(struct exchange *exchange, const cradle_options *options)
{
    static const char *const names[] = {RISC_NAMES};
    const char *name = options->gdb_risc ? options->gdb_risc : names[RISC_TRISC1];
    unsigned risc = 0;
    while (risc < RISC_COUNT && strcasecmp(name, names[risc]) != 0)
        risc++;
    if (risc == RISC_COUNT)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "the RISC must be brisc, ncrisc, trisc0, trisc1 or trisc2, not '%s'", name);
    if (options->gdb_core < 0 || options->gdb_core >= CORE_COUNT)
        return fail(CRADLE_ERROR_ARGUMENT, "there is no core %d to debug", options->gdb_core);
    exchange->gdb_core = options->gdb_core;
    exchange->gdb_risc = risc;
    exchange->gdb_first_stop = KERNEL_BASE(risc);
    return CRADLE_OK;
}

static cradle_status listen_for_gdb(struct exchange *exchange, const char *path,
                                    struct files *files)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    static_assert(sizeof address.sun_path == sizeof exchange->gdb_path, "a socket's path");
    if (*path == '\0' || strlen(path) >= sizeof address.sun_path)
        return fail(CRADLE_ERROR_ARGUMENT, "a socket's path must have 1 to %zu bytes: '%s'",
                    sizeof address.sun_path - 1, path);
    memcpy(address.sun_path, path, strlen(path));
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int inherited = hand_over(files, listener);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        return fail(CRADLE_ERROR_ARGUMENT, "cannot listen on %s: %s", path, strerror(errno));
    memcpy(exchange->gdb_path, address.sun_path, sizeof address.sun_path);
    exchange->gdb_listener = inherited;
    return CRADLE_OK;
}

static cradle_status open_files(struct exchange *exchange, const cradle_options *options,
                                struct files *files)
{
    struct path plugin = data_path(CHIP_QUOTE(CRADLE_CHIP) "/plugin.so");
    int file = open(plugin.text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail(CRADLE_ERROR_UNAVAILABLE, "cannot open %s: %s", plugin.text, strerror(errno));
    hand_over(files, file);
    if (options->gdb) {
        TRY(choose_debugged(exchange, options));
        TRY(listen_for_gdb(exchange, options->gdb, files));
    }
    if (options->trace) {
        struct destination trace;
        if (!destination_find(options->trace, &trace) || (file = destination_open(&trace)) < 0)
            return fail(CRADLE_ERROR_ARGUMENT, "cannot write %s: %s", options->trace,
                        strerror(errno));
        exchange->trace = hand_over(files, file);
    }
    return CRADLE_OK;
}

static cradle_status spawn(struct child *child, const struct files *files)
{
    char memory[128];
    snprintf(memory, sizeof memory,
             "memory-backend-file,id=ram,share=on,size=%d,mem-path=/dev/fd/%d", RAM_BYTES,
             SHARED_FILE);
    /* clang-format off */
    char *const argv[] = {
        "qemu-system-riscv32", "-nodefaults", "-no-user-config", "-display", "none",
        "-machine", "virt,memory-backend=ram", "-object", memory, "-bios", "none",
        "-cpu", "rv32,c=false,pmp=false", "-accel", "tcg,tb-size=32", "-icount", "shift=0,sleep=off",
        "-plugin", ("/dev/fd/" TEXT(PLUGIN_FILE) ",shared=" TEXT(SHARED_FILE)), NULL,
    };
    /* clang-format on */
    cradle_status status = child_start(child, "QEMU", argv, HUGE_HEAP, files->list, files->count);
    if (status == CRADLE_ERROR_UNAVAILABLE)
        return fail(status, "qemu-system-riscv32 is not on the PATH; on Debian and Ubuntu, get it "
                            "with: sudo apt install qemu-system-misc");
    return status;
}

cradle_status qemu_process_start(struct qemu_process *qemu, const cradle_options *options)
{
    *qemu = (struct qemu_process){{.socket = -1, .output = -1}, .shared = -1, .ram = MAP_FAILED};
    TRY(share_memory(qemu));
    qemu->exchange->seed = options->seed;

    struct files files = {0};
    hand_over(&files, qemu->shared);
    cradle_status status = open_files(qemu->exchange, options, &files);
    if (status == CRADLE_OK)
        status = spawn(&qemu->child, &files);
    for (unsigned i = 1; i < files.count; i++)
        close(files.list[i]);
    return status;
}

void qemu_process_stop(struct qemu_process *qemu)
{
    const struct exchange *exchange = qemu->exchange;
    char byte;
    /* It ends when the socket does, once it has finished the trace and said goodbye to gdb. */
    if (qemu->child.pid && (exchange->trace != NO_FILE || exchange->gdb_path[0] != '\0')) {
        shutdown(qemu->child.socket, SHUT_WR);
        child_receive(&qemu->child, &byte, 1);
    }
    child_stop(&qemu->child);
    if (exchange && exchange->gdb_listener != NO_FILE)
        unlink(exchange->gdb_path);
    if (qemu->ram != MAP_FAILED)
        munmap(qemu->ram, RAM_BYTES);
    close(qemu->shared);
}
