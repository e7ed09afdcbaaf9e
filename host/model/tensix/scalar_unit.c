/* The scalar unit (ThCon): arithmetic on GPRs, and moves between them and L1 or registers. */
#include <limits.h>
#include <string.h>

#include "host/model/tensix/registers.h"

enum { HALF_BITS = 16 };

/* Takes the unit, which all threads share, for `cycles`; on some chips, the thread itself too. */
static void occupy(struct thread *thread, unsigned cycles, unsigned latency)
{
    struct calendar *calendar = &thread->tensix->scalar_calendar;
    thread->now = calendar_gap(calendar, thread->now, cycles);
    uint64_t end = thread->scalar_end = calendar_book(calendar, thread->now, cycles).end;
    if (SCALAR_HOLDS_THREAD)
        thread->next = end;
    thread->unawaited_gprs = 0;
    thread->wait.drains_scalar_unit = false;
    unit_occupy(thread, TENSIX_SCALAR, thread->now, end, end + latency);
}

static void set_result(struct thread *thread, unsigned gpr, uint32_t value, uint64_t latency)
{
    if (!SCALAR_HOLDS_THREAD)
        thread->unawaited_gprs |= 1ull << gpr;
    gpr_set(thread, gpr, value, latency);
}

static uint16_t half_get(struct thread *thread, unsigned half)
{
    return gpr_get(thread, half / 2) >> half % 2 * HALF_BITS;
}

static void half_set(struct thread *thread, unsigned half, uint16_t value)
{
    unsigned shift = half % 2 * HALF_BITS;
    uint32_t kept = thread->gpr[half / 2] & ~((uint32_t)UINT16_MAX << shift);
    set_result(thread, half / 2, kept | (uint32_t)value << shift, 1);
}

static bool calculate(uint32_t word, uint32_t left, uint32_t right, uint32_t *result)
{
    unsigned mode = ISA_DECODE(BITWOPDMAREG, word).mode;
    switch (isa_opcode(word)) {
    case OP_ADDDMAREG:
        *result = left + right;
        return true;
    case OP_SUBDMAREG:
        *result = left - right;
        return true;
    case OP_MULDMAREG:
        *result = (left & UINT16_MAX) * (right & UINT16_MAX);
        return true;
    case OP_BITWOPDMAREG:
        *result = mode == BITWOP_AND  ? left & right
                  : mode == BITWOP_OR ? left | right
                                      : left ^ right;
        return mode <= BITWOP_XOR;
    case OP_SHIFTDMAREG:
        *result = mode == SHIFTDMAREG_LEFT ? left << right % 32 : left >> right % 32;
        return mode <= SHIFTDMAREG_RIGHT;
    default:
        *result = mode == CMPDMAREG_EQUAL ? left == right
                                          : (mode == CMPDMAREG_LESS ? left < right : left > right);
        return mode <= CMPDMAREG_EQUAL;
    }
}

/* All six have ADDDMAREG's layout, and the same bit for an immediate. */
static const char *arithmetic(struct thread *thread)
{
    struct isa_ADDDMAREG op = ISA_DECODE(ADDDMAREG, thread->word);
    bool immediate = thread->word & (ISA(ADDDMAREG_IMM, .end = 0) ^ ISA(ADDDMAREG, .end = 0));
    bool one_read = immediate || op.left_reg / GPR_GROUP == op.right_reg / GPR_GROUP;
    unsigned cycles = TIME_SCALAR_ARITHMETIC + !one_read;
    occupy(thread, cycles, 0);
    uint32_t right = immediate ? op.right_reg : gpr_get(thread, op.right_reg), result;
    if (!calculate(thread->word, gpr_get(thread, op.left_reg), right, &result))
        return thread_fail(thread, TENSIX_UNDEFINED, "there is no such mode");
    set_result(thread, op.result_reg, result, cycles);
    return NULL;
}

static const char *move_to_config(struct thread *thread)
{
    struct isa_REG2FLOP move = ISA_DECODE(REG2FLOP, thread->word);
    unsigned index = CFG_THCON_FIRST_WORD + move.thcon_cfg_index;
    if (index >= CFG_GLOBAL_FIRST_WORD)
        return thread_fail(thread, TENSIX_UNDEFINED, "cannot reach that configuration word");
    occupy(thread, TIME_SCALAR_FLOP, 0);
    config_from_gprs(thread, index, move.input_reg, move.size_sel == GPR_128_BITS,
                     TIME_SCALAR_FLOP);
    return NULL;
}

static unsigned size_in_bytes(enum gpr_size size)
{
    static const unsigned bytes[] = {
        [GPR_128_BITS] = 16, [GPR_32_BITS] = 4, [GPR_16_BITS] = 2, [GPR_8_BITS] = 1};
    return bytes[size];
}

static const char *move_to_adc(struct thread *thread)
{
    struct isa_REG2FLOP_ADC move = ISA_DECODE(REG2FLOP_ADC, thread->word);
    occupy(thread, TIME_SCALAR_FLOP, 0);
    unsigned owner = move.override_thread ? move.thread_sel : thread->index;
    if (owner >= TENSIX_THREADS || move.adc_sel >= ADC_USERS)
        return NULL;
    unsigned bytes = size_in_bytes(move.size_sel);
    uint32_t value = gpr_get(thread, move.input_reg);
    bool aligned = move.size_sel != GPR_128_BITS && move.shift8 % bytes == 0;
    value = aligned ? isa_unsigned_field(value, move.shift8 * CHAR_BIT, bytes * CHAR_BIT) : 0;
    struct adc_channel *channel = &thread->tensix->threads[owner].adc[move.adc_sel][move.channel];
    (move.cr ? channel->mark : channel->value)[move.xyzw] = adc_wrap(move.xyzw, value);
    return NULL;
}

