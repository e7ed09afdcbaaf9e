/*
 * A request that an NIU carries out. The bytes move at once; counters and stamps say when they
 * would. Whatever returns a bool here is false after its fault.
 */
#ifndef CRADLE_MODEL_REQUEST_H
#define CRADLE_MODEL_REQUEST_H

#include "host/model/chip.h"

struct request {
    struct risc *risc;
    struct chip *chip;
    struct niu *niu;
    unsigned noc;
    int node;
    uint32_t *fields; /* the initiator's registers */
    uint64_t time;
    unsigned channel;  /* NOC_ANY_CHANNEL where the hardware picks it */
    bool follows_link; /* the request before it was NIU_LINKED */
};

#define FIELD(request, offset) ((request)->fields[(offset) / sizeof(uint32_t)])
#define CONTROL(request)       FIELD(request, NIU_CONTROL)

/* Bits 32 to 63 of an address or of NIU_LENGTH, on a chip that has a register for them. */
static inline uint32_t request_upper_word(const struct request *request, uint32_t field)
{
    return NIU_HAS_UPPER_WORDS ? FIELD(request, field + sizeof(uint32_t)) : 0;
}

/* One end of a request: L1 or a register of `core`, or else DRAM. */
struct place {
    int node;
    struct core *core;
    uint32_t address;
    uint64_t dram_offset;
};

static inline bool is_register(const struct place *place)
{
    return place->core && place->address >= L1_SIZE;
}

/* ---- Places (place.c). `field` is NIU_TARGET_LOW or NIU_RETURN_LOW, with its MID register. */

/* The node that the request means by these coordinates, if there is one to be reached. */
bool place_resolve(const struct request *request, uint32_t coordinates, int *node);

bool place_at_node(const struct request *request, int node, uint32_t field, uint32_t size,
                   struct place *place);
bool place_of_field(const struct request *request, uint32_t field, uint32_t size,
                    struct place *place);
/* The same for a place that must be in the request's own core. */
bool place_here(const struct request *request, uint32_t field, uint32_t size, struct place *place);

/* The rules for copying `size` bytes from one place to the other. */
bool place_check_copy(const struct request *request, const struct place *from,
                      const struct place *to, uint32_t size);

/* Points *data at the bytes, which are put in `buffer` unless they lie in L1. */
bool place_fetch(const struct request *request, const struct place *place, uint32_t size,
                 uint64_t time, void *buffer, const void **data);
bool place_deliver(const struct request *request, const struct place *place, const void *data,
                   uint32_t size, struct interval during);

/* The NoC is using these bytes, until `end`. */
void place_note_transfer(const struct request *request, const struct place *place, uint32_t size,
                         enum transfer_kind kind, uint64_t end);

/* ---- Packets and counters (packet.c) */

/* When the NIU could begin to send the request. */
uint64_t packet_start(const struct request *request);
struct noc_trip packet_send(const struct request *request, int to, uint32_t size);

/* How long after its last flit has arrived a packet's data is in place. */
uint64_t packet_delay(const struct request *request);

/* Takes a write or an atomic to its place, and returns when it takes effect there. */
struct interval packet_land(const struct request *request, const struct place *to, uint32_t size);

/* The same for one that has reached its core's NIU during `arrival`. */
struct interval packet_settle(const struct request *request, const struct place *to,
                              struct interval arrival);

/* When an answer that leaves `node` at `time` is back. */
uint64_t packet_answer(const struct request *request, int node, uint64_t time);

/* Tells the core of `to` that the request has written this one word. */
void packet_flag(const struct request *request, const struct place *to, uint64_t landed);

void packet_count(const struct request *request, unsigned counter, uint64_t time, uint32_t amount);

/* For the counters that rise by one with the command and fall by `fall` at `end`; `first` is
 * transaction 0's. */
void packet_count_until(const struct request *request, unsigned first, uint64_t end, uint32_t fall);

/* The request is over at `end`. */
void packet_finish(const struct request *request, const char *name, uint64_t end);

/* ---- The kinds of request, a packet at a time (write.c and atomic.c; request.c has reads) */

bool request_write(const struct request *request, uint32_t size);
/* NIU_INLINE or NIU_BYTE_ENABLES: `enables` has a bit for each byte. */
bool request_write_bytes(const struct request *request, uint64_t enables);
bool request_atomic(const struct request *request, uint32_t operation);

#endif
