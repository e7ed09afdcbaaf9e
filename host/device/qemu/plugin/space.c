#include "host/device/qemu/plugin/space.h"

#include "host/device/qemu/plugin/gdb.h"

/* Sv32 page table entries. Leaves are for user mode, and already accessed and dirty. */
enum { PTE_TABLE = 0x01, PTE_DATA = 0xD7, PTE_CODE = 0xD9, PTE_PAGE_SHIFT = 10 };
enum { TABLE_ENTRIES = 1024, HIGH_TABLES = 2, ILLEGAL_INSTRUCTION = 0 };

/* A core's RISCs share a space, all but the one under a debugger. */
enum { DEBUG_SPACE = CORE_COUNT, SPACE_COUNT };

struct space {
    const struct core *core;
    unsigned variant;
    unsigned code_count;
    struct code_page *code[L1_PAGES];
};

static_assert(offsetof(struct orders, pc) == ORDERS_PC &&
                  offsetof(struct orders, cause) == ORDERS_CAUSE &&
                  offsetof(struct orders, flush) == ORDERS_FLUSH &&
                  offsetof(struct orders, rewrite_start) == ORDERS_REWRITE_START &&
                  offsetof(struct orders, rewrite_end) == ORDERS_REWRITE_END &&
                  offsetof(struct orders, timer) == ORDERS_TIMER &&
                  offsetof(struct orders, registers) == ORDERS_REGISTERS,
              "the monitor's offsets");

static_assert(RAM_LOCAL + LOCAL_RAM_SIZE_MAX <= RAM_ORDERS &&
                  RAM_L1_TABLES + SPACE_COUNT * PAGE_BYTES <= RAM_EXCHANGE,
              "the layout has room for this chip");

struct orders *orders;

static struct space spaces[SPACE_COUNT], *current;
static struct code_page pool[CODE_PAGES];
static unsigned pool_next;

static uint32_t *words_at(uint32_t offset)
{
    return (uint32_t *)(ram + offset);
}

static uint32_t entry(uint32_t offset, uint32_t flags)
{
    return (VIRT_RAM + offset) / PAGE_BYTES << PTE_PAGE_SHIFT | flags;
}

static void map_high(uint32_t address, uint32_t offset, uint32_t flags)
{
    uint32_t index = address / PAGE_BYTES % (HIGH_TABLES * TABLE_ENTRIES);
    words_at(RAM_HIGH_TABLES)[index] = entry(offset, flags);
}

void space_init(void)
{
    orders = (struct orders *)(ram + RAM_ORDERS);
    for (unsigned i = 0; i < HIGH_TABLES; i++)
        words_at(RAM_ROOT_TABLE)[TABLE_ENTRIES - HIGH_TABLES + i] =
            entry(RAM_HIGH_TABLES + i * PAGE_BYTES, PTE_TABLE);
    for (uint32_t offset = 0; offset < LOCAL_RAM_SIZE_MAX; offset += PAGE_BYTES)
        map_high(LOCAL_RAM_BASE + offset, RAM_LOCAL + offset, PTE_DATA);
    map_high(FRAME_PAGE, RAM_FRAME, PTE_DATA);
    map_high(GATE, RAM_GATE, PTE_CODE);
    for (uint32_t offset = 0; offset < GATE - STUBS; offset += PAGE_BYTES)
        map_high(STUBS + offset, RAM_STUBS + offset, PTE_CODE);
}

static uint32_t table_offset(const struct space *space)
{
    return RAM_L1_TABLES + (space - spaces) * PAGE_BYTES;
}

static uint32_t copy_offset(const struct code_page *page)
{
    return RAM_CODE + (page - pool) * PAGE_BYTES;
}

/* `code` is NULL for data, which stays unmapped. */
static void map_l1(struct space *space, unsigned index, struct code_page *code)
{
    words_at(table_offset(space))[index] = code ? entry(copy_offset(code), PTE_CODE) : 0;
    space->code[index] = code;
    if (code && index >= space->code_count)
        space->code_count = index + 1;
    orders->flush = true;
}

static bool is_copy(const struct code_page *page, const struct space *space, unsigned index)
{
    return page->code.address == index * PAGE_BYTES && page->variant == space->variant &&
           memcmp(page->code.words, space->core->l1 + page->code.address, PAGE_BYTES) == 0;
}

static struct code_page *find_copy(const struct space *space, unsigned index)
{
    for (struct code_page *page = pool; page < pool + CODE_PAGES && page->used; page++)
        if (is_copy(page, space, index))
            return page;
    return NULL;
}

