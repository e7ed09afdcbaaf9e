/*
 * Any stream of words, stores and loads into a coprocessor that is set up to copy tiles. Nothing
 * outside its L1 may be touched, and time may not run backwards.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/hw/chip.h"
#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "host/model/tensix/disasm.h"
#include "host/model/tensix/tensix.h"

enum { SMALL_L1 = 0x1000, MOST_INSTRUCTIONS = 20000 };
enum action { PUSH, SET_FIELD, STORE, LOAD, ACTIONS };

struct __attribute__((packed)) step {
    uint8_t risc : 3, action : 2, delay : 3;
    uint8_t target;
    uint32_t value;
};

static const unsigned fields[] = {
#define FIELD(name, word, shift, width) name,
#include CHIP_FILE(config.def)
};

static const uint8_t opcodes[] = {
#define INSTRUCTION(name, opcode, mask, bits, fields) opcode,
#include "firmware/hw/isa.def"
};

/* The input's first bytes choose how the units start, since few random settings are valid. */
struct __attribute__((packed)) start {
    uint8_t unpacking : 3, packing : 3, to_dst : 1, wide : 1;
    uint8_t tileize : 1, transpose : 1, banks_valid : 1, tf32 : 1;
    uint8_t integers : 1, accumulates : 1, masks : 1, strided : 1;
};

static bool store(void *context, uint32_t address, uint32_t value, uint64_t time)
{
    (void)context, (void)value, (void)time;
    return address >= OVERLAY_BASE;
}

static bool load(void *context, uint32_t address, uint32_t *value, uint64_t *time)
{
    *value = address;
    return store(context, address, 0, *time);
}

static const char *l1_access(void *context, uint32_t address, uint32_t size, bool write,
                             uint64_t start, uint64_t end)
{
    (void)context, (void)write;
    assert((uint64_t)address + size <= SMALL_L1 && start <= end);
    return NULL;
}

static void trace(void *context, enum tensix_unit unit, uint64_t start, uint64_t end)
{
    (void)context;
    assert(unit < TENSIX_UNITS && start < end);
}

/* Going on after a hazard reaches more of the model than stopping does. */
static bool go_on(void *context, const struct tensix_fault *hazard)
{
    (void)context;
    assert(hazard->text[0]);
    return true;
}

static enum tensix_status set_field(struct tensix *tensix, struct tensix_request *request,
                                    unsigned field, uint32_t value)
{
    uint32_t word = tensix_config(tensix)[CFG_WORD(field)] & ~CFG_MASK(field);
    return tensix_store(tensix, request, CONFIG_BASE + CFG_WORD(field) * sizeof word,
                        word | CFG_BITS(field, value));
}

static void configure(struct tensix *tensix, const struct start *start)
{
    static const enum data_format unpackings[8][2] = {
        {DATA_FP32, DATA_TF32}, {DATA_FP32, DATA_BF16},   {DATA_FP32, DATA_FP32},
        {DATA_BF16, DATA_BF16}, {DATA_INT16, DATA_INT16}, {DATA_BFP8, DATA_BFP8}};
    static const enum data_format packings[8][2] = {
        {DATA_BF16, DATA_BF16}, {DATA_BF16, DATA_BFP8}, {DATA_INT16, DATA_INT16},
        {DATA_BFP8, DATA_FP32}, {DATA_FP32, DATA_BF16}, {DATA_FP32, DATA_BFP8}};
    const enum data_format *unpacking = unpackings[start->unpacking];
    const enum data_format *packing = packings[start->packing];
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t settings[][2] = {
            {CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, i % 2), 1},
            {CFG_UNPACKER(CFG_TILE_IN_FORMAT, i % 2), unpacking[0]},
            {CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, i % 2), unpacking[1]},
            {CFG_UNPACKER(CFG_UNPACKER_TILEIZE_MODE, i % 2), start->tileize},
            {CFG_UNPACKER_TRANSPOSE, start->transpose},
            {CFG_CONTEXT_TO_DST, start->to_dst},
            {CFG_CONTEXT_DEST_ADDRESS, UNPACK_FIRST_DATUM},
            {CFG_SRCA_FORMAT, start->tf32 ? DATA_TF32 : DATA_BF16},
            {CFG_FP32_ENABLED, start->wide},
            {CFG_PACK_READ_32B_DATA, start->wide},
            {CFG_INT8_MATH_ENABLED, start->integers},
            {CFG_PACK_EDGE_MASK, UINT16_MAX >> start->masks},
            {CFG_UNPACKER(CFG_UNPACKER_ROW_STRIDE, i % 2), start->strided * 8},
            {CFG_PACKER(CFG_PACKER_L1_ACCUMULATE, i), start->accumulates},
            {CFG_DSTACC_FORMAT, packing[0]},
            {CFG_PACKER(CFG_PACKER_IN_FORMAT, i), packing[0]},
            {CFG_PACKER(CFG_PACKER_OUT_FORMAT, i), packing[1]},
            {CFG_PACKER(CFG_PACKER_UNCOMPRESSED, i), 1},
        };
        for (size_t n = 0; n < sizeof settings / sizeof *settings; n++)
            set_field(tensix, &(struct tensix_request){0}, settings[n][0], settings[n][1]);
    }
}

