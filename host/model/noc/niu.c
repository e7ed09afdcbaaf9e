/* An NIU's registers. request.c has what a command does. */
#include "host/model/noc/niu.h"

#include "host/model/chip.h"

void niu_init(struct core *core, unsigned noc)
{
    uint32_t *config = core->nius[noc].config;
    config[NIU_CONFIG_SWITCHES] = NIU_CONFIG_TRANSLATES;
    config[NIU_CONFIG_SKIPPED_COLUMNS] = (1 << NOC_WIDTH) - 1;
    config[NIU_CONFIG_SKIPPED_ROWS] = (1 << NOC_HEIGHT) - 1;
    for (unsigned i = 0; i < core->chip->setup.cores; i++) {
        unsigned node = NOC_NODE_ON(noc, WORKER_NODE(i));
        config[NIU_CONFIG_SKIPPED_COLUMNS] &= ~(1 << NOC_NODE_X(node));
        config[NIU_CONFIG_SKIPPED_ROWS] &= ~(1 << NOC_NODE_Y(node));
    }
}

bool niu_takes_multicasts(const struct core *core, unsigned noc)
{
    const uint32_t *config = core->nius[noc].config;
    unsigned node = NOC_NODE_ON(noc, WORKER_NODE(core->index));
    return !((config[NIU_CONFIG_SKIPPED_COLUMNS] >> NOC_NODE_X(node) |
              config[NIU_CONFIG_SKIPPED_ROWS] >> NOC_NODE_Y(node)) &
             1);
}

/* The word at `index` of the two tables of coordinates. */
static uint32_t translation_word(unsigned noc, unsigned index)
{
    enum { ENTRIES = 32 / NIU_TRANSLATION_ENTRY_BITS };
    uint32_t word = 0;
    for (unsigned i = 0; i < ENTRIES; i++)
        word |= noc_translation_entry(noc, index / NIU_TRANSLATION_WORDS,
                                      index % NIU_TRANSLATION_WORDS * ENTRIES + i)
                << NIU_TRANSLATION_ENTRY_BITS * i;
    return word;
}

static bool is_status(uint32_t offset)
{
#ifdef NIU_STATUS
    return offset == NIU_STATUS;
#else
    (void)offset;
    return false;
#endif
}

static bool is_config(uint32_t offset)
{
    return offset >= NIU_CONFIG_WORD(0) && offset < NIU_CONFIG_WORD(NIU_CONFIG_WORDS);
}

/* The index of the counter at `offset`, or NIU_COUNTERS if none that is modelled lies there. */
static unsigned counter_at(uint32_t offset)
{
    uint32_t index = (offset - NIU_COUNTER(0)) / sizeof(uint32_t);
    switch (index) {
    case NIU_ATOMICS_ANSWERED:
    case NIU_WRITES_ACKNOWLEDGED:
    case NIU_READS_ANSWERED:
    case NIU_COMMANDS_ACCEPTED:
    case NIU_READS_SENT:
    case NIU_ATOMICS_SENT:
    case NIU_POSTED_ATOMICS_SENT:
    case NIU_WRITES_SENT:
    case NIU_POSTED_WRITES_SENT:
        return index;
    default:
        return index >= NIU_OUTSTANDING(0) && index < NIU_COUNTERS ? index : NIU_COUNTERS;
    }
}

static uint32_t load_counter(struct core *core, unsigned noc, unsigned index, uint64_t *time)
{
    uint32_t value = timeline_get(core_timeline(core, &core->nius[noc].counters[index]), time);
    bool outstanding = index >= NIU_OUTSTANDING(0) && index < NIU_WRITES_OUTGOING(0);
    if (index == NIU_READS_ANSWERED || outstanding)
        transfers_look(&core->transfers, noc, TRANSFER_READ, *time);
    if (index == NIU_WRITES_ACKNOWLEDGED || index >= NIU_OUTSTANDING(0))
        transfers_look(&core->transfers, noc, TRANSFER_WRITE, *time);
    if (index == NIU_WRITES_SENT || index == NIU_POSTED_WRITES_SENT)
        transfers_look(&core->transfers, noc, TRANSFER_WRITE, *time + TIME_NIU_SENT_EARLY);
    return index >= NIU_OUTSTANDING(0) ? (uint8_t)value : value;
}

