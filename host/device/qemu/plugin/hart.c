#include "host/device/qemu/plugin/hart.h"

#include "host/device/qemu/plugin/gdb.h"

struct frame {
    uint32_t registers[RV32_REGISTERS];
    uint32_t next;
};

static_assert(offsetof(struct frame, next) == FRAME_NEXT, "the gate's offsets");

extern const uint8_t monitor_image[], monitor_image_end[];
__asm__(".pushsection .rodata\n"
        "monitor_image: .incbin \"" MONITOR_IMAGE "\"\n"
        "monitor_image_end:\n"
        ".popsection");

static struct frame *frame;
static struct risc *risc;   /* on the hart */
static bool escalating;     /* the gate is on its way to the monitor */
static bool scheduled;      /* since the timer last fired */
static bool ticked_in_gate; /* since the last schedule: twice means a loop in there */

/* The instructions of the current block, from risc->pc on, that the clock has not yet counted. */
static const struct rv32 *pending, *pending_end;

void hart_init(void)
{
    memcpy(ram + RAM_MONITOR, monitor_image, monitor_image_end - monitor_image);
    frame = (struct frame *)(ram + RAM_FRAME + FRAME_OFFSET);
    space_init();
}

uint32_t hart_entry(unsigned entry)
{
    uint32_t address;
    memcpy(&address, monitor_image + entry, sizeof address);
    return address;
}

static inline void count_until(const struct rv32 *end)
{
    uint32_t pc = risc->pc;
    for (const struct rv32 *op = pending; op < end; op++, pc += RV32_SIZE)
        pipeline_compute(&risc->pipeline, pc, *op);
    risc->pc = pc;
    pending = end;
}

/* The block has run to its end, and led to `pc`. */
static inline void finish_block(uint32_t pc)
{
    if (pending != pending_end) {
        count_until(pending_end);
        risc_branch(risc, pending_end[-1], pc);
    }
    risc->pc = pc;
}

/* The block has stopped short of its instruction `op`. */
static void cut_block(const struct rv32 *op)
{
    count_until(op);
    pending_end = pending;
}

void hart_enter_block(const struct block *block)
{
    finish_block(block->pc);
    pending = block->ops;
    pending_end = block->ops + block->count;
}

static __attribute__((noinline)) _Noreturn void end_with_fault(void)
{
    for (;;)
        server_yield();
}

void hart_access(const struct rv32 *op, uint32_t address)
{
    count_until(op);
    if (!risc_observe(risc, *op, address))
        end_with_fault();
    risc->pc += RV32_SIZE;
    pending++;
}

/* For an instruction that may have stopped only for the debugger's sake. */
static void execute(void)
{
    const struct code_page *page = space_code(risc->pc);
    if (!risc->one_at_a_time)
        risc_execute(risc, page ? &page->code : NULL);
    else if (gdb_visit(risc))
        risc_execute(risc, NULL);
}

static void schedule(void)
{
    struct risc *next = risc ? chip_schedule(chip, risc) : NULL;
    while (!next) {
        if (chip->state == CHIP_FAULTED)
            end_with_fault();
        server_yield();
        next = chip_schedule(chip, NULL);
    }
    if (next != risc) {
        if (risc)
            risc_detach(risc);
        risc_attach(next, frame->registers, ram + RAM_LOCAL);
        risc = next;
        gdb_choose(risc);
    }
    scheduled = true;
    ticked_in_gate = false;
    gdb_heed_interrupt();
    space_enter(risc);
}

/* QEMU has never translated a stub that is still empty, so the plugin can write it unnoticed. */
static uint32_t stub_for(uint32_t pc)
{
    uint32_t offset = pc / RV32_SIZE * STUB_BYTES, *stub = (uint32_t *)(ram + RAM_STUBS + offset);
    if (stub[0] == 0) {
        stub[0] = rv32_encode_load(RV32_T0, FRAME_PAGE + FRAME_OFFSET + RV32_T0 * sizeof(uint32_t));
        stub[1] = rv32_encode_jump(STUBS + offset + RV32_SIZE, pc);
    }
    return STUBS + offset;
}

static _Noreturn void wild_jump(uint32_t target)
{
    if (pending != pending_end) {
        count_until(pending_end);
        risc->pc -= RV32_SIZE;
    }
    risc_fault(risc, "jump to 0x%x, which is %s", target,
               target < L1_SIZE ? "unaligned" : "outside L1");
    end_with_fault();
}

void hart_gate(void)
{
    if (pending == pending_end || (pending_end[-1].kind < RV32_LOAD && !risc->one_at_a_time))
        wild_jump(GATE);
    cut_block(pending_end - 1);
    orders->flush = false;
    execute();
    schedule();
    escalating = orders->flush || risc->pc >= GATE_REACH || risc->pc % RV32_SIZE != 0;
    frame->next = escalating ? hart_entry(ENTRY_ESCALATE) : stub_for(risc->pc);
}

/* The timer is the backstop for a RISC that has run a whole period without touching a device. */
static void on_timer(uint32_t pc)
{
    finish_block(pc);
    if (scheduled) {
        scheduled = false;
    } else {
        chip->slice = 0;
        schedule();
    }
}

static void on_exception(uint32_t cause, uint32_t pc)
{
    if (cause == CAUSE_FETCH_FAULT && pc < L1_SIZE && pc % RV32_SIZE == 0) {
        finish_block(pc);
        space_map_code(pc);
        return;
    }
    bool in_block = (pc - risc->pc) / RV32_SIZE < (size_t)(pending_end - pending);
    if (!in_block || cause == CAUSE_FETCH_FAULT)
        wild_jump(pc);
    cut_block(pending + (pc - risc->pc) / RV32_SIZE);
    if (cause != CAUSE_LOAD_FAULT && cause != CAUSE_STORE_FAULT && cause != CAUSE_ILLEGAL &&
        !rv32_is_access(*pending)) {
        risc_fault(risc, "jump to an unaligned address");
        end_with_fault();
    }
    space_count_trap(pc);
    execute();
    schedule();
}

void hart_trap(void)
{
    uint32_t cause = orders->cause, pc = orders->pc;
    orders->timer = !risc || cause == CAUSE_TIMER ? TIMER_TICKS : 0;
    orders->rewrite_end = 0;
    if (risc && cause == CAUSE_TIMER && pc >= STUBS) {
        if (ticked_in_gate)
            wild_jump(pc);
        ticked_in_gate = true;
        return;
    }

    if (!risc) {
        schedule();
    } else if (!escalating) {
        orders->flush = false;
        memcpy(frame->registers, orders->registers, sizeof frame->registers);
        if (cause == CAUSE_TIMER)
            on_timer(pc);
        else
            on_exception(cause, pc);
    }
    escalating = false;
    orders->pc = risc->pc;
    if (risc->pc >= L1_SIZE || risc->pc % RV32_SIZE != 0)
        wild_jump(risc->pc);
    memcpy(orders->registers, frame->registers, sizeof frame->registers);
}
