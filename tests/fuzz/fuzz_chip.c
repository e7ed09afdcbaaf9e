/*
 * Anything that firmware can ask of the chip: any instruction word, any load or store, and any NoC
 * request. Faults are cleared, so that one input can go on to do more.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "firmware/hw/isa.h"
#include "host/model/chip.h"

enum { PC = 0x100, ADDRESS = 10, VALUE = 11, CORES = 2 };
enum { LOAD_WORD = 0x00052583, STORE_WORD = 0x00B52023 }; /* lw and sw of a1 at a0 */
enum action { LOAD, STORE, REQUEST, WORD, OPTIONS, SCHEDULE, HOST_STORE, BEGIN, REPORT, ACTIONS };

struct input {
    const uint8_t *next, *end;
};

static uint32_t take(struct input *input, unsigned bytes)
{
    uint32_t value = 0;
    while (bytes-- > 0 && input->next < input->end)
        value = value << 8 | *input->next++;
    return value;
}

/* Mostly at or near a register, or the start or the end of a region. */
static uint32_t take_address(struct input *input)
{
    static const uint32_t landmarks[] = {
        0x8000,
        L1_SIZE,
        LOCAL_RAM_BASE,
        LOCAL_RAM_BASE + LOCAL_RAM_SIZE_MAX,
        DEBUG_BASE,
        NIU_BASE(0),
        NIU_BASE(1),
        OVERLAY_BASE,
        MOP_CONFIG_BASE,
        GPR_BASE,
        PC_BUFFER(0),
        INSTRUCTION_BUFFER(0),
        MAILBOX(1),
        CONFIG_BASE,
        DRAM_GROUP_SIZE,
        DRAM_CHANNEL_SIZE,
        SOFT_RESET,
        NIU_BASE(0) + NIU_CONFIG,
        OVERLAY_BASE + STREAM_BUFFER_SIZE,
        SEMAPHORE(0),
    };
    uint32_t choice = take(input, 1);
    if (choice >= sizeof landmarks / sizeof *landmarks * 8)
        return take(input, 4);
    uint32_t words = choice % 8 < 6 ? take(input, 2) % 0x400 : 0;
    return landmarks[choice / 8] + (choice % 8 == 0 ? -1 : 1) * 4 * words;
}

static uint32_t take_node(struct input *input)
{
    uint32_t choice = take(input, 2);
    return choice > NOC_NODE_MASK ? WORKER_NODE_TRANSLATED(choice % CORE_COUNT) : choice;
}

/* A Tensix word comes twice, since some chips fuse adjacent ones. */
static void execute(struct risc *risc, uint32_t code, uint32_t address, uint32_t value)
{
    const uint32_t jump = rv32_encode_jump(0, PC);
    const uint32_t program[] = {code, isa_is_ttinsn(code) ? code : jump, jump};
    memcpy(risc->core->l1 + PC, program, sizeof program);
    risc->state = RISC_READY;
    risc->pc = PC;
    risc->registers[ADDRESS] = address;
    risc->registers[VALUE] = value;
    risc_execute(risc, NULL);
}

static void request(struct risc *risc, struct input *input)
{
    uint32_t base = NIU_BASE(risc->index % NOC_COUNT), control = take(input, 3);
    uint32_t own = NIU_MID(WORKER_NODE_TRANSLATED(risc->core->index)),
             other = NIU_MID(take_node(input));
    if (control & NIU_BROADCAST)
        other = NIU_MID_BROADCAST(take_node(input), NIU_MID_NODE(other));
    bool writes = (control & (NIU_KIND_MASK | NIU_INLINE)) == NIU_WRITE;
    risc->core->chip->turn_start = risc->pipeline.now = core_time(risc->core);
    execute(risc, STORE_WORD, base + NIU_CONTROL, control);
    execute(risc, STORE_WORD, base + NIU_TARGET_MID, writes ? own : other);
    execute(risc, STORE_WORD, base + NIU_RETURN_MID, writes ? other : own);
    execute(risc, STORE_WORD, base + NIU_TARGET_LOW, take_address(input));
    execute(risc, STORE_WORD, base + NIU_RETURN_LOW, take_address(input));
    execute(risc, STORE_WORD, base + NIU_LENGTH, take(input, 2));
    execute(risc, STORE_WORD, base + NIU_COMMAND, NIU_SEND);
}

static void act(struct chip *chip, struct input *input)
{
    static struct report reports[WORKER_COUNT * REPORTS_A_CORE];
    enum action action = take(input, 1) % ACTIONS;
    uint32_t who = take(input, 1), address = action <= STORE ? take_address(input) : 0;
    /* The first core and the last, whose L1s have nothing mapped beside them. */
    unsigned core = who / RISC_COUNT % CORES * (WORKER_COUNT - 1);
    struct risc *risc = &chip_core(chip, core)->riscs[who % RISC_COUNT];
    switch (action) {
    case LOAD:
        for (unsigned polls = 1 + who % 3; polls > 0; polls--)
            execute(risc, LOAD_WORD, address, 0);
        break;
    case STORE:
        execute(risc, STORE_WORD, address, take(input, 4));
        break;
    case REQUEST:
        request(risc, input);
        break;
    case WORD:
        address = take_address(input);
        execute(risc, take(input, 4), address, address);
        break;
    case OPTIONS:
        execute(risc, SET_OPTIONS_CODE | VALUE << 15, 0, take(input, 3));
        pipeline_fence(&risc->pipeline);
        break;
    case SCHEDULE:
        chip_wake(chip, risc->core, 0);
        chip_schedule(chip, NULL);
        break;
    case HOST_STORE:
        address = take_address(input);
        chip_host_store(chip, core, address, take(input, 4));
        chip_host_load(chip, core, address);
        break;
    case BEGIN:
        if (who % 2)
            chip_renew_coprocessor(chip, core);
        chip_host_wrote_l1(chip, core);
        chip_begin(chip, NEVER, 0, PC);
        break;
    default:
        chip_report_waits(chip, reports);
        chip_measure(chip);
    }
    chip->state = CHIP_RUNNING;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t l1_bytes = (size_t)WORKER_COUNT * L1_SIZE, guard = 1 << 20;
    const off_t dram_bytes = (off_t)DRAM_GROUPS * DRAM_GROUP_SIZE;
    struct input input = {data, data + size};
    uint8_t *memory =
        mmap(NULL, l1_bytes + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct chip_setup setup = {WORKER_COUNT, memory + guard, memfd_create("dram", 0),
                               .seed = take(&input, 1) % 2};
    if (mprotect(setup.l1, l1_bytes, PROT_READ | PROT_WRITE) || ftruncate(setup.dram, dram_bytes))
        abort();

    struct chip *chip = chip_create(&setup);
    while (input.next < input.end)
        act(chip, &input);
    chip_destroy(chip);
    if (lseek(setup.dram, 0, SEEK_END) != dram_bytes)
        abort();
    close(setup.dram);
    munmap(memory, l1_bytes + 2 * guard);
    return 0;
}
