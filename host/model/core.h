/* A Tensix core: five RISCs, L1, the coprocessor, two NIUs and the registers that they share. */
#ifndef CRADLE_MODEL_CORE_H
#define CRADLE_MODEL_CORE_H

#include "host/model/noc/flags.h"
#include "host/model/noc/niu.h"
#include "host/model/noc/transfers.h"
#include "host/model/riscv/risc.h"
#include "host/model/tensix/tensix.h"

enum { STREAM_REGISTERS = 4, L1_STAMPS = 512, BOOT_REGISTERS = 7 };

/* A write of up to this many bytes may be a flag that someone polls. */
enum { L1_FLAG_BYTES = 16 };

struct core {
    struct chip *chip;
    unsigned index;
    uint8_t *l1;
    struct tensix *tensix;
    struct tensix_counters at_begin;
    uint32_t soft_reset, clock_high, boot_registers[BOOT_REGISTERS];
    bool code_changed; /* an instruction cache was flushed; the hart's owner clears this */
    char message[TENSIX_TEXT_SIZE];

    struct risc riscs[RISC_COUNT];
    struct niu nius[NOC_COUNT];
    struct timeline *streams[STREAM_COUNT][STREAM_REGISTERS];
    struct transfers transfers;
    struct flags *flags; /* or NULL */

    /* L1 keeps no history: only when some words were last written, and when any block was. */
    struct l1_stamp {
        uint32_t address;
        uint64_t time;
    } stamps[L1_STAMPS];
    uint64_t l1_written;
    uint64_t stores_settled; /* by then the RISCs' stores have reached L1, fenced or not */

    uint32_t instruction_ram[NCRISC_IRAM_SIZE / RV32_SIZE];
};

/* With every RISC in reset. NULL if out of memory. */
struct core *core_create(struct chip *chip, unsigned index, uint8_t *l1);
void core_destroy(struct core *core);

/* Gives it a new coprocessor. False, with the old one kept, if out of memory. */
bool core_renew_coprocessor(struct core *core);

/*
 * The registers that the RISCs, the coprocessor, the NoC and the host all reach. False if there is
 * none at `address`. Only a RISC can make an NIU send: that is niu_store.
 */
bool core_load(struct core *core, uint32_t address, uint32_t *value, uint64_t *time);
bool core_store(struct core *core, uint32_t address, uint32_t value, uint64_t time);
uint64_t core_next_change(struct core *core, uint32_t address, uint64_t time);

/* The timeline in `slot`. Few are ever used, so each is made when it first is. */
struct timeline *core_timeline(struct core *core, struct timeline **slot);

/* Notes a write of L1, so that no one sees it before `time`. */
void core_stamp(struct core *core, uint32_t address, uint32_t size, uint64_t time);

/* When the word at `address` was last written by itself, or 0 if that is not known. */
static inline uint64_t core_written_at(const struct core *core, uint32_t address)
{
    const struct l1_stamp *stamp = &core->stamps[address / sizeof(uint32_t) % L1_STAMPS];
    const struct flag *flag = flags_find(core->flags, address);
    return later(stamp->address == address ? stamp->time : 0, flag ? flag->landed : 0);
}

/* Says why touching `address` collides with `transfer`. Valid until the next call. */
const char *core_explain(struct core *core, const struct transfer *transfer, bool write);

/* Where the word came from that the coprocessor has stopped or is waiting at, and why. */
struct report core_report_word(const struct core *core, const struct tensix_fault *word);

/* After a call has returned TENSIX_FAULT. */
void core_fault_in_coprocessor(struct core *core);

/* Faults if the RISC waits for a mailbox whose sender is in reset, which would lose the wait. */
void core_check_mailbox(struct risc *risc);

/* The cycle by which everything begun on this core has ended. */
uint64_t core_time(const struct core *core);

static inline bool is_niu(uint32_t address)
{
    return address - NIU_BASE(0) < NOC_COUNT * NIU_SIZE;
}

static inline unsigned niu_of(uint32_t address)
{
    return (address - NIU_BASE(0)) / NIU_SIZE;
}

#endif
