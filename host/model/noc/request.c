/* What a store to NIU_COMMAND starts: the rules for every request, its packets, and reads. */
#include "host/model/noc/request.h"

static bool request_read(const struct request *request, uint32_t size)
{
    struct place from, to;
    if (!place_of_field(request, NIU_TARGET_LOW, size, &from) ||
        !place_here(request, NIU_RETURN_LOW, size, &to) ||
        !place_check_copy(request, &from, &to, size))
        return false;

    struct noc *fabric = &request->chip->noc;
    struct interval asked = packet_send(request, from.node, 0).arrival,
                    ready = delayed(asked, TIME_NIU_L1);
    if (!from.core)
        ready =
            delayed(noc_use_dram(fabric, from.dram_offset, size, false, asked), TIME_DRAM_LATENCY);
    struct interval arrival =
        noc_send(fabric, request->noc, from.node, to.node, size, ready).arrival;
    arrival.end += packet_delay(request);

    /* A read follows the writes that took its channel before it (Ordering.md). */
    uint64_t read_at = asked.end;
    if (from.core && request->channel != NOC_ANY_CHANNEL) {
        read_at = later(read_at, request->niu->channels[request->channel].landed[from.core->index]);
        arrival.end = later(arrival.end, read_at);
    }

    uint32_t buffer[NOC_MAX_PACKET_SIZE / sizeof(uint32_t)];
    const void *data;
    if (!place_fetch(request, &from, size, read_at, buffer, &data) ||
        !place_deliver(request, &to, data, size, arrival))
        return false;
    place_note_transfer(request, &to, size, TRANSFER_READ, arrival.end);
    packet_count(request, NIU_READS_SENT, request->niu->sending_until, 1);
    packet_count(request, NIU_READS_ANSWERED, arrival.end, 1);
    packet_count_until(request, NIU_OUTSTANDING(0), arrival.end, 1);
    packet_finish(request, "read", arrival.end);
    return true;
}

/* NULL, or what is wrong with the request's flags (MemoryMap.md). */
static const char *bad_flags(const struct request *request)
{
    uint32_t control = CONTROL(request), kind = control & NIU_KIND_MASK;
    unsigned channel = NIU_CONTROL_CHANNEL(control);
    bool multicast = control & NIU_BROADCAST;
    if (kind == NIU_KIND_MASK || control & NIU_CONTROL_RESERVED)
        return "sets reserved bits";
    if (multicast && kind != NIU_WRITE)
        return "is a multicast, which only a write can be";
    if (control & NIU_STATIC &&
        (channel >= NOC_REQUEST_CHANNELS || multicast != (channel >= NIU_BROADCAST_CHANNEL)))
        return "names a virtual channel of the wrong class";
    if (kind == NIU_WRITE &&
        FIELD(request, NIU_PACKET_TAG) & (NIU_TAG_TO_OVERLAY | NIU_TAG_STORE_HEADER))
        return "is for an overlay stream or stores its header twice, which is not modelled";
#ifdef NIU_BROADCAST_EXCLUDE
    if (multicast && FIELD(request, NIU_BROADCAST_EXCLUDE))
        return "leaves out a corner of its rectangle, which is not modelled";
#endif
    return NULL;
}

/* What the requests of a linked transaction must have in common. */
static struct niu_route route_of(const struct request *request)
{
    uint32_t control = CONTROL(request);
    bool is_write = (control & (NIU_KIND_MASK | NIU_INLINE)) == NIU_WRITE;
    uint32_t mid = FIELD(request, is_write ? NIU_RETURN_MID : NIU_TARGET_MID);
    struct niu_route route = {.last = noc_resolve(request->noc, NIU_MID_NODE(mid)),
                              .first = NOC_NOWHERE};
    if (control & NIU_BROADCAST) {
        route.first = noc_resolve(request->noc, NIU_MID_FIRST_NODE(mid));
        route.y_major = control & NIU_BROADCAST_Y_MAJOR;
    }
    return route;
}

