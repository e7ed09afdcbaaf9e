/* NoC writes: whole ranges or chosen bytes, from L1 or inline, to one node or to a rectangle. */
#include "host/model/noc/multicast.h"
#include "host/model/noc/request.h"

struct write {
    bool is_inline;
    struct place from; /* unless inline */
    const uint8_t *data;
    uint32_t size;
    bool has_enables;
    uint64_t enables; /* a bit for each byte that is written, unless it goes to a register */

    unsigned count;
    struct receiver {
        struct place place;
        struct interval landed;
    } receivers[WORKER_COUNT];
};

static uint32_t destination_field(const struct write *write)
{
    return write->is_inline ? NIU_TARGET_LOW : NIU_RETURN_LOW;
}

/* The chosen bytes are counted from an aligned address, so only their place is checked here. */
static uint32_t located_size(const struct write *write)
{
    return write->has_enables ? 1 : write->size;
}

static uint32_t flit_bytes(const struct write *write)
{
    return write->is_inline ? 0 : write->size;
}

static bool check_aligned(const struct request *request, uint32_t address, unsigned alignment)
{
    return address % alignment == 0 ||
           risc_fault(request->risc,
                      "unaligned NoC write of chosen bytes: 0x%x is no multiple of %u", address,
                      alignment);
}

/* Alignment.md. An inline write to L1 rounds its address down. */
static bool check_enabled_bytes(const struct request *request, const struct write *write,
                                const struct place *to)
{
    if (is_register(to))
        return check_aligned(request, to->address, sizeof(uint32_t)) &&
               (write->is_inline || place_check_copy(request, &write->from, to, sizeof(uint32_t)));
    if (write->is_inline && !to->core)
        return risc_fault(request->risc, "an inline NoC write cannot go to DRAM");
    if (write->is_inline)
        return NIU_INLINE_REACHES_L1 ||
               risc_hazard(request->risc,
                           "erratum: an inline NoC write to L1, here 0x%x, is unsafe on this chip",
                           to->address);
    return check_aligned(request, to->address, NOC_FLIT_SIZE) &&
           check_aligned(request, write->from.address, NOC_FLIT_SIZE);
}

static bool check_receiver(const struct request *request, const struct write *write,
                           const struct place *to)
{
    return write->has_enables ? check_enabled_bytes(request, write, to)
                              : place_check_copy(request, &write->from, to, write->size);
}

static bool send_to_one(const struct request *request, struct write *write)
{
    struct receiver *receiver = &write->receivers[write->count++];
    if (!place_of_field(request, destination_field(write), located_size(write), &receiver->place) ||
        !check_receiver(request, write, &receiver->place))
        return false;
    receiver->landed = packet_land(request, &receiver->place, flit_bytes(write));
    return true;
}

/* The erratum of NOC_CMD_PATH_RESERVE in MemoryMap.md. */
static bool check_reservation(const struct request *request, const struct multicast *multicast)
{
    if (multicast->rival != NOC_NOWHERE)
        return risc_hazard(request->risc,
                           "the multicast meets one from core %d on NoC %u, and a path reservation "
                           "that is refused can hang the NoC: let the two take turns, or use the "
                           "other NoC",
                           noc_worker(multicast->rival), request->noc);
    return !multicast->reserves || multicast->time >= request->niu->multicast_until ||
           risc_hazard(request->risc,
                       "the multicast reserves its path while this core's last one is on its way, "
                       "which can hang the NoC: link the two, or wait for the acknowledgements");
}

static bool send_to_rectangle(const struct request *request, struct write *write)
{
    struct niu *niu = request->niu;
    uint32_t control = CONTROL(request), field = destination_field(write);
    uint32_t mid = FIELD(request, field + NIU_TARGET_MID);
    struct multicast multicast = {
        .noc = request->noc,
        .from = request->node,
        .y_major = control & NIU_BROADCAST_Y_MAJOR,
        .reserves = control & NIU_RESERVE_PATH && !request->follows_link,
        .channel = control & NIU_STATIC ? request->channel : NOC_ANY_CHANNEL,
        .size = flit_bytes(write),
        .time = packet_start(request),
    };
    if (!place_resolve(request, NIU_MID_FIRST_NODE(mid), &multicast.first) ||
        !place_resolve(request, NIU_MID_NODE(mid), &multicast.last))
        return false;
    multicast_send(&request->chip->noc, &multicast);
    niu->sending_until = multicast.departure.end;
    if (!check_reservation(request, &multicast))
        return false;

    for (const struct multicast_stop *stop = multicast.stops;
         stop < multicast.stops + multicast.count; stop++) {
        struct receiver *receiver = &write->receivers[write->count];
        niu->multicast_until = later(niu->multicast_until, stop->arrival.end);
        if (noc_worker(stop->node) >= (int)request->chip->setup.cores ||
            (stop->node == request->node && !(control & NIU_BROADCAST_TO_SENDER)))
            continue;
        if (!place_at_node(request, stop->node, field, located_size(write), &receiver->place))
            return false;
        if (!niu_takes_multicasts(receiver->place.core, request->noc))
            continue;
        if (!check_receiver(request, write, &receiver->place))
            return false;
        receiver->landed = packet_settle(request, &receiver->place, stop->arrival);
        write->count++;
    }
    return true;
}

