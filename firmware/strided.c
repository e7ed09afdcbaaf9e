#include "firmware/strided.h"

/* A place in a tensor, or the way from one to another. The last two are in bytes. */
struct place {
    uint32_t bank, chunk, within;
};

struct walk {
    uint32_t banks, chunk_bytes;
    bool is_in_l1;
};

/* Of each bank's address 0, once it has been used. */
static uint64_t dram_banks[DRAM_BANKS];

INLINE uint64_t noc_addr_of(const struct walk *walk, struct place place)
{
    if (walk->is_in_l1)
        return get_noc_addr(place.bank, place.chunk + place.within);
    if (UNLIKELY(!dram_banks[place.bank]))
        dram_banks[place.bank] = get_dram_noc_addr(place.bank, 0);
    uint64_t bank = dram_banks[place.bank];
    return bank >> 32 << 32 | ((uint32_t)bank + place.chunk + place.within);
}

INLINE struct place place_of(const struct walk *walk, uint32_t units, uint32_t chunk_units,
                             uint32_t unit_bytes)
{
    uint32_t chunk = units / chunk_units, round = chunk / walk->banks;
    return (struct place){chunk - round * walk->banks, round * walk->chunk_bytes,
                          (units - chunk * chunk_units) * unit_bytes};
}

INLINE struct place moved(const struct walk *walk, struct place from, struct place by)
{
    struct place to = {from.bank + by.bank, from.chunk + by.chunk, from.within + by.within};
    if (to.within >= walk->chunk_bytes) {
        to.within -= walk->chunk_bytes;
        to.bank++;
    }
    if (to.bank >= walk->banks) {
        to.bank -= walk->banks;
        to.chunk += walk->chunk_bytes;
    }
    return to;
}

INLINE void move(bool reading, const struct tensor *tensor, const struct strided *runs,
                 uint32_t local)
{
    uint32_t count = runs->count, local_step = runs->local_step;
    if (!count || !runs->length)
        return;
    uint32_t page_bytes = format_page_bytes(tensor->format);
    uint32_t unit_bytes = runs->unit == IN_PAGES ? page_bytes : page_bytes / IN_FACE_ROWS;
    uint32_t bytes = runs->length * unit_bytes, chunk_units = tensor->chunk_pages * runs->unit;
    if (UNLIKELY(runs->first + (uint64_t)(count - 1) * runs->step + runs->length >
                 tensor->pages * runs->unit))
        kernel_fail("strided runs pass the end of their tensor");
    if (!cb_is_known_to_fit(local, (count - 1) * local_step + bytes))
        cb_check_transfer(local, (count - 1) * local_step + bytes);

    const struct walk walk = {tensor->banks, tensor->chunk_pages * page_bytes,
                              tensor->memory == MEMORY_L1};
    const struct place step = place_of(&walk, runs->step, chunk_units, unit_bytes);
    struct place first = place_of(&walk, runs->first, chunk_units, unit_bytes);
    uint32_t registers = niu_registers(reading ? NIU_FOR_READS : NIU_FOR_WRITES);
    first.chunk += tensor->address;
    for (; count; count--, local += local_step, first = moved(&walk, first, step)) {
        struct place at = first;
        for (uint32_t done = 0, part; done < bytes; done += part) {
            part =
                min_u32(min_u32(bytes - done, walk.chunk_bytes - at.within), NOC_MAX_PACKET_SIZE);
            niu_send_first(reading, registers, niu_is_busy(registers), noc_addr_of(&walk, at),
                           local + done, part, 1);
            at = moved(&walk, at, (struct place){0, 0, part});
        }
    }
}

void noc_async_read_strided(const struct tensor *from, const struct strided *runs, uint32_t to)
{
    move(true, from, runs, to);
}

void noc_async_write_strided(uint32_t from, const struct tensor *to, const struct strided *runs)
{
    move(false, to, runs, from);
}
