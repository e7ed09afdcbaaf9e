#include "tests/model/bench.h"

struct bench bench;

static bool store_register(void *context, uint32_t address, uint32_t value, uint64_t time)
{
    (void)context;
    bench.stored_address = address;
    bench.stored_value = value;
    bench.stored_at = time;
    return address >= OVERLAY_BASE;
}

static bool load_register(void *context, uint32_t address, uint32_t *value, uint64_t *time)
{
    (void)context;
    *value = bench.stored_value;
    *time = *time > bench.stored_at ? *time : bench.stored_at;
    return address == bench.stored_address;
}

static void trace(void *context, enum tensix_unit unit, uint64_t start, uint64_t end)
{
    (void)context;
    bench.traced[unit] += end - start;
    bench.spans++;
}

static bool note_hazard(void *context, const struct tensix_fault *hazard)
{
    (void)context;
    assert_true(tensix_is_hazard(hazard->kind));
    bench.hazards++;
    return bench.goes_on;
}

enum tensix_status push_words(unsigned risc, const uint32_t *words, size_t count)
{
    size_t pushed;
    enum tensix_status status =
        tensix_push(bench.tensix, &bench.riscs[risc], words, count, &pushed);
    bench.riscs[risc].time += pushed > 0;
    return status;
}

void store(unsigned risc, uint32_t address, uint32_t value)
{
    assert_int_equal(tensix_store(bench.tensix, &bench.riscs[risc], address, value), TENSIX_OK);
}

uint32_t load(unsigned risc, uint32_t address)
{
    uint32_t value;
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[risc], address, &value), TENSIX_OK);
    return value;
}

uint64_t drained(unsigned risc)
{
    store(risc, TTSYNC_COPROCESSOR, 0);
    load(risc, TTSYNC_COPROCESSOR);
    return bench.riscs[risc].time;
}

uint32_t gpr(unsigned risc, unsigned index)
{
    drained(risc);
    return load(risc, GPR_BASE + index * sizeof(uint32_t));
}

void configure(unsigned field, uint32_t value)
{
    uint32_t word = tensix_config(bench.tensix)[CFG_WORD(field)] & ~CFG_MASK(field);
    store(RISC_BRISC, CONFIG_BASE + CFG_WORD(field) * sizeof word, word | CFG_BITS(field, value));
}

void assert_fault(enum tensix_fault_kind kind, const char *text)
{
    assert_int_equal(tensix_fault(bench.tensix)->kind, kind);
    assert_non_null(strstr(tensix_fault(bench.tensix)->text, text));
}

int start(void **state)
{
    (void)state;
    bench = (struct bench){0};
    bench.tensix = tensix_create(&(struct tensix_core){.l1 = bench.l1,
                                                       .l1_size = SMALL_L1,
                                                       .store = store_register,
                                                       .load = load_register,
                                                       .trace = trace,
                                                       .hazard = note_hazard,
                                                       .instruction_ram = bench.instruction_ram});
    for (unsigned risc = 0; risc < RISC_NCRISC; risc++)
        bench.riscs[risc].risc = risc;
    return !bench.tensix;
}

int finish(void **state)
{
    (void)state;
    tensix_destroy(bench.tensix);
    return 0;
}

void prepare_unpacker(void)
{
    configure(CFG_TILE_IN_FORMAT, DATA_BF16);
    configure(CFG_UNPACKER_OUT_FORMAT, DATA_BF16);
    configure(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE);
    configure(CFG_CONTEXT_UNCOMPRESSED, 1);
    configure(CFG_CONTEXT_DEST_ADDRESS, UNPACK_FIRST_DATUM);
    bench.riscs[UNPACK].time = 100;
    PUSH(UNPACK, ISA(SETADCXX, .unpacker0 = 1, .x1_val = 1023),
         ISA(SETC16, .cfg_index = CFG_WORD(THREAD_SRCA_SET_BASE),
             .new_value = CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1)));
}