/* The initiators whose being busy the register at `offset` shows, a bit for each. */
static unsigned initiators_shown(uint32_t offset)
{
    if (is_status(offset))
        return (1 << NIU_INITIATORS) - 1;
    if (offset < NIU_INITIATOR(NIU_INITIATORS) && offset % NIU_INITIATOR_SIZE == NIU_COMMAND)
        return 1 << offset / NIU_INITIATOR_SIZE;
    return 0;
}

bool niu_load(struct core *core, unsigned noc, uint32_t offset, uint32_t *value, uint64_t *time)
{
    struct niu *niu = &core->nius[noc];
    unsigned counter = counter_at(offset);
    unsigned initiator = offset / NIU_INITIATOR_SIZE, field = offset % NIU_INITIATOR_SIZE;
    if (initiator >= NIU_INITIATORS)
        return false;

    if (counter < NIU_COUNTERS) {
        *value = load_counter(core, noc, counter, time);
    } else if (field < NIU_COMMAND) {
        *value = niu->initiators[initiator][field / sizeof *value];
    } else if (field == NIU_COMMAND) {
        *value = *time < niu->free_at[initiator];
    } else if (field == NIU_NODE_ID) {
        *value = NOC_NODE_ON(noc, WORKER_NODE(core->index)) | NIU_NODE_ID_GRID |
                 (noc == 0 ? NIU_NODE_ID_X_FIRST : 0);
    } else if (is_config(offset)) {
        *value = niu->config[(offset - NIU_CONFIG_WORD(0)) / sizeof *value];
    } else if (offset >= NIU_TRANSLATION(0, 0) && offset < NIU_TRANSLATED_ID) {
        *value = translation_word(noc, (offset - NIU_TRANSLATION(0, 0)) / sizeof *value);
    } else if (offset == NIU_TRANSLATED_ID) {
        *value = WORKER_NODE_TRANSLATED(core->index);
    } else if (is_status(offset)) {
        *value = 0;
        for (unsigned i = 0; i < NIU_INITIATORS; i++)
            *value |= (*time < niu->free_at[i]) << i;
    } else {
        return false;
    }
    return true;
}

uint64_t niu_next_change(struct core *core, unsigned noc, uint32_t offset, uint64_t time)
{
    struct niu *niu = &core->nius[noc];
    unsigned counter = counter_at(offset);
    if (counter < NIU_COUNTERS)
        return timeline_next(core_timeline(core, &niu->counters[counter]), time);
    uint64_t next = NEVER;
    for (unsigned i = 0; i < NIU_INITIATORS; i++)
        if (initiators_shown(offset) >> i & 1 && niu->free_at[i] > time)
            next = earlier(next, niu->free_at[i]);
    return next;
}

bool niu_configure(struct core *core, unsigned noc, uint32_t offset, uint32_t value, uint64_t time)
{
    struct niu *niu = &core->nius[noc];
    if (offset == NIU_CLEAR_OUTSTANDING) {
        for (unsigned i = 0; i < NIU_TRANSACTIONS; i++)
            if (value >> i & 1 && niu->counters[NIU_OUTSTANDING(i)])
                timeline_set(niu->counters[NIU_OUTSTANDING(i)], time, 0);
        return true;
    }
    if (!is_config(offset) ||
        (offset == NIU_CONFIG_WORD(NIU_CONFIG_SWITCHES) && value & NIU_TILE_CLOCK_OFF))
        return false;
    niu->config[(offset - NIU_CONFIG_WORD(0)) / sizeof value] = value;
    return true;
}

bool niu_store(struct risc *risc, unsigned noc, uint32_t offset, uint32_t value, uint64_t time)
{
    struct niu *niu = &risc->core->nius[noc];
    unsigned initiator = offset / NIU_INITIATOR_SIZE, field = offset % NIU_INITIATOR_SIZE;
    if (initiator >= NIU_INITIATORS || field > NIU_COMMAND)
        return niu_configure(risc->core, noc, offset, value, time) ||
               risc_fault(risc, "store to 0x%x, an NIU register that is read-only or not modelled",
                          NIU_BASE(noc) + offset);
    if (time < niu->free_at[initiator])
        return risc_fault(risc, "store to initiator %u of NoC %u while its NIU_COMMAND is busy",
                          initiator, noc);
    if (field == NIU_COMMAND && !chip_noc_is_open(risc->core->chip, risc)) {
        risc->state = RISC_HELD;
        return false;
    }
    if (field == NIU_COMMAND)
        return !(value & NIU_SEND) || niu_send(risc, noc, initiator, time);
    niu->initiators[initiator][field / sizeof value] = value;
    return true;
}