static const char *no_such_register(struct thread *thread, uint32_t address)
{
    return thread_fail(thread, TENSIX_BAD_ADDRESS, "there is no register for it at %#x", address);
}

static const char *store_register(struct thread *thread, uint32_t offset, unsigned gpr)
{
    const struct tensix_core *core = &thread->tensix->core;
    uint32_t address = SCALAR_REGISTER_BASE + offset, value = gpr_get(thread, gpr);
    if (address < TDMA_BASE ||
        !core->store(core->context, address, value, thread->scalar_end + TIME_SCALAR_STORE))
        return no_such_register(thread, address);
    return NULL;
}

static const char *load_register(struct thread *thread)
{
    const struct tensix_core *core = &thread->tensix->core;
    struct isa_LOADREG load = ISA_DECODE(LOADREG, thread->word);
    occupy(thread, TIME_SCALAR_MEMORY, 0);
    uint32_t address = SCALAR_REGISTER_BASE + load.addr_lo * sizeof(uint32_t), value;
    uint64_t time = thread->scalar_end;
    if (address < TDMA_BASE || !core->load(core->context, address, &value, &time))
        return no_such_register(thread, address);
    time += TIME_SCALAR_LOAD;
    thread->done[TENSIX_SCALAR] = later(thread->done[TENSIX_SCALAR], time);
    set_result(thread, load.result_reg, value, time - thread->now);
    return NULL;
}

/* The offset of LOADIND and STOREIND, which is then stepped. */
static uint32_t take_offset(struct thread *thread)
{
    static const unsigned steps[] = {0, 2, 4, 16};
    struct isa_STOREIND op = ISA_DECODE(STOREIND, thread->word);
    uint16_t offset = half_get(thread, op.offset_half_reg);
    half_set(thread, op.offset_half_reg, offset + steps[op.offset_increment]);
    return offset;
}

static const char *move_l1(struct thread *thread, bool store, enum gpr_size size)
{
    struct isa_STOREIND op = ISA_DECODE(STOREIND, thread->word);
    unsigned latency = store ? TIME_SCALAR_STORE : TIME_SCALAR_LOAD;
    occupy(thread, TIME_SCALAR_MEMORY, latency);
    unsigned bytes = size_in_bytes(size), count = size == GPR_128_BITS ? GPR_GROUP : 1;
    unsigned first = op.data_reg & -count;
    uint32_t values[GPR_GROUP];
    for (unsigned i = 0; i < count; i++)
        values[i] = store ? gpr_get(thread, first + i) : thread->gpr[first + i];
    uint32_t address = gpr_get(thread, op.addr_reg) * CFG_L1_UNIT;
    address += take_offset(thread);
    uint8_t *l1 = thread_l1(thread, &(struct l1_access){.address = address & -bytes,
                                                        .size = bytes,
                                                        .write = store,
                                                        .start = thread->scalar_end,
                                                        .end = thread->scalar_end + latency});
    if (l1 && store) {
        memcpy(l1, values, bytes);
    } else if (l1) {
        memcpy(values, l1, bytes);
        for (unsigned i = 0; i < count; i++)
            set_result(thread, first + i, values[i], TIME_SCALAR_MEMORY + latency);
    }
    return NULL;
}

static const char *store_indirect_register(struct thread *thread)
{
    struct isa_STOREIND_MMIO op = ISA_DECODE(STOREIND_MMIO, thread->word);
    occupy(thread, TIME_SCALAR_MEMORY, TIME_SCALAR_STORE);
    uint32_t offset = gpr_get(thread, op.addr_reg);
    offset += half_get(thread, op.offset_half_reg) / CFG_L1_UNIT;
    store_register(thread, offset & (SCALAR_REGISTER_SPAN - sizeof(uint32_t)), op.data_reg);
    take_offset(thread);
    return NULL;
}

const char *scalar_execute(struct thread *thread)
{
    uint32_t word = thread->word;
    if (ISA_IS(SETDMAREG, word)) {
        struct isa_SETDMAREG set = ISA_DECODE(SETDMAREG, word);
        occupy(thread, 1, 0);
        half_set(thread, set.result_half_reg, set.new_value);
        return NULL;
    }
    if (isa_opcode(word) >= OP_ADDDMAREG && isa_opcode(word) <= OP_CMPDMAREG)
        return arithmetic(thread);
    if (HAS_REG2FLOP && ISA_IS(REG2FLOP, word))
        return move_to_config(thread);
    if (HAS_REG2FLOP && ISA_IS(REG2FLOP_ADC, word))
        return move_to_adc(thread);
    if (ISA_IS(STOREREG, word)) {
        struct isa_STOREREG store = ISA_DECODE(STOREREG, word);
        occupy(thread, TIME_SCALAR_MEMORY, TIME_SCALAR_STORE);
        return store_register(thread, store.addr_lo * sizeof(uint32_t), store.data_reg);
    }
    if (ISA_IS(LOADREG, word))
        return load_register(thread);
    if (ISA_IS(LOADIND, word))
        return move_l1(thread, false, ISA_DECODE(LOADIND, word).size);
    if (ISA_IS(STOREIND, word))
        return move_l1(thread, true, ISA_DECODE(STOREIND, word).size);
    if (ISA_IS(STOREIND_MMIO, word))
        return store_indirect_register(thread);
    if (ISA_IS(DMANOP, word)) {
        occupy(thread, 1, 0);
        return NULL;
    }
    return thread_fail(thread, TENSIX_UNSUPPORTED, "not modelled");
}
