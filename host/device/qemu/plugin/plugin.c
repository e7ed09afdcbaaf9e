/*
 * Hooks the hart into the blocks that QEMU translates. The plugin's one argument is shared=N, the
 * descriptor of the file that it shares with the host.
 */
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "host/device/qemu/plugin/hart.h"
#include "host/device/qemu/plugin/plugin_api.h"

int qemu_plugin_version;

/* Called for the first loaded object, QEMU itself. Finds what `--version` would print. */
static int read_release(struct dl_phdr_info *qemu, size_t size, void *result)
{
    static const char banner[] = "QEMU emulator version ";
    (void)size;
    /* Backwards, since the constants follow the code. */
    for (const ElfW(Phdr) *part = qemu->dlpi_phdr + qemu->dlpi_phnum; part-- > qemu->dlpi_phdr;) {
        if (part->p_type != PT_LOAD || part->p_flags & PF_W)
            continue;
        char *text = memmem((const void *)(qemu->dlpi_addr + part->p_vaddr), part->p_filesz, banner,
                            strlen(banner));
        if (text) {
            unsigned long major = strtoul(text + strlen(banner), &text, 10);
            *(unsigned long *)result = QEMU_RELEASE(major, strtoul(text + 1, NULL, 10));
            break;
        }
    }
    return 1;
}

/* QEMU reads the version before it says which ones it accepts, so that has to be inferred. */
__attribute__((constructor)) static void choose_version(void)
{
    unsigned long release = 0;
    if (qemu_plugin_set_pc)
        dl_iterate_phdr(read_release, &release);
    if (release >= QEMU_RELEASE(11, 1))
        qemu_plugin_version = QEMU_PLUGIN_CALLBACKS_TAKE_DATA;
    else
        qemu_plugin_version = qemu_plugin_scoreboard_new ? 2 : 1;
}

/* A block lives as long as its translation may. */
static struct translation {
    struct block block;
    struct translation *older;
} * translations;

static void on_flush(void *data)
{
    (void)data;
    while (translations) {
        struct translation *older = translations->older;
        free(translations);
        translations = older;
    }
}

/* These two run for every few instructions, so each is compiled with all that it calls. */
static __attribute__((flatten)) void on_block(unsigned cpu, void *block)
{
    (void)cpu;
    hart_enter_block(block);
}

static __attribute__((flatten)) void on_access(unsigned cpu, uint32_t info, uint64_t address,
                                               void *op)
{
    (void)cpu, (void)info;
    hart_access(op, address);
}

static void on_gate(unsigned cpu, void *data)
{
    (void)cpu, (void)data;
    hart_gate();
}

static void on_trap(unsigned cpu, void *data)
{
    (void)cpu, (void)data;
    hart_trap();
}

static void hook(struct qemu_plugin_tb *tb, unsigned entry, qemu_execute_callback *callback)
{
    uint32_t index = (hart_entry(entry) - (uint32_t)qemu_plugin_tb_vaddr(tb)) / RV32_SIZE;
    if (index < qemu_plugin_tb_n_insns(tb))
        qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(tb, index), callback,
                                               QEMU_PLUGIN_CB_NO_REGS, NULL);
}

static void on_translation(struct qemu_plugin_tb *tb, void *data)
{
    (void)data;
    uint32_t pc = qemu_plugin_tb_vaddr(tb);
    struct code_page *page = space_code(pc);
    if (!page) {
        hook(tb, ENTRY_MONITOR_CALL, on_trap);
        hook(tb, ENTRY_GATE_CALL, on_gate);
        return;
    }
    unsigned first = pc % PAGE_BYTES / RV32_SIZE;
    uint32_t count = earlier(qemu_plugin_tb_n_insns(tb), PAGE_WORDS - first);
    struct translation *translation = malloc(sizeof *translation);
    if (!translation)
        abort();
    *translation = (struct translation){{&page->code.ops[first], pc, count}, translations};
    translations = translation;

    qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, QEMU_PLUGIN_CB_NO_REGS, &translation->block);
    for (unsigned i = 0; i < count; i++)
        if (rv32_is_access(page->code.ops[first + i]) && page->traps[first + i] != SITE_GATED)
            qemu_plugin_register_vcpu_mem_cb(qemu_plugin_tb_get_insn(tb, i), on_access,
                                             QEMU_PLUGIN_CB_NO_REGS, QEMU_PLUGIN_MEM_RW,
                                             &page->code.ops[first + i]);
}

static void on_flush_by_id(uint64_t id)
{
    (void)id;
    on_flush(NULL);
}

static void on_translation_by_id(uint64_t id, struct qemu_plugin_tb *tb)
{
    (void)id;
    on_translation(tb, NULL);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    (void)info;
    const char *file = argc == 1 ? strchr(argv[0], '=') : NULL;
    if (!file || !server_open(atoi(file + 1)))
        return 1;
    hart_init();
    if (qemu_plugin_version >= QEMU_PLUGIN_CALLBACKS_TAKE_DATA) {
        qemu_plugin_register_flush_cb(id, (qemu_versioned_callback *)on_flush, NULL);
        qemu_plugin_register_vcpu_tb_trans_cb(id, (qemu_versioned_callback *)on_translation, NULL);
    } else {
        qemu_plugin_register_flush_cb(id, (qemu_versioned_callback *)on_flush_by_id, NULL);
        qemu_plugin_register_vcpu_tb_trans_cb(id, (qemu_versioned_callback *)on_translation_by_id,
                                              NULL);
    }
    return 0;
}
