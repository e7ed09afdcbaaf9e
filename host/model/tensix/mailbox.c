/* The mailboxes: a short FIFO from each of BRISC and the TRISCs to each. */
#include "host/model/tensix/coprocessor.h"

static unsigned other_risc(uint32_t address)
{
    return (address - MAILBOX(0)) / (MAILBOX(1) - MAILBOX(0));
}

static bool asks_if_ready(uint32_t address)
{
    return address & (MAILBOX_READY(0) - MAILBOX(0));
}

enum tensix_status mailbox_store(struct tensix *tensix, struct tensix_request *request,
                                 uint32_t address, uint32_t value)
{
    /* A sender's four mailboxes share their room. */
    struct ring *outgoing = tensix->mailboxes[request->risc];
    unsigned unread = 0;
    for (unsigned to = 0; to < MAILBOX_RISCS; to++)
        unread += ring_count(&outgoing[to]);
    if (unread == MAILBOX_DEPTH)
        return TENSIX_BLOCKED;
    ring_put(&outgoing[other_risc(address)], MAILBOX_DEPTH, value, &request->time);
    return TENSIX_OK;
}

enum tensix_status mailbox_load(struct tensix *tensix, struct tensix_request *request,
                                uint32_t address, uint32_t *value)
{
    struct ring *mailbox = &tensix->mailboxes[other_risc(address)][request->risc];
    uint64_t sent = ring_first_sent(mailbox, MAILBOX_DEPTH);
    if (asks_if_ready(address)) {
        *value = sent <= request->time;
        return TENSIX_OK;
    }
    if (sent == NEVER)
        return TENSIX_BLOCKED;
    *value = ring_take(mailbox, MAILBOX_DEPTH, &request->time);
    return TENSIX_OK;
}

uint64_t mailbox_next_change(const struct tensix *tensix, const struct tensix_request *request,
                             uint32_t address)
{
    uint64_t sent =
        ring_first_sent(&tensix->mailboxes[other_risc(address)][request->risc], MAILBOX_DEPTH);
    return sent > request->time ? sent : NEVER;
}