static void start_threads(struct tensix *tensix, const struct start *start)
{
    const uint32_t words[] = {
        ISA(SETC16, .cfg_index = CFG_WORD(THREAD_SRCA_SET_BASE),
            .new_value = CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, !start->to_dst)),
        ISA(SETADCXX, .unpacker1 = 1, .unpacker0 = 1, .x1_val = 255),
        ISA(SETADCXX, .packers = 1, .x1_val = PACKER_COUNT > 1 ? 255 : 15),
        ISA(SFPLOADI, .vd = 0),
        ISA(SFPLOADI, .vd = 1),
        ISA(SETDVALID, .flip_srcb = start->banks_valid, .flip_srca = start->banks_valid),
    };
    for (unsigned risc = RISC_TRISC0; risc <= RISC_TRISC2; risc++) {
        size_t count = sizeof words / sizeof *words - (risc != RISC_TRISC0), pushed;
        tensix_push(tensix, &(struct tensix_request){.risc = risc}, words, count, &pushed);
    }
}

static uint32_t address_of(const struct step *step)
{
    static const uint32_t regions[] = {
        MOP_CONFIG_BASE, GPR_BASE,   INSTRUCTION_BUFFER(0), INSTRUCTION_BUFFER(2), PC_BUFFER(0),
        MAILBOX(0),      MAILBOX(3), CONFIG_BASE + 0x5c0,
    };
    uint32_t region = regions[step->target % 8];
    return step->delay == 7 ? step->value : region + step->target / 8 * sizeof(uint32_t);
}

static enum tensix_status act(struct tensix *tensix, struct tensix_request *request,
                              const struct step *step)
{
    uint32_t value = step->value;
    size_t pushed;
    switch (step->action) {
    case PUSH:
        if (step->target < sizeof opcodes)
            value = (uint32_t)opcodes[step->target] << ISA_OPCODE_SHIFT |
                    isa_unsigned_field(value, 0, ISA_OPCODE_SHIFT);
        assert(strlen(disasm(value).text) < sizeof(struct disasm_line) - 1);
        return tensix_push(tensix, request, &value, 1, &pushed);
    case SET_FIELD:
        return set_field(tensix, request, fields[step->target % (sizeof fields / sizeof *fields)],
                         value);
    case STORE:
        if (step->delay == 5) {
            tensix_soft_reset(tensix, value, request->time);
            tensix_soft_reset(tensix, 0, request->time);
            return TENSIX_OK;
        }
        if (step->delay == 6) {
            tensix_register_store(tensix, TDMA_PARAMETER(step->target % 5), value, request->time);
            return TENSIX_OK;
        }
        return tensix_store(tensix, request, address_of(step), value);
    default:
        assert(tensix_next_change(tensix, request, address_of(step)) > request->time);
        return tensix_load(tensix, request, address_of(step), &value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const struct start *start = (const void *)bytes;
    if (size <= sizeof *start)
        return 0;
    bytes += sizeof *start;
    size -= sizeof *start;
    struct tensix_core core = {.l1 = malloc(SMALL_L1),
                               .l1_size = SMALL_L1,
                               .store = store,
                               .load = load,
                               .l1_access = l1_access,
                               .trace = trace,
                               .hazard = go_on};
    for (size_t i = 0; i < SMALL_L1; i += size)
        memcpy(core.l1 + i, bytes, size < SMALL_L1 - i ? size : SMALL_L1 - i);
    struct tensix *tensix = tensix_create(&core);
    configure(tensix, start);
    start_threads(tensix, start);

    const uint64_t *issued = tensix_counters(tensix)->issued;
    uint64_t time = 100;
    for (const struct step *step = (const void *)bytes; size >= sizeof *step;
         step++, size -= sizeof *step) {
        struct tensix_request request = {step->risc % RISC_COUNT,
                                         .time = time += step->delay * 50ull};
        if (act(tensix, &request, step) == TENSIX_FAULT) {
            assert(tensix_fault(tensix)->text[0]);
            break;
        }
        assert(request.time >= time);
        if (issued[0] + issued[1] + issued[2] > MOST_INSTRUCTIONS)
            break;
    }
    struct tensix_fault wait;
    for (unsigned thread = 0; thread < TENSIX_THREADS; thread++)
        assert(!tensix_thread_wait(tensix, thread, &wait) || strstr(wait.text, "waits for"));
    tensix_flush_trace(tensix);
    tensix_destroy(tensix);
    free(core.l1);
    return 0;
}
