/* cradle-ttsim LIBRARY: holds Tenstorrent's simulator, which ends its process on any error. */
#include <dlfcn.h>
#include <err.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/device/child.h"
#include "host/device/ttsim/protocol.h"

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return function;
}

int main(int argc, char **argv)
{
    FILE *in = fdopen(CHILD_SOCKET, "r"), *out = fdopen(CHILD_SOCKET, "w");
    if (argc != 2 || !in || !out)
        errx(EXIT_FAILURE, "libcradle starts this program; use --device ttsim:PATH");
    setvbuf(out, NULL, _IONBF, 0);

    void *library = dlopen(argv[1], RTLD_NOW);
    void (*init)(void) = find(library, "libttsim_init");
    uint32_t (*config)(uint32_t, uint32_t) = find(library, "libttsim_pci_config_rd32");
    void (*get)(uint64_t, void *, uint32_t) = find(library, "libttsim_pci_mem_rd_bytes");
    void (*put)(uint64_t, const void *, uint32_t) = find(library, "libttsim_pci_mem_wr_bytes");
    void (*run)(uint32_t) = find(library, "libttsim_clock");

    init();
    struct ttsim_greeting greeting = {config(0, PCI_VENDOR_ID),
                                      dlsym(library, "cradlesim_version") != NULL};
    uint64_t bar0 = (uint64_t)config(0, PCI_BASE_ADDRESS_1) << 32 |
                    (config(0, PCI_BASE_ADDRESS_0) & PCI_BASE_ADDRESS_MEM_MASK);
    fwrite(&greeting, sizeof greeting, 1, out);

    static char bytes[TTSIM_MOST_BYTES];
    for (struct ttsim_request request; fread(&request, sizeof request, 1, in);) {
        if (request.kind == TTSIM_CLOCK) {
            run(request.size);
        } else if (request.kind == TTSIM_READ) {
            get(bar0 + request.offset, bytes, request.size);
            fwrite(bytes, request.size, 1, out);
        } else if (fread(bytes, request.size, 1, in)) {
            put(bar0 + request.offset, bytes, request.size);
        }
    }
    return EXIT_SUCCESS;
}
