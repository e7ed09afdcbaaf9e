#include "host/sim/bars.h"

#include <inttypes.h>
#include <linux/pci_regs.h>

#include "host/sim/fatal.h"

/* BAR n lies at this physical address. Each takes two registers, so n is even. */
#define BAR_BASE(n) (UINT64_C(2) << (32 + (n) / 2))

/* One access by the host, as far as it has been decoded. */
struct access {
    uint64_t address;
    void *to;
    const void *from;
    uint32_t size;
};

uint32_t bars_config(uint32_t offset)
{
    if (offset == PCI_VENDOR_ID)
        return (uint32_t)PCI_DEVICE_OF_CHIP << 16 | PCI_VENDOR_TENSTORRENT;
    if (offset < PCI_BASE_ADDRESS_0 || offset > PCI_BASE_ADDRESS_5)
        return 0;
    unsigned bar = (offset - PCI_BASE_ADDRESS_0) / sizeof(uint32_t);
    return bar % 2 ? BAR_BASE(bar - 1) >> 32 : PCI_BASE_ADDRESS_MEM_TYPE_64;
}

static bool lies_in(struct access access, uint64_t start, uint64_t size)
{
    return access.address - start < size && access.size <= size - (access.address - start);
}

static void copy(struct access access, uint8_t *memory)
{
    memcpy(access.to ? access.to : memory, access.to ? memory : access.from, access.size);
}

static bool access_core(struct bars *bars, unsigned core, struct access access)
{
    uint32_t value;
    bars->writes += !access.to;
    bars->word_reads += access.to && access.size <= sizeof value;
    if (lies_in(access, 0, L1_SIZE)) {
        copy(access, bars->chip->setup.l1 + (size_t)core * L1_SIZE + access.address);
        if (!access.to)
            chip_host_wrote_l1(bars->chip, core);
        return true;
    }
    if (access.size != sizeof value || access.address % sizeof value || access.address > UINT32_MAX)
        return false;
    if (access.to)
        value = chip_host_load(bars->chip, core, access.address);
    copy(access, (uint8_t *)&value);
    if (!access.to)
        chip_host_store(bars->chip, core, access.address, value);
    return true;
}

/* No RISC runs there. Reading zeros, tt-metal takes whatever it has started there to be done. */
static bool access_ethernet(struct access access)
{
    if (access.to)
        memset(access.to, 0, access.size);
#ifdef ETHERNET_VERSION
    const uint32_t version = ETHERNET_VERSION;
    if (access.to && access.address == ETHERNET_VERSION_ADDRESS)
        memcpy(access.to, &version, earlier(access.size, sizeof version));
#endif
    return lies_in(access, 0, ETHERNET_L1_SIZE) || access.address == SOFT_RESET;
}

static bool access_node(struct bars *bars, int node, struct access access)
{
    if (node == NOC_NOWHERE)
        return false;
    if (noc_worker(node) != NOC_NOWHERE)
        return access_core(bars, noc_worker(node), access);
    if (ETHERNET_AT(NOC_NODE_X(node), NOC_NODE_Y(node)))
        return access_ethernet(access);
    if (noc_dram_group(node) == NOC_NOWHERE || !lies_in(access, 0, DRAM_GROUP_SIZE))
        return false;
    chip_access_dram(bars->chip, (uint64_t)noc_dram_group(node) * DRAM_GROUP_SIZE + access.address,
                     access.to, access.from, access.size);
    return true;
}

/* To the Tensix cores in a rectangle, whose corners are resolved nodes. */
static bool broadcast(struct bars *bars, int first, int last, struct access access)
{
    bool done = !access.to && first != NOC_NOWHERE && last != NOC_NOWHERE &&
                NOC_NODE_X(first) <= NOC_NODE_X(last) && NOC_NODE_Y(first) <= NOC_NODE_Y(last);
    for (int y = NOC_NODE_Y(first); done && y <= NOC_NODE_Y(last); y++)
        for (int x = NOC_NODE_X(first); done && x <= NOC_NODE_X(last); x++)
            done = noc_worker(NOC_NODE(x, y)) == NOC_NOWHERE ||
                   access_node(bars, NOC_NODE(x, y), access);
    return done;
}

/* `access` lies in the window, and its address counts from there. */
static void access_window(struct bars *bars, unsigned window, unsigned bits, struct access access)
{
    __uint128_t config = 0;
    memcpy(&config, bars->window_configs + (size_t)window * TLB_CONFIG_BYTES, TLB_CONFIG_BYTES);
    access.address |= (config << bits) % ((__uint128_t)1 << TLB_ADDRESS_BITS);
    config >>= TLB_ADDRESS_BITS - bits;

    unsigned noc = config >> TLB_FIELD_NOC & 1, node = config >> TLB_FIELD_NODE & NOC_NODE_MASK;
    int last = noc_resolve(noc, node);
    int first = noc_resolve(noc, config >> TLB_FIELD_FIRST_NODE & NOC_NODE_MASK);
    bool to_many = config >> TLB_FIELD_BROADCAST & 1;
    if (!to_many && ETHERNET_NAMED(NOC_NODE_X(node), NOC_NODE_Y(node)) && access_ethernet(access))
        return;
    if (to_many ? !broadcast(bars, noc ? last : first, noc ? first : last, access)
                : !access_node(bars, last, access))
        fatal("the host's %s of %u bytes at 0x%" PRIx64 " of node (%u, %u) is not modelled",
              to_many     ? "broadcast"
              : access.to ? "read"
                          : "write",
              access.size, access.address, NOC_NODE_X(node), NOC_NODE_Y(node));
}

/* The address counts from the start of BAR 0, as if BAR 4 lay at BAR4_IN_BAR0. */
static bool access_bar0(struct bars *bars, struct access access)
{
    static const struct {
        uint64_t start;
        unsigned count, bits;
    } runs[] = TLB_WINDOW_RUNS;
    if (lies_in(access, BAR0_TLB_CONFIG, sizeof bars->window_configs)) {
        copy(access, bars->window_configs + (access.address - BAR0_TLB_CONFIG));
        return true;
    }
    for (unsigned run = 0, first = 0; run < sizeof runs / sizeof *runs; run++) {
        uint64_t size = UINT64_C(1) << runs[run].bits;
        uint64_t index = (access.address - runs[run].start) / size;
        if (index < runs[run].count) {
            access.address %= size;
            if (!lies_in(access, 0, size))
                return false;
            access_window(bars, first + index, runs[run].bits, access);
            return true;
        }
        first += runs[run].count;
    }
    return false;
}

void bars_access(struct bars *bars, uint64_t address, void *to, const void *from, uint32_t size)
{
    struct access access = {address, to, from, size};
    /* The model faults if a core addresses the host's memory, so where that lies is of no use. */
    if (!to &&
        lies_in(access, BAR_BASE(2) + BAR2_ADDRESS_TRANSLATION, BAR2_ADDRESS_TRANSLATION_SIZE))
        return;
    if (lies_in(access, BAR_BASE(4), BAR4_SIZE))
        access.address += BAR4_IN_BAR0 - BAR_BASE(4);
    else
        access.address = earlier(address - BAR_BASE(0), BAR0_SIZE);
    if (!access_bar0(bars, access))
        fatal("the host's %s of %u bytes at the physical address 0x%" PRIx64 " is not modelled",
              to ? "read" : "write", size, address);
}
