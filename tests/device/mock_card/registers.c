/* A core's soft reset, its threads' queues, and its NIU's broadcasts. */
#include <string.h>

#include "firmware/hw/isa.h"
#include CHIP_FILE(traits.h)
#include "tests/device/mock_card/mock_card.h"

enum {
    SRC_OWNERSHIP_RESET = 3 << 15,
    SRC_BANKS = 2,
    WORDS_PAST_THE_QUEUE = 3, /* which its status does not count */
};
#define QUEUE_CONTROL 0xFFB120A0
#define QUEUE_WORD    0xFFB120A4
#define QUEUE_STATUS  0xFFB120A8

/* Returns false if the word has to wait. SEMWAIT is on an empty semaphore, and MOVA2D frees its
 * bank. */
static bool execute(struct mock_core *core, uint32_t word)
{
    switch (isa_opcode(word)) {
    case OP_SEMINIT:
        core->semaphore = ISA_DECODE(SEMINIT, word).new_value;
        return true;
    case OP_SEMGET:
        core->semaphore -= core->semaphore > 0;
        return true;
    case OP_SEMWAIT:
        return core->semaphore > 0;
    case OP_SETDVALID:
        mock_require(UNPACR_NOP_HANDS_OVER_ALONE, "this chip does not support SETDVALID");
        core->matrix_banks += core->matrix_banks < SRC_BANKS;
        return true;
    case OP_UNPACR_NOP:
        if (ISA_DECODE(UNPACR_NOP, word).which_unpacker)
            return true;
        mock_require(UNPACR_NOP_HANDS_OVER(ISA_DECODE(UNPACR_NOP, word).mode), "no bank is given");
        /* fall through */
    case OP_UNPACR:
        return core->matrix_banks < SRC_BANKS && ++core->matrix_banks;
    case OP_MOVA2D:
        return core->matrix_banks && core->matrix_banks--;
    default:
        return true;
    }
}

static void run_threads(struct mock_core *core)
{
    for (unsigned i = 0; i < MOCK_THREADS;) {
        struct mock_thread *thread = &core->threads[i++];
        if (thread->count && execute(core, thread->words[0])) {
            memmove(thread->words, thread->words + 1, --thread->count * sizeof *thread->words);
            i = 0;
        }
    }
}

static void control_queues(struct mock_core *core, uint32_t control, uint32_t word)
{
    uint32_t pushed = (control & ~core->queue_control) >> 4 & core->queue_control & control;
    core->queue_control = control;
    for (unsigned i = 0; i < MOCK_THREADS; i++) {
        struct mock_thread *thread = &core->threads[i];
        bool room = thread->count < MOCK_QUEUE_WORDS;
        if (pushed >> i & 1) {
            mock_require(room, "a word was pushed to a full queue");
            if (room)
                thread->words[thread->count++] = word;
        }
    }
    run_threads(core);
}

static void broadcast(uint32_t sender, uint32_t initiator)
{
    enum { INLINE_BROADCAST_WRITE = 0x2A, KIND = 0x7F, TO_SENDER = 1 << 17 };
    uint32_t control = mock_peek(sender, initiator + NIU_CONTROL);
    uint32_t corners = mock_peek(sender, initiator + NIU_TARGET_MID);
    uint32_t first = NIU_MID_FIRST_NODE(corners), last = NIU_MID_NODE(corners);
    mock_require((control & KIND) == INLINE_BROADCAST_WRITE, "the request is no inline broadcast");
    for (unsigned i = 0; i < 3 && mock_chip.zero_fields[i]; i++)
        mock_require(!mock_peek(sender, initiator + mock_chip.zero_fields[i]),
                     "the request holds a field of an earlier program's");
    for (unsigned y = NOC_NODE_Y(first); y <= NOC_NODE_Y(last); y++)
        for (unsigned x = NOC_NODE_X(first); x <= NOC_NODE_X(last); x++)
            if (NOC_NODE(x, y) != sender || control & TO_SENDER)
                mock_poke(NOC_NODE(x, y), mock_peek(sender, initiator + NIU_TARGET_LOW),
                          mock_peek(sender, initiator + NIU_DATA));
}

void mock_before_load(uint32_t node, uint32_t address)
{
    if (address != QUEUE_STATUS)
        return;
    uint32_t status = 0;
    for (unsigned i = 0; i < MOCK_THREADS; i++) {
        unsigned count = mock.cores[node].threads[i].count;
        status |= (count < MOCK_QUEUE_WORDS) << i | (count <= WORDS_PAST_THE_QUEUE) << (4 + i);
    }
    mock_poke(node, address, status);
}

void mock_after_store(uint32_t node, uint32_t address)
{
    struct mock_core *core = &mock.cores[node];
    uint32_t value = mock_peek(node, address);
    mock_require(address != SOFT_RESET || !(value & mock_chip.forbidden_resets),
                 "that reset can break the matrix unit");
    if (address == SOFT_RESET && (value & SRC_OWNERSHIP_RESET) == SRC_OWNERSHIP_RESET)
        core->matrix_banks = 0;
    else if (address == SOFT_RESET)
        run_threads(core);
    else if (address == QUEUE_CONTROL)
        control_queues(core, value, mock_peek(node, QUEUE_WORD));
    else if (address - NIU_BASE(0) < NIU_INITIATOR(NIU_INITIATORS) &&
             address % NIU_INITIATOR_SIZE == NIU_COMMAND && value == NIU_SEND)
        broadcast(node, address - NIU_COMMAND);
}
