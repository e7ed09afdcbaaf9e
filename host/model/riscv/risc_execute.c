/* The instructions that the model carries out for a RISC, and the waits that they lead to. */
#include "firmware/hw/isa.h"
#include "host/model/riscv/risc_access.h"

#define STALE_CODE "code has changed, and the instruction cache was not invalidated"

enum { RUN_WORDS = 128, DECODED_WORDS = 1 << 12 };

/* A RISC that has read the same values this often gives way to the others. */
enum { POLLS_BEFORE_YIELDING = 6 };

static uint8_t *memory_at(struct risc *risc, uint32_t address)
{
    return address < L1_SIZE ? risc->core->l1 + address : risc->ram + (address - LOCAL_RAM_BASE);
}

static bool load_memory(struct risc *risc, struct rv32 op, uint32_t address, uint32_t *value)
{
    if (!risc_observe(risc, op, address))
        return false;
    unsigned bits = 8 * op.size;
    *value = 0;
    memcpy(value, memory_at(risc, address), op.size);
    if (op.is_signed)
        *value = isa_signed_field(*value, 0, bits);
    return true;
}

/* ---- The coprocessor */

static bool is_coprocessor(const struct risc *risc, uint32_t address)
{
    return risc->index != RISC_NCRISC &&
           (address >= GPR_BASE || address - MOP_CONFIG_BASE < MOP_CONFIG_SIZE);
}

static struct tensix_request request_now(const struct risc *risc)
{
    return (struct tensix_request){risc->index, risc->pc,
                                   .time = pipeline_drained(&risc->pipeline)};
}

/* The request of an instruction that reaches into the coprocessor. */
static struct tensix_request push_now(struct risc *risc)
{
    struct tensix_request request = request_now(risc);
    calls_note_push(&risc->calls, request.time);
    return request;
}

static bool accepted(struct risc *risc, enum tensix_status status, uint32_t address)
{
    if (status == TENSIX_FAULT) {
        core_fault_in_coprocessor(risc->core);
    } else if (status == TENSIX_BLOCKED) {
        risc->state = RISC_BLOCKED;
        risc->waits_at = address;
        core_check_mailbox(risc);
    }
    return status == TENSIX_OK;
}

static bool holds(const struct risc_code *code, uint32_t pc)
{
    return pc - code->address < sizeof code->words;
}

static uint32_t fetch(const struct risc *risc, const struct risc_code *code, uint32_t pc)
{
    return code && holds(code, pc) ? code->words[(pc - code->address) / RV32_SIZE]
                                   : risc_fetch(risc, pc);
}

static struct rv32 decode(const struct risc *risc, const struct risc_code *code)
{
    /* By address, for all cores. No instruction is zero, so the empty table is valid. */
    static struct {
        uint32_t word;
        struct rv32 op;
    } known[DECODED_WORDS];
    if (code && holds(code, risc->pc))
        return code->ops[(risc->pc - code->address) / RV32_SIZE];
    uint32_t word = risc_fetch(risc, risc->pc), at = risc->pc / RV32_SIZE % DECODED_WORDS;
    if (isa_is_ttinsn(word))
        return (struct rv32){.kind = RV32_TTINSN};
    if (known[at].word != word) {
        known[at].word = word;
        known[at].op = rv32_decode(word);
    }
    return known[at].op;
}

/* The .ttinsn words from `pc` on, as far as the instruction cache has them. */
static bool push_run(struct risc *risc, const struct risc_code *code)
{
    struct pipeline *pipeline = &risc->pipeline;
    struct icache *icache = &pipeline->icache;
    if (risc->index == RISC_NCRISC)
        return risc_fault(risc, "a Tensix instruction, which NCRISC cannot push");
    uint32_t words[RUN_WORDS];
    size_t count = 0, pushed = 0, most = risc->one_at_a_time ? 1 : RUN_WORDS;
    for (uint32_t pc = risc->pc; count < most && pc < L1_SIZE; pc += RV32_SIZE) {
        uint32_t word = fetch(risc, code, pc);
        if (!isa_is_ttinsn(word) || !icache_has(icache, pc))
            break;
        words[count++] = isa_from_ttinsn(word);
    }

    struct tensix_request request = push_now(risc);
    request.fused = RISC_HAS_CSRS && risc->fuses && count > 1;
    enum tensix_status status = tensix_push(risc->core->tensix, &request, words, count, &pushed);
    if (pushed > 0) {
        pipeline->now += (pushed - 1) / (request.fused ? TENSIX_FUSED_WORDS : 1);
        stall(risc, request.time);
        /* The last line began a cycle earlier for each word in it but the last. */
        uint32_t last = request.pc - RV32_SIZE;
        if (icache->line != last / ICACHE_LINE_BYTES) {
            icache->line = last / ICACHE_LINE_BYTES;
            icache->line_time = pipeline->now - last % ICACHE_LINE_BYTES / RV32_SIZE;
        }
        pipeline_store_register(pipeline, INSTRUCTION_BUFFER(0));
        for (size_t more = 1; more < earlier(pushed, STORES_IN_FLIGHT - 1); more++)
            store_queue_add(&pipeline->ready.queue, INSTRUCTION_BUFFER(0), RV32_SIZE,
                            pipeline_work(pipeline));
        risc->pc = request.pc;
    }
    spin_break(&risc->spin);
    return accepted(risc, status, INSTRUCTION_BUFFER(0));
}

