#include "host/device/card/cores.h"

#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include CHIP_FILE(traits.h)

enum {
    ALL_SEMAPHORES = (1 << SEMAPHORE_COUNT) - 1,
    /* A queue can look empty while a few words wait beyond it, or while an unfinished REPLAY
     * records up to 32. This many rounds push more than both together. */
    QUIET_ROUNDS = 20,
    MOST_ROUNDS = 200,
};

static cradle_status reset_units(struct pcie *pcie, uint32_t node)
{
    uint32_t landed;
    TRY(pcie_write_word(pcie, node, SOFT_RESET, SOFT_RESET_ALL_RISCS | SOFT_RESET_COPROCESSOR));
    TRY(pcie_read_word(pcie, node, SOFT_RESET, &landed)); /* A few cycles of reset are too few. */
    return pcie_write_word(pcie, node, SOFT_RESET, SOFT_RESET_ALL_RISCS);
}

static cradle_status push(struct pcie *pcie, uint32_t node, uint32_t threads, uint32_t word)
{
    uint32_t taken = DEBUG_QUEUE_TAKE(DEBUG_QUEUE_ALL_THREADS);
    TRY(pcie_write_word(pcie, node, DEBUG_QUEUE_WORD, word));
    TRY(pcie_write_word(pcie, node, DEBUG_QUEUE_CONTROL, taken));
    return pcie_write_word(pcie, node, DEBUG_QUEUE_CONTROL, taken | DEBUG_QUEUE_PUSH(threads));
}

/* After a reset of the units, so that it waits for nothing unless three threads do it. */
static cradle_status give_banks_to_fpu(struct pcie *pcie, uint32_t node, uint32_t threads)
{
#if UNPACR_NOP_HANDS_OVER_ALONE
    return push(pcie, node, threads, ISA(SETDVALID, .flip_srcb = 1, .flip_srca = 1));
#else
    uint32_t mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_WAIT_LIKE_UNPACR | UNPACR_NOP_AND_SETDVALID;
    TRY(push(pcie, node, threads, ISA(UNPACR_NOP, .mode = mode)));
    return push(pcie, node, threads, ISA(UNPACR_NOP, .which_unpacker = 1, .mode = mode));
#endif
}

/*
 * No reset reaches a thread's latched wait or the instructions behind it, so they have to run out.
 * Each round grants whatever a thread can wait for: a reset gives the Src banks to the unpackers,
 * and the threads that are free leave no semaphore empty or full and, if one is stuck, give the
 * banks to the matrix unit.
 */
static cradle_status drain_threads(struct pcie *pcie, uint32_t node, bool *drained)
{
    unsigned quiet = 0;
    for (unsigned round = 0; round < MOST_ROUNDS && quiet < QUIET_ROUNDS; round++) {
        uint32_t status;
        TRY(reset_units(pcie, node));
        TRY(pcie_read_word(pcie, node, DEBUG_QUEUE_STATUS, &status));
        uint32_t threads = DEBUG_QUEUE_EMPTY(status);
        quiet = threads == DEBUG_QUEUE_ALL_THREADS ? quiet + 1 : 0;
        TRY(push(pcie, node, threads,
                 ISA(SEMINIT, .new_max = SEMAPHORE_MAX, .new_value = 1,
                     .semaphore_mask = ALL_SEMAPHORES)));
        TRY(quiet ? push(pcie, node, threads, ISA(NOP, )) : give_banks_to_fpu(pcie, node, threads));
    }
    *drained = quiet == QUIET_ROUNDS;
    if (*drained)
        TRY(push(pcie, node, DEBUG_QUEUE_ALL_THREADS,
                 ISA(SEMINIT, .new_max = SEMAPHORE_MAX, .semaphore_mask = ALL_SEMAPHORES)));
    return pcie_write_word(pcie, node, DEBUG_QUEUE_CONTROL, 0);
}

/* Firmware clears an initiator's other upper words as it boots, but ttsim refuses it this one. */
static cradle_status clear_upper_lengths(struct pcie *pcie, uint32_t node)
{
#if NIU_HAS_UPPER_WORDS
    for (unsigned noc = 0; noc < NOC_COUNT; noc++)
        for (unsigned i = 0; i < NIU_INITIATORS; i++)
            TRY(pcie_write_word(pcie, node, NIU_BASE(noc) + NIU_INITIATOR(i) + NIU_LENGTH_UPPER,
                                0));
#endif
    (void)pcie, (void)node;
    return CRADLE_OK;
}

cradle_status core_reset_whole(struct pcie *pcie, uint32_t node)
{
    bool drained;
    TRY(pcie_reset(&pcie->device, node, SOFT_RESET_ALL_RISCS));
    TRY(drain_threads(pcie, node, &drained));
    if (!drained)
        return fail(CRADLE_ERROR_DEVICE,
                    "an earlier program left the coprocessor of the core at %u,%u deadlocked: "
                    "reset the card with tt-smi -r",
                    NOC_NODE_X(node), NOC_NODE_Y(node));
    TRY(clear_upper_lengths(pcie, node));
    return reset_units(pcie, node);
}

/* The driver writes only one word for a process that has died. That is enough to send a broadcast
 * which waits in an initiator that firmware does not use. */
cradle_status cores_prepare_stop(struct pcie *pcie, struct noc_word *trigger)
{
    uint32_t first = WORKER_NODE_TRANSLATED(0), last = WORKER_NODE_TRANSLATED(CORE_COUNT - 1);
    uint32_t initiator = NIU_BASE(0) + NIU_INITIATOR(NIU_INITIATORS - 1);
    const struct {
        uint32_t offset, value;
    } fields[] = {
        {NIU_TARGET_LOW, SOFT_RESET},
        {NIU_TARGET_MID, NIU_MID_BROADCAST(first, last)},
#if NIU_HAS_UPPER_WORDS
        {NIU_TARGET_UPPER, 0},
        {NIU_BROADCAST_EXCLUDE, 0},
#endif
        {NIU_PACKET_TAG, 0},
        {NIU_CONTROL, NIU_CONTROL_BROADCAST_WORD},
        {NIU_LENGTH, NIU_LENGTH_WORD(SOFT_RESET)},
        {NIU_DATA, SOFT_RESET_ALL_RISCS},
    };
    for (unsigned i = 0; i < sizeof fields / sizeof *fields; i++)
        TRY(pcie_write_word(pcie, first, initiator + fields[i].offset, fields[i].value));
    *trigger = (struct noc_word){first, initiator + NIU_COMMAND, NIU_SEND};
    return CRADLE_OK;
}
