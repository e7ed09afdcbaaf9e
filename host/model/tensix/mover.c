/*
 * The mover, which copies and clears memory in units of 16 bytes, and the TDMA registers through
 * which the RISCs command it. A command runs as it is written, and is stamped with its time.
 */
#include <string.h>

#include "host/model/tensix/registers.h"

enum {
    STATUS_IDLE = TDMA_QUEUE_EMPTY | TDMA_PARAMETERS_EMPTY | TDMA_QUEUE_ROOM(TDMA_QUEUE_COMMANDS)
};

/* `size` bytes at `address`, or NULL if they are not all in L1. */
static uint8_t *reach_l1(struct tensix *tensix, uint64_t address, uint32_t size, bool write,
                         struct interval time)
{
    const struct tensix_core *core = &tensix->core;
    if (address + size > core->l1_size)
        return NULL;
    /* The core learns when the bytes arrive. A register store has no PC to report an objection at.
     */
    if (write && size && core->l1_access)
        core->l1_access(core->context, address, size, true, time.start, time.end);
    return core->l1 + address;
}

static bool move_to_config(struct tensix *tensix, uint64_t offset, const uint8_t *from,
                           uint32_t size, struct interval time)
{
    if (offset + size > sizeof tensix->config)
        return false;
    for (uint32_t at = 0; at < size; at += sizeof(uint32_t)) {
        struct register_write write = {0, time.start, time.end, BY_INSTRUCTION};
        if (from)
            memcpy(&write.value, from + at, sizeof write.value);
        unsigned word = (offset + at) / sizeof(uint32_t);
        config_write(tensix, word / CFG_WORDS, word % CFG_WORDS, write);
    }
    return true;
}

/* False if the move leaves the memories that the mover can reach. */
static bool move(struct tensix *tensix, const uint32_t *parameters, uint64_t now)
{
    struct mover *mover = &tensix->mover;
    uint32_t units = (uint16_t)parameters[MOVER_SIZE], size = units * CFG_L1_UNIT;
    enum mover_mode mode = parameters[MOVER_MODE] % MOVER_MODES;
    bool copies = mode == MOVER_COPY_OUT_OF_L1 || mode == MOVER_COPY_WITHIN_L1;
    struct interval time = {later(now, mover->free), 0};
    time.end = mover->free =
        time.start + (copies ? divide_up(units * TIME_MOVER_BURST, MOVER_BURST_UNITS) : units);

    uint64_t source = (uint64_t)parameters[MOVER_SOURCE] * CFG_L1_UNIT;
    uint64_t target = (uint64_t)parameters[MOVER_TARGET] * CFG_L1_UNIT;
    const uint8_t *from = copies ? reach_l1(tensix, source, size, false, time) : NULL;
    if (copies && !from)
        return false;
    uint8_t *to = NULL;
    if (mode == MOVER_CLEAR_L1 || mode == MOVER_COPY_WITHIN_L1)
        to = reach_l1(tensix, target, size, true, time);
    else if (target < MOVER_INSTRUCTION_RAM)
        return move_to_config(tensix, target, from, size, time);
    else if (target + size <= MOVER_INSTRUCTION_RAM + NCRISC_IRAM_SIZE &&
             tensix->core.instruction_ram)
        to = tensix->core.instruction_ram + (target - MOVER_INSTRUCTION_RAM);
    if (to && from)
        memmove(to, from, size);
    else if (to)
        memset(to, 0, size);
    return to;
}

static bool write_l1(struct tensix *tensix, uint32_t command, uint64_t now)
{
    const uint32_t *parameters = tensix->mover.parameters;
    uint32_t size = command & TDMA_WRITE_64_BITS ? sizeof(uint64_t) : sizeof(uint32_t);
    if ((command & TDMA_WRITE_TO_L1) != TDMA_WRITE_TO_L1)
        return false;
    uint8_t *to = reach_l1(tensix, parameters[MOVER_SOURCE], size, true,
                           (struct interval){now, now + TIME_SCALAR_STORE});
    if (to)
        memcpy(to, &parameters[MOVER_SIZE], size);
    return to;
}

static bool run_command(struct tensix *tensix, uint32_t command, uint64_t now)
{
    bool has_parameters = !(command & TDMA_COMPACT);
    switch ((uint8_t)command) {
    case TDMA_MOVE:
        return has_parameters && move(tensix, tensix->mover.parameters, now);
    case TDMA_WRITE:
        return has_parameters && write_l1(tensix, command, now);
    default:
        return (uint8_t)command == TDMA_WAIT || (uint8_t)command == TDMA_NOP;
    }
}

/* XMOV holds its thread only until the mover can start. */
const char *mover_execute(struct thread *thread)
{
    const uint32_t parameters[MOVER_PARAMETERS] = {
        [MOVER_SOURCE] = config_sample(thread, CFG_MOVER_SOURCE),
        [MOVER_TARGET] = config_sample(thread, CFG_MOVER_TARGET),
        [MOVER_SIZE] = config_sample(thread, CFG_MOVER_SIZE),
        [MOVER_MODE] = config_sample(thread, CFG_MOVER_MODE),
    };
    if (!ISA_IS(XMOV, thread->word))
        return thread_fail(thread, TENSIX_UNSUPPORTED, "not modelled");
    thread->now = later(thread->now, thread->tensix->mover.free);
    if (!move(thread->tensix, parameters, thread->now))
        return thread_fail(thread, TENSIX_BAD_ADDRESS,
                           "leaves the memories that the mover reaches");
    return NULL;
}

bool mover_store(struct tensix *tensix, uint32_t address, uint32_t value, uint64_t time)
{
    if (address == TDMA_COMMAND)
        return run_command(tensix, value, time);
    uint32_t index = (address - TDMA_PARAMETER(0)) / sizeof value;
    if (index < MOVER_PARAMETERS)
        tensix->mover.parameters[index] = value;
    return index < MOVER_PARAMETERS;
}

/* A load of the status stands for the whole loop that polls it: it lasts until the mover is idle.
 */
bool mover_load(struct tensix *tensix, uint32_t address, uint32_t *value, uint64_t *time)
{
    *value = address == TDMA_STATUS ? STATUS_IDLE : 0;
    if (address == TDMA_STATUS)
        *time = later(*time, tensix->mover.free);
    return address >= TDMA_PARAMETER(0) && address <= TDMA_STATUS;
}