/* ---- Registers, and polling them */

/* Whether two loads in a row can differ though no one has acted in between. */
static bool is_volatile(uint32_t address)
{
    if (address - MAILBOX(0) < MAILBOX(RISC_NCRISC) - MAILBOX(0))
        return !(address & (MAILBOX_READY(0) - MAILBOX(0)));
    if (address >= PC_BUFFER(0) && address < MAILBOX(0))
        return address < SEMAPHORE(0) || address >= PC_BUFFER(1);
    return address >= WALL_CLOCK_LOW && address <= WALL_CLOCK_HIGH_LATCHED;
}

static unsigned load_latency(uint32_t address)
{
    if (address < GPR_BASE)
        return TIME_LOAD_REGISTER;
    return is_sync_region(address) ? TIME_LOAD_SYNC : TIME_LOAD_CONFIG;
}

/* The first cycle, from the spin's start on, at which the word is known to differ. */
static uint64_t change_of(struct risc *risc, struct polled_word word)
{
    struct core *core = risc->core;
    struct tensix_request request = {risc->index, risc->pc, .time = risc->spin.since};
    uint32_t value = word.value;
    if (word.address < L1_SIZE) {
        if (l1_word(core, word.address) == word.value)
            return NEVER;
        uint64_t written = core_written_at(core, word.address);
        return later(later(request.time, core->chip->host_time),
                     written ? written : core->l1_written);
    }
    if (is_coprocessor(risc, word.address)) {
        tensix_load(core->tensix, &request, word.address, &value);
        return value != word.value ? request.time
                                   : tensix_next_change(core->tensix, &request, word.address);
    }
    core_load(core, word.address, &value, &request.time);
    return value != word.value ? request.time : core_next_change(core, word.address, request.time);
}

/* Everything since the spin's start was a wait, which ends at `time`. */
static void end_wait(struct risc *risc, uint64_t time)
{
    risc_wait(risc, risc->spin.since, time);
    pipeline_restart(&risc->pipeline, time);
    spin_restart(&risc->spin, time);
}

static bool load_register(struct risc *risc, struct rv32 op, uint32_t address, uint32_t *value)
{
    struct tensix_request request = request_now(risc);
    if (is_coprocessor(risc, address)) {
        request = push_now(risc);
        if (!accepted(risc, tensix_load(risc->core->tensix, &request, address, value), address))
            return false;
    } else if (!core_load(risc->core, address, value, &request.time)) {
        return risc_unmapped(risc, op, address);
    }
    if (!ordering_check_register_load(risc, op, address))
        return false;
    stall(risc, request.time);
    flags_read(risc->core, address, request.time);
    if (is_volatile(address))
        spin_break(&risc->spin);
    else
        spin_note(&risc->spin, risc->pc, address, *value, request.time);
    pipeline_load(&risc->pipeline, op, load_latency(address));
    return true;
}

static bool load(struct risc *risc, struct rv32 op, uint32_t address)
{
    struct spin *spin = &risc->spin;
    const struct polled_word *word = spin_find(spin, address, risc->pipeline.now);
    /* A change between two polls ends the wait as it would if the RISC had been parked. */
    uint64_t change = word && spin->latest_pc == risc->pc ? change_of(risc, *word) : NEVER;
    if (change < risc->pipeline.now && change >= spin->latest)
        end_wait(risc, change);

    uint32_t value, before = risc->registers[op.rd];
    if (!(is_memory(risc, address) ? load_memory : load_register)(risc, op, address, &value))
        return false;
    if (op.rd != 0)
        risc->registers[op.rd] = value;
    if (spin->count == 0 || is_local(risc, address))
        return true;
    if (spin->repeats > POLLS_BEFORE_YIELDING)
        risc->core->chip->slice = 0;
    if (!spin_confirm(spin, risc->registers, risc->ram, risc->ram_start, risc->ram_end))
        return true;
    risc->registers[op.rd] = before;
    risc->state = RISC_POLLING;
    if (DCACHE_SIZE)
        dcache_park(&risc->pipeline.dcache, spin->since);
    end_wait(risc, spin->since);
    return false;
}

