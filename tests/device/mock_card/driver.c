/* tt-kmd's calls. One sparse file holds BAR 0, and after it 4 GiB for each node. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/device/card/tt_kmd.h"
#include "tests/device/mock_card/mock_card.h"

enum { FIRST_TLB = 7, UNCACHED_WINDOWS = 1 << 29, COMBINING_WINDOWS = 1 << 30 };
#define NODE_OFFSET(node) (((off_t)(node) + 1) << 32)

struct mock_card mock;
static int memory;
static unsigned allocated;
static struct kmd_noc_cleanup cleanup;

int __real_open(const char *path, int flags, ...);
void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int __wrap_open(const char *path, int flags, ...);
int __wrap_ioctl(int file, unsigned long call, void *argument);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);

void mock_require(bool condition, const char *rule)
{
    if (!condition && !mock.broken_rule)
        mock.broken_rule = rule;
}

uint32_t mock_peek(uint32_t node, uint32_t address)
{
    uint32_t value;
    if (pread(memory, &value, sizeof value, NODE_OFFSET(node) + address) != sizeof value)
        abort();
    return value;
}

static void write_word(off_t offset, uint32_t value)
{
    if (pwrite(memory, &value, sizeof value, offset) != sizeof value)
        abort();
}

void mock_poke(uint32_t node, uint32_t address, uint32_t value)
{
    write_word(NODE_OFFSET(node) + address, value);
}

void mock_set_niu(uint32_t offset, uint32_t value)
{
    write_word(mock_chip.niu + offset, value);
}

void mock_set_lines(const uint8_t lines[MOCK_LINES])
{
    uint32_t words[3] = {0}, entries = 32 / mock_chip.entry_bits;
    for (unsigned i = 0; i < MOCK_LINES; i++)
        words[i / entries] |= (uint32_t)lines[i] << i % entries * mock_chip.entry_bits;
    for (unsigned i = 0; i < 3; i++)
        mock_set_niu(mock_chip.table + 4 * i, words[i]);
}

void mock_plug_in(const struct mock_product *card)
{
    memset(&mock, 0, sizeof mock);
    mock.opened = -1;
    mock.card = card;
    mock.pci_device = mock_chip.pci_device;
    memory = memfd_create("card", 0);
    if (ftruncate(memory, NODE_OFFSET(MOCK_NODES)))
        abort();
    mock_set_niu(NIU_CONFIG, NIU_CONFIG_TRANSLATES);
    mock_set_lines(card->lines);
    for (unsigned i = 0; i < 3 && mock_chip.zero_fields[i]; i++)
        mock_poke(WORKER_NODE_TRANSLATED(0),
                  NIU_BASE(0) + NIU_INITIATOR(NIU_INITIATORS - 1) + mock_chip.zero_fields[i], 1);
    for (unsigned core = 0; core < CORE_COUNT; core++)
        mock_before_load(WORKER_NODE_TRANSLATED(core), DEBUG_QUEUE_STATUS);
}

void mock_unplug(void)
{
    close(memory);
}

void mock_process_dies(void)
{
    if (!cleanup.enabled)
        return;
    mock_poke(NOC_NODE(cleanup.x, cleanup.y), cleanup.address, cleanup.value);
    mock_after_store(NOC_NODE(cleanup.x, cleanup.y), cleanup.address);
}

int __wrap_open(const char *path, int flags, ...)
{
    if (strcmp(path, "/dev/tenstorrent/3") != 0)
        return __real_open(path, flags);
    mock.open_flags = flags;
    mock.full_clock = false;
    cleanup.enabled = false;
    allocated = 0;
    memset(mock_windows, 0, sizeof mock_windows);
    if (mock.observed)
        mock_observe_windows();
    errno = mock.open_error;
    return mock.opened = errno ? -1 : dup(memory);
}

static void aim(const struct kmd_configure_tlb *tlb)
{
    if (tlb->id - FIRST_TLB >= allocated || tlb->base % TLB_WINDOW_SIZE)
        abort();
    struct mock_window *window = &mock_windows[tlb->id - FIRST_TLB];
    mock_before_aiming(window);
    mock_require(tlb->ordering <= 1, "posted writes let a read overtake them");
    mock_require(mock_has_node(tlb->x, tlb->y), "a window was aimed at a node that the card lacks");
    mock_require(mock_chip.static_channel || !tlb->static_channel, "a static channel is faulty");
    window->strict = tlb->ordering == 1;
    window->static_channel = tlb->static_channel;
    window->node = NOC_NODE(tlb->x, tlb->y);
    window->base = tlb->base;
    (void)__real_mmap(window->bytes, TLB_WINDOW_SIZE,
                      mock.observed ? PROT_NONE : PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                      memory, NODE_OFFSET(window->node) + window->base);
}

static void allocate(struct kmd_allocate_tlb *tlb)
{
    if (allocated == sizeof mock_windows / sizeof *mock_windows ||
        tlb->size != mock_chip.window_size)
        abort();
    tlb->uncached_offset = UNCACHED_WINDOWS + allocated * TLB_WINDOW_SIZE;
    tlb->combining_offset = COMBINING_WINDOWS + allocated * TLB_WINDOW_SIZE;
    tlb->id = FIRST_TLB + allocated++;
}

static bool set_power_state(const struct kmd_power_state *state)
{
    unsigned not_given = ~0u << (state->given & 0xF);
    mock.full_clock = ((state->features | not_given) & 0xF) == 0xF; /* and nothing switched off */
    return state->size == 40 && !state->flags && !state->reserved;
}

static bool serve(unsigned long call, void *argument)
{
    switch (call) {
    case 0xFA00:
        ((struct kmd_device_info *)argument)->vendor = PCI_VENDOR_TENSTORRENT;
        ((struct kmd_device_info *)argument)->device = mock.pci_device;
        return true;
    case 0xFA02:
        ((struct kmd_mappings *)argument)->mappings[0].id = KMD_BAR0_UNCACHED;
        return true;
    case 0xFA0B:
        allocate(argument);
        return true;
    case 0xFA0D:
        aim(argument);
        return true;
    case 0xFA0E:
        cleanup = *(struct kmd_noc_cleanup *)argument;
        return cleanup.size == 32 && !cleanup.flags && !cleanup.noc && cleanup.address % 4 == 0;
    case 0xFA0F:
        return set_power_state(argument);
    default:
        return false;
    }
}

int __wrap_ioctl(int file, unsigned long call, void *argument)
{
    if (file == mock.opened && call != mock.refused_call && serve(call, argument))
        return 0;
    errno = EINVAL;
    return -1;
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *mapped = __real_mmap(address, size, protection, flags, file, offset);
    if (file == mock.opened && offset >= UNCACHED_WINDOWS)
        mock_windows[offset % UNCACHED_WINDOWS / TLB_WINDOW_SIZE] =
            (struct mock_window){mapped, .combining = offset >= COMBINING_WINDOWS};
    return mapped;
}
