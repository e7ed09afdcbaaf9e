/* The two ends of a NoC request: where they lie, whether they may be used, and their bytes. */
#include <inttypes.h>

#include "host/model/noc/request.h"

bool place_resolve(const struct request *request, uint32_t coordinates, int *node)
{
    enum { NAMEABLE_CORES = WORKER_COLUMNS * 32 }; /* whose rows the coordinates have room for */
    unsigned x = NOC_NODE_X(coordinates), y = NOC_NODE_Y(coordinates);
    bool translates = request->niu->config[NIU_CONFIG_SWITCHES] & NIU_CONFIG_TRANSLATES;
    *node = (translates ? noc_resolve : noc_resolve_raw)(request->noc, coordinates);
    if (*node != NOC_NOWHERE && noc_worker(*node) < (int)request->chip->setup.cores)
        return true;
    for (unsigned core = 0; translates && core < NAMEABLE_CORES; core++)
        if (WORKER_NODE_TRANSLATED(core) == coordinates)
            return risc_fault(
                request->risc,
                "NoC %u has no node at (%u, %u), which would be core %u: there are %u cores",
                request->noc, x, y, core, request->chip->setup.cores);
    return risc_fault(request->risc, "NoC %u has no node at (%u, %u)", request->noc, x, y);
}

bool place_at_node(const struct request *request, int node, uint32_t field, uint32_t size,
                   struct place *place)
{
    uint32_t address = FIELD(request, field), mid = FIELD(request, field + NIU_TARGET_MID);
    uint32_t upper = NIU_MID_ADDRESS(mid) | request_upper_word(request, field);
    int worker = noc_worker(node), group = worker == NOC_NOWHERE ? noc_dram_group(node) : 0;
    uint64_t start = (uint64_t)upper << 32 | address;
    *place = (struct place){.node = node, .address = address};
    if (group == NOC_NOWHERE)
        return risc_fault(request->risc, "NoC %u has neither a core nor DRAM at (%u, %u)",
                          request->noc, NOC_NODE_X(NIU_MID_NODE(mid)),
                          NOC_NODE_Y(NIU_MID_NODE(mid)));
    if (worker == NOC_NOWHERE)
        place->dram_offset = (uint64_t)group * DRAM_GROUP_SIZE + address;
    else if (!(place->core = chip_core(request->chip, worker)))
        return false;

    if (place->core && start == address && address >= NOC_REGISTER_SPACE)
        return size + address % sizeof(uint32_t) <= sizeof(uint32_t) ||
               risc_fault(request->risc,
                          "NoC access of %u bytes at 0x%x: a register is reached a word at a time",
                          size, address);
    return start + size <= (place->core ? L1_SIZE : DRAM_GROUP_SIZE) ||
           risc_fault(request->risc, "NoC access of %u bytes at 0x%" PRIx64 " is outside %s", size,
                      start, place->core ? "L1" : "DRAM");
}

bool place_of_field(const struct request *request, uint32_t field, uint32_t size,
                    struct place *place)
{
    uint32_t mid = FIELD(request, field + NIU_TARGET_MID);
    int node;
    /* The hardware ignores them, and so would send the request to some other node. */
    if (mid != (NIU_MID(NIU_MID_NODE(mid)) | NIU_MID_ADDRESS(mid)))
        return risc_fault(request->risc,
                          "the NoC address 0x%x%08x is no single node's: it is a multicast's, or "
                          "its core's index is far too large",
                          mid, FIELD(request, field));
    return place_resolve(request, NIU_MID_NODE(mid), &node) &&
           place_at_node(request, node, field, size, place);
}

bool place_here(const struct request *request, uint32_t field, uint32_t size, struct place *place)
{
    return place_of_field(request, field, size, place) &&
           (place->node == request->node ||
            risc_fault(request->risc, "the NoC request's answer would go to another node"));
}

/* Alignment.md */
static unsigned alignment_between(const struct place *from, const struct place *to)
{
    if (is_register(from))
        return sizeof(uint32_t);
    return from->core || is_register(to) ? NOC_ALIGNMENT : NOC_DRAM_READ_ALIGNMENT;
}

bool place_check_copy(const struct request *request, const struct place *from,
                      const struct place *to, uint32_t size)
{
    unsigned alignment = alignment_between(from, to);
    if (is_register(to) && size != sizeof(uint32_t))
        return risc_fault(request->risc, "NoC write of %u bytes to the 32-bit register 0x%x", size,
                          to->address);
    if ((from->address - to->address) % alignment != 0)
        return risc_fault(request->risc, "unaligned NoC transfer: 0x%x and 0x%x differ modulo %u",
                          from->address, to->address, alignment);
    return from->node != to->node || from->address == to->address ||
           !ranges_overlap(from->address, size, to->address, size) ||
           risc_hazard(request->risc,
                       "the NoC transfer's %u bytes at 0x%x overlap its own destination at 0x%x, "
                       "which then gets old and new bytes mixed",
                       size, from->address, to->address);
}

/* One transfer may overwrite another's result: that is how padded rows are put side by side. */
static bool check_barriers(const struct request *request, const struct place *place, uint32_t size,
                           bool write, uint64_t time)
{
    const struct flags *flags = request->risc->core->flags;
    const struct transfer *transfer =
        transfers_find(&place->core->transfers, place->address, size, write, time,
                       flags ? flags->known.cores[place->core->index].sent : NULL);
    return !transfer || (write && transfer->kind != TRANSFER_WRITE) ||
           risc_hazard(request->risc, "%s", core_explain(place->core, transfer, write));
}

void place_note_transfer(const struct request *request, const struct place *place, uint32_t size,
                         enum transfer_kind kind, uint64_t end)
{
    if (place->core && !is_register(place))
        transfers_add(&place->core->transfers,
                      (struct transfer){place->address, size, end, end - request->time, kind,
                                        request->noc, request->risc->index,
                                        request->risc->core->index});
}

static bool no_register(const struct request *request, const struct place *place)
{
    return risc_fault(request->risc, "NoC access to 0x%x, which is unmapped", place->address);
}

bool place_fetch(const struct request *request, const struct place *place, uint32_t size,
                 uint64_t time, void *buffer, const void **data)
{
    *data = buffer;
    if (is_register(place)) {
        *data = (char *)buffer + place->address % sizeof(uint32_t);
        return core_load(place->core, place->address & -sizeof(uint32_t), buffer, &time) ||
               no_register(request, place);
    }
    if (!place->core)
        return chip_access_dram(request->chip, place->dram_offset, buffer, NULL, size);
    *data = place->core->l1 + place->address;
    const char *why = place->node == request->node
                          ? ordering_explain_read(place->core, place->address, size, time)
                          : NULL;
    return (!why || risc_hazard(request->risc, "the NoC %s", why)) &&
           check_barriers(request, place, size, false, time);
}

bool place_deliver(const struct request *request, const struct place *place, const void *data,
                   uint32_t size, struct interval during)
{
    if (!place->core)
        return chip_access_dram(request->chip, place->dram_offset, NULL, data, size);
    chip_wake(request->chip, place->core, during.end);
    if (is_register(place)) {
        uint32_t value;
        memcpy(&value, data, sizeof value);
        return core_store(place->core, place->address, value, during.end) ||
               no_register(request, place);
    }
    memmove(place->core->l1 + place->address, data, size);
    core_stamp(place->core, place->address, size, during.end);
    return check_barriers(request, place, size, true, during.start);
}