static bool deliver_range(const struct request *request, const struct place *to,
                          const uint8_t *data, uint32_t size, struct interval landed)
{
    if (!place_deliver(request, to, data, size, landed))
        return false;
    if (size > L1_FLAG_BYTES)
        place_note_transfer(request, to, size, TRANSFER_INCOMING, landed.end);
    if (size == sizeof(uint32_t) && to->core)
        packet_flag(request, to, landed.end);
    return true;
}

static bool deliver(const struct request *request, const struct write *write,
                    const struct receiver *receiver)
{
    const struct place *to = &receiver->place;
    if (!write->has_enables || is_register(to))
        return deliver_range(request, to, write->data,
                             is_register(to) ? sizeof(uint32_t) : write->size, receiver->landed);
    for (uint32_t first = 0, end; first < write->size; first = end + 1) {
        for (end = first; end < write->size && write->enables >> end & 1;)
            end++;
        struct place run = *to;
        run.address += first - to->address % write->size;
        run.dram_offset += first;
        if (end > first &&
            !deliver_range(request, &run, write->data + first, end - first, receiver->landed))
            return false;
    }
    return true;
}

static bool is_own_source(const struct write *write, const struct place *to)
{
    return !write->is_inline && to->node == write->from.node && to->address == write->from.address;
}

/* The acknowledgements count together, once the last is back. */
static void acknowledge(const struct request *request, const struct write *write)
{
    bool acknowledged = CONTROL(request) & NIU_ACKNOWLEDGED;
    uint64_t end = request->niu->sending_until;
    for (const struct receiver *receiver = write->receivers;
         receiver < write->receivers + write->count; receiver++)
        end = later(end, acknowledged
                             ? packet_answer(request, receiver->place.node, receiver->landed.end)
                             : receiver->landed.end);
    if (acknowledged) {
        packet_count(request, NIU_WRITES_ACKNOWLEDGED, end, write->count);
        packet_count_until(request, NIU_OUTSTANDING(0), end, write->count);
    }
    packet_finish(request, CONTROL(request) & NIU_BROADCAST ? "multicast" : "write", end);
}

static bool carry_out(const struct request *request, struct write *write)
{
    struct niu *niu = request->niu;
    write->count = 0;
    if (!(CONTROL(request) & NIU_BROADCAST ? send_to_rectangle : send_to_one)(request, write))
        return false;

    /* A copy onto its own source changes nothing, unless the source changes before it lands. */
    uint64_t sent = niu->sending_until, source_free = sent;
    for (unsigned i = 0; i < write->count; i++)
        if (is_own_source(write, &write->receivers[i].place))
            source_free = write->receivers[i].landed.end;
    if (!write->is_inline && request->channel != NOC_ANY_CHANNEL)
        niu->channels[request->channel].sources_read = source_free;
    for (unsigned i = 0; i < write->count; i++)
        if (!is_own_source(write, &write->receivers[i].place) &&
            !deliver(request, write, &write->receivers[i]))
            return false;

    unsigned counter =
        CONTROL(request) & NIU_ACKNOWLEDGED ? NIU_WRITES_SENT : NIU_POSTED_WRITES_SENT;
    if (write->is_inline) {
        packet_count(request, counter, sent, 1);
    } else {
        place_note_transfer(request, &write->from, write->size, TRANSFER_WRITE, source_free);
        packet_count(request, counter,
                     later(sent, request->time + TIME_NIU_SENT_EARLY) - TIME_NIU_SENT_EARLY, 1);
        packet_count_until(request, NIU_WRITES_OUTGOING(0), sent, 1);
    }
    acknowledge(request, write);
    return true;
}

static bool fetch_source(const struct request *request, struct write *write, uint32_t *buffer)
{
    const void *data;
    if (!place_here(request, NIU_TARGET_LOW, write->size, &write->from) ||
        !place_fetch(request, &write->from, write->size, request->time, buffer, &data))
        return false;
    write->data = data;
    return true;
}

bool request_write(const struct request *request, uint32_t size)
{
    struct write write; /* large, so only what is used is set */
    uint32_t buffer;
    write.is_inline = write.has_enables = false;
    write.size = size;
    return fetch_source(request, &write, &buffer) && carry_out(request, &write);
}

bool request_write_bytes(const struct request *request, uint64_t enables)
{
    struct write write = {.is_inline = CONTROL(request) & NIU_INLINE, .has_enables = true};
    uint32_t words[NOC_ALIGNMENT / sizeof(uint32_t)];
    if (!write.is_inline) {
        write.size = NOC_FLIT_SIZE;
        write.enables = enables;
        return fetch_source(request, &write, words) && carry_out(request, &write);
    }
    for (unsigned i = 0; i < sizeof words / sizeof *words; i++)
        words[i] = FIELD(request, NIU_DATA);
    write.data = (const uint8_t *)words;
    write.size = sizeof words;
    write.enables = (uint32_t)enables | (uint32_t)enables >> sizeof words;
    return carry_out(request, &write);
}