static bool store(struct risc *risc, struct rv32 op, uint32_t address)
{
    struct core *core = risc->core;
    uint32_t value = risc->registers[op.rs2];
    if (is_memory(risc, address)) {
        if (!risc_observe(risc, op, address))
            return false;
        memcpy(memory_at(risc, address), &value, op.size);
        return true;
    }
    struct tensix_request request = request_now(risc);
    spin_break(&risc->spin);
    if (is_coprocessor(risc, address)) {
        request = push_now(risc);
        if (!accepted(risc, tensix_store(core->tensix, &request, address, value), address))
            return false;
    } else if (is_niu(address)) {
        if (!niu_store(risc, niu_of(address), address % NIU_SIZE, value, request.time))
            return false;
    } else {
        core->chip->slice--;
        if (!core_store(core, address, value, request.time))
            return risc_unmapped(risc, op, address);
    }
    stall(risc, request.time);
    pipeline_store_register(&risc->pipeline, address);
    return true;
}

/* ---- Instructions */

static bool execute_access(struct risc *risc, struct rv32 op, uint32_t address)
{
    if (!risc_check_access(risc, op, address))
        return false;
    if (op.size != sizeof(uint32_t) && !is_memory(risc, address))
        return address < TDMA_BASE ? risc_unmapped(risc, op, address)
                                   : risc_fault(risc, "%u-byte %s the 32-bit register 0x%x",
                                                op.size, access_name(op), address);
    if (!(op.kind == RV32_LOAD ? load : store)(risc, op, address))
        return false;
    risc->pc += RV32_SIZE;
    return true;
}

static bool execute_other(struct risc *risc, struct rv32 op, const struct risc_code *code)
{
    switch (op.kind) {
    case RV32_TTINSN:
        return push_run(risc, code);
    case RV32_HALT:
        risc->state = RISC_HALTED;
        return false;
    case RV32_PAUSE:
        return risc_fault(risc, "ebreak or ecall, which would pause the RISC for good");
    case RV32_CSR:
    case RV32_ILLEGAL:
        if (RISC_HAS_CSRS && op.kind == RV32_CSR)
            return risc_access_csr(risc, op, fetch(risc, code, risc->pc));
        return risc_fault(risc, "illegal instruction 0x%08x: not RV32IM",
                          fetch(risc, code, risc->pc));
    default:
        return risc_fault(risc, STALE_CODE);
    }
}

/* The hart has no way to stop for it, so it is reported at the RISC's next access to a device. */
static bool check_stale_code(struct risc *risc)
{
    struct icache *icache = &risc->pipeline.icache;
    if (!icache->ran_stale)
        return true;
    icache->ran_stale = false;
    return risc_hazard(risc, "at 0x%x, " STALE_CODE, icache->stale_pc);
}

void risc_execute(struct risc *risc, const struct risc_code *code)
{
    if (!risc_check_stack(risc, risc->registers[RV32_SP]) || !check_stale_code(risc))
        return;
    for (bool first = true; risc_can_fetch(risc, risc->pc); first = false) {
        struct rv32 op = decode(risc, code);
        uint32_t address = risc->registers[op.rs1] + op.offset;
        bool is_access = rv32_is_access(op);
        if (!first && (is_access ? is_memory(risc, address) : op.kind != RV32_TTINSN))
            return;
        pipeline_prepare(&risc->pipeline, risc->pc, op);
        if (!(is_access ? execute_access(risc, op, address) : execute_other(risc, op, code)) ||
            risc->state != RISC_READY || risc->one_at_a_time)
            return;
    }
}

bool risc_retry(struct risc *risc)
{
    uint32_t pc = risc->pc;
    bool woken = risc->state == RISC_POLLING;
    if (woken) {
        uint64_t change = NEVER;
        for (unsigned i = 0; i < risc->spin.count; i++)
            change = earlier(change, change_of(risc, risc->spin.words[i]));
        if (change == NEVER)
            return false;
        /* Each time it wakes costs a cycle at least, so that no RISC can keep time from passing. */
        end_wait(risc, risc->woken = later(change, risc->woken + 1));
    } else if (risc->state == RISC_HELD ? !chip_noc_is_open(risc->core->chip, risc)
                                        : risc->state != RISC_BLOCKED) {
        return false;
    }
    risc->state = RISC_READY;
    risc_execute(risc, NULL);
    return woken || risc->pc != pc;
}