static bool follow_link(struct request *request)
{
    struct niu *niu = request->niu;
    uint32_t control = CONTROL(request);
    request->follows_link = niu->linked;
    request->channel = control & NIU_STATIC ? NIU_CONTROL_CHANNEL(control) : NOC_ANY_CHANNEL;
    if (!niu->linked && !(control & NIU_LINKED))
        return true;

    struct niu_route route = route_of(request), *link = &niu->link;
    if (request->channel == NOC_ANY_CHANNEL)
        request->channel = niu->linked ? link->channel : NIU_LINKED_CHANNEL;
    route.channel = request->channel;
    if (niu->linked && (route.first != link->first || route.last != link->last ||
                        route.y_major != link->y_major || route.channel != link->channel))
        return risc_fault(request->risc,
                          "the NoC request follows a linked one, but to another destination or on "
                          "another channel, which would stop the whole NoC");
    *link = route;
    niu->linked = control & NIU_LINKED;
    return true;
}

static void accept(const struct request *request, unsigned initiator)
{
    request->niu->free_at[initiator] = packet_start(request);
    packet_count(request, NIU_COMMANDS_ACCEPTED, request->niu->free_at[initiator], 1);
}

/* The NIU itself cuts a long transfer into packets (Counters.md). */
static bool transfer(const struct request *request, unsigned initiator)
{
    bool (*send)(const struct request *, uint32_t) =
        (CONTROL(request) & NIU_KIND_MASK) == NIU_READ ? request_read : request_write;
    uint32_t *length = &FIELD(request, NIU_LENGTH), *target = &FIELD(request, NIU_TARGET_LOW),
             *back = &FIELD(request, NIU_RETURN_LOW);
    if (request_upper_word(request, NIU_LENGTH))
        return risc_fault(request->risc, "a NoC request of 4 GiB or more");
    if (*length == 0)
        return risc_fault(request->risc, "a NoC request of 0 bytes");
    if (*length > NOC_MAX_PACKET_SIZE && (*target | *back) % NOC_FLIT_SIZE != 0)
        return risc_fault(request->risc,
                          "unaligned NoC request of more than a packet: 0x%x and 0x%x must be "
                          "multiples of %u",
                          *target, *back, NOC_FLIT_SIZE);
    while (*length > NOC_MAX_PACKET_SIZE) {
        if (!send(request, NOC_MAX_PACKET_SIZE))
            return false;
        *length -= NOC_MAX_PACKET_SIZE;
        *target += NOC_MAX_PACKET_SIZE;
        *back += NOC_MAX_PACKET_SIZE;
        accept(request, initiator);
        request->niu->splitting_until = request->niu->free_at[initiator];
    }
    return send(request, *length);
}

bool niu_send(struct risc *risc, unsigned noc, unsigned initiator, uint64_t time)
{
    struct core *core = risc->core;
    struct niu *niu = &core->nius[noc];
    struct request request = {
        risc,         core->chip, niu, noc, WORKER_NODE(core->index), niu->initiators[initiator],
        .time = time,
    };
    uint32_t control = CONTROL(&request), length = FIELD(&request, NIU_LENGTH);
    const char *wrong = bad_flags(&request);
    if (wrong)
        return risc_fault(risc, "the NoC request 0x%x %s", control, wrong);
    if (time < niu->splitting_until)
        return risc_fault(
            risc, "a command on NoC %u while a long request is being cut into packets", noc);
    if (!follow_link(&request))
        return false;

    accept(&request, initiator);
    if ((control & NIU_KIND_MASK) == NIU_ATOMIC)
        return request_atomic(&request, length);
    if ((control & NIU_KIND_MASK) == NIU_WRITE && control & (NIU_INLINE | NIU_BYTE_ENABLES))
        return request_write_bytes(
            &request, (uint64_t)request_upper_word(&request, NIU_LENGTH) << 32 | length);
    return transfer(&request, initiator);
}