/* A page that has changed into one seen before is mapped at once, which saves its fault. */
static void drop_stale_code(struct space *space)
{
    for (unsigned i = 0; i < space->code_count; i++)
        if (space->code[i] && !is_copy(space->code[i], space, i))
            map_l1(space, i, find_copy(space, i));
}

/*
 * Spaces that differ cost a flush at every switch, though mostly in pages that one core has yet to
 * run, or that an earlier launch left. So the next gets what it can use of the last, and the last
 * loses the rest until it fetches from them again.
 */
static void reconcile(struct space *last, struct space *next)
{
    for (unsigned i = 0; i < last->code_count; i++) {
        struct code_page *page = last->code[i];
        if (page == next->code[i])
            continue;
        if (page && !next->code[i] && is_copy(page, next, i))
            map_l1(next, i, page);
        else if (page && !next->code[i])
            map_l1(last, i, NULL);
        else if (page)
            orders->flush = true;
    }
}

void space_enter(const struct risc *risc)
{
    struct core *core = risc->core;
    struct space *space = &spaces[risc->one_at_a_time ? DEBUG_SPACE : core->index];
    space->core = core;
    if (core->code_changed) {
        core->code_changed = false;
        drop_stale_code(&spaces[core->index]);
        drop_stale_code(&spaces[DEBUG_SPACE]);
    }
    if (risc->one_at_a_time && space->variant != gdb_variant()) {
        space->variant = gdb_variant();
        drop_stale_code(space);
    }
    if (space != current) {
        /* The TLB and QEMU's cache of jumps stay good if the new space has all of the old. */
        if (current &&
            memcmp(current->code, space->code, current->code_count * sizeof(void *)) != 0)
            reconcile(current, space);
        current = space;
        words_at(RAM_ROOT_TABLE)[0] = entry(table_offset(space), PTE_TABLE);
    }
}

static void rewrite(uint32_t offset, uint32_t size)
{
    orders->rewrite_start = VIRT_RAM + offset;
    orders->rewrite_end = VIRT_RAM + offset + size;
}

static void gate_site(struct code_page *page, unsigned word)
{
    uint32_t pc = page->code.address + word * RV32_SIZE;
    page->traps[word] = SITE_GATED;
    words_at(copy_offset(page))[word] =
        pc < GATE_REACH ? rv32_encode_jump(pc, GATE) : ILLEGAL_INSTRUCTION;
}

static struct code_page *take_page(void)
{
    struct code_page *page = &pool[pool_next++ % CODE_PAGES];
    if (page->used) {
        unsigned index = page->code.address / PAGE_BYTES;
        for (struct space *space = spaces; space < spaces + SPACE_COUNT; space++)
            if (space->code[index] == page)
                map_l1(space, index, NULL);
        rewrite(copy_offset(page), PAGE_BYTES);
    }
    page->used = true;
    return page;
}

static struct code_page *make_copy(const struct space *space, unsigned index)
{
    struct code_page *page = take_page();
    page->code.address = index * PAGE_BYTES;
    page->variant = space->variant;
    memcpy(page->code.words, space->core->l1 + page->code.address, PAGE_BYTES);
    memcpy(words_at(copy_offset(page)), page->code.words, PAGE_BYTES);
    memset(page->traps, 0, sizeof page->traps);
    for (unsigned word = 0; word < PAGE_WORDS; word++) {
        struct rv32 op = page->code.ops[word] = rv32_decode(page->code.words[word]);
        /* Under a debugger, the model checks an access before it happens. */
        if (op.kind >= RV32_TTINSN ||
            (page->variant &&
             (rv32_is_access(op) || gdb_stops_at(page->code.address + word * RV32_SIZE))))
            gate_site(page, word);
    }
    return page;
}

void space_map_code(uint32_t pc)
{
    unsigned index = pc / PAGE_BYTES;
    struct code_page *page = find_copy(current, index);
    map_l1(current, index, page ? page : make_copy(current, index));
}

void space_count_trap(uint32_t pc)
{
    struct code_page *page = space_code(pc);
    unsigned word = pc % PAGE_BYTES / RV32_SIZE;
    if (!page || page->traps[word] == SITE_GATED)
        return;
    if (++page->traps[word] == SITE_GATED) {
        gate_site(page, word);
        rewrite(copy_offset(page) + word * RV32_SIZE, RV32_SIZE);
    }
}

struct code_page *space_code(uint32_t pc)
{
    return current && pc < L1_SIZE ? current->code[pc / PAGE_BYTES] : NULL;
}
