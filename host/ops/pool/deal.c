/* Shares a script's moves between the two movers. */
#include "host/ops/pool/routes.h"
#include "host/ops/pool/script.h"

/* Until it is dealt, this is added to the bank of a move that is the second mover's. */
enum { SECOND_MOVER = 1 << 16 };

/* A mover reads so many strips beyond a block's last before it waits to write the block. */
enum { STRIPS_AHEAD = 2 };

/* One kind of page, as far as it has been dealt. */
struct source {
    const struct pool_page *next;
    uint32_t done, count, before;
    uint16_t *show; /* the latest of its kind in the mover's list */
};

struct dealer {
    const struct script *script;
    int mover;
    struct source sources[PAGE_KINDS];
    struct pool_page *latest;
    uint32_t read; /* the strips up to that of `latest` */
    uint8_t *end;
};

size_t script_size(const struct script *script)
{
    size_t size = (script->pages[PAGE_IN] + script->pages[PAGE_OUT]) * sizeof(struct pool_page);
    for (int part = 0; part < SCRIPT_PARTS; part++)
        size += script->lists[part].size;
    return size;
}

static int suitable_mover(const struct script *script, bool reading, uint32_t bank)
{
    const struct pool_problem *problem = script->plan->problem;
    /* NoC 0 is the better for reading DRAM, and NoC 1 for writing it. */
    if (problem->input.memory == MEMORY_DRAM)
        return !reading;
    return routes_nearer_mover(problem->chip, reading ? bank : script->core,
                               reading ? script->core : bank);
}

void script_assign(struct script *script, const struct flow **flows)
{
    for (int kind = 0; kind < PAGE_KINDS; kind++) {
        struct pool_page *page =
            (void *)script->lists[kind == PAGE_IN ? SCRIPT_READS : SCRIPT_WRITES].bytes;
        for (uint32_t left = script->pages[kind]; left; left--) {
            struct pool_move *move = (void *)(page + 1);
            for (uint32_t i = 0; i < page->moves; i++, move++)
                move->bank +=
                    SECOND_MOVER * (flows ? flows[kind]++->mover
                                          : suitable_mover(script, kind == PAGE_IN, move->bank));
            page = (void *)move;
        }
    }
}

/* The reads that came last may go on while the mover waits for a block that does not need them. */
static void put_off_barrier(struct dealer *dealer, struct pool_page *page, uint32_t strips)
{
    struct pool_page *latest = dealer->latest;
    if (latest->kind == PAGE_IN && dealer->read >= strips + STRIPS_AHEAD) {
        page->shows[PAGE_IN] = latest->shows[PAGE_IN];
        latest->shows[PAGE_IN] = 0;
        dealer->sources[PAGE_IN].show = &page->shows[PAGE_IN];
    }
}

/* Only the first page of a kind is kept if the mover has no share in it. */
static void deal_page(struct dealer *dealer, enum pool_page_kind kind)
{
    const struct script *script = dealer->script;
    struct source *source = &dealer->sources[kind];
    const struct pool_page *whole = source->next;
    const struct pool_move *moves = (const void *)(whole + 1);
    struct pool_page *page = (void *)dealer->end;
    struct pool_move *share = (void *)(page + 1);
    uint16_t taken = 0;
    for (uint32_t i = 0; i < whole->moves; i++) {
        if ((int)(moves[i].bank / SECOND_MOVER) != dealer->mover)
            continue;
        share[taken] = moves[i];
        share[taken++].bank %= SECOND_MOVER;
    }
    source->next = (const void *)(moves + whole->moves);

    uint32_t count = ++source->done, room = kind == PAGE_IN ? script->layout->in_pages.count : 0;
    if (taken || !source->show) {
        *page = (struct pool_page){.kind = kind, .moves = taken};
        page->await = count > room ? source->before + count - room : 0;
        if (kind == PAGE_OUT && taken)
            put_off_barrier(dealer, page, whole->await);
        source->show = &page->shows[kind];
        dealer->latest = page;
        dealer->read = whole->await;
        dealer->end = (uint8_t *)(share + taken);
    }
    *source->show = source->before + count;
}

size_t script_deal(const struct script *script, int mover, const uint32_t *before, uint8_t *out)
{
    struct dealer dealer = {script, mover, .latest = (void *)out, .end = out};
    struct source *reads = &dealer.sources[PAGE_IN], *writes = &dealer.sources[PAGE_OUT];
    *reads = (struct source){(const void *)script->lists[SCRIPT_READS].bytes,
                             .count = script->pages[PAGE_IN], .before = before[PAGE_IN]};
    *writes = (struct source){(const void *)script->lists[SCRIPT_WRITES].bytes,
                              .count = script->pages[PAGE_OUT], .before = before[PAGE_OUT]};
    if (!reads->count)
        return 0;
    uint32_t ahead = pool_min(STRIPS_AHEAD, script->layout->in_pages.count);
    while (reads->done < reads->count || writes->done < writes->count) {
        bool reading = writes->done == writes->count ||
                       reads->done < pool_min(writes->next->await + ahead, reads->count);
        deal_page(&dealer, reading ? PAGE_IN : PAGE_OUT);
    }
    dealer.latest->last = true;
    return dealer.end - out;
}
