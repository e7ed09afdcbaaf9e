/* Finds a tensor's pages on the NoC, and moves each run of them in one transfer. */
#include "firmware/noc.h"

uint64_t get_dram_noc_addr(uint32_t bank, uint32_t address)
{
    static const uint16_t nodes[DRAM_GROUPS][DRAM_NODES_PER_GROUP] = DRAM_NODES_TRANSLATED;
    if (UNLIKELY(bank >= DRAM_BANKS))
        kernel_fail_on("DRAM bank", bank, "there is no such bank");
    bool noc = this_risc == RISC_BRISC;
    uint32_t node = DRAM_BANK_NODE(nodes[DRAM_BANK_GROUP(bank)], bank, noc, get_core_index());
    return noc_node_addr(DRAM_NODE_ON(noc, node), DRAM_BANK_BASE(bank) + address);
}

uint64_t tensor_noc_addr(const struct tensor *tensor, struct tensor_place place)
{
    return tensor->memory == MEMORY_L1 ? get_noc_addr(place.bank, place.address)
                                       : get_dram_noc_addr(place.bank, place.address);
}

/* From the end of a chunk to the start of the next, without tensor_locate's divisions. */
INLINE void step(const struct tensor *tensor, struct tensor_place *place, uint32_t page_bytes)
{
    if (++place->bank == tensor->banks)
        place->bank = 0;
    else
        place->address -= tensor->chunk_pages * page_bytes;
    place->run = tensor->chunk_pages;
}

INLINE void move_pages(bool reading, const struct tensor *tensor, uint32_t page, uint32_t count,
                       uint32_t local)
{
    if (UNLIKELY(page > tensor->pages || count > tensor->pages - page))
        kernel_fail_on("page", page + count - 1, "it lies past the end of its tensor");
    uint32_t page_bytes = format_page_bytes(tensor->format);
    if (UNLIKELY(!cb_is_known_to_fit(local, count * page_bytes)))
        cb_check_transfer(local, count * page_bytes);
    for (struct tensor_place place = tensor_locate(tensor, page); count;
         step(tensor, &place, page_bytes)) {
        uint32_t run = min_u32(place.run, count), bytes = run * page_bytes;
        if (reading)
            noc_async_read(tensor_noc_addr(tensor, place), local, bytes);
        else
            noc_async_write(local, tensor_noc_addr(tensor, place), bytes);
        local += bytes;
        place.address += bytes;
        count -= run;
    }
}

void noc_async_read_pages(const struct tensor *from, uint32_t page, uint32_t count, uint32_t to)
{
    move_pages(true, from, page, count, to);
}

void noc_async_write_pages(uint32_t from, const struct tensor *to, uint32_t page, uint32_t count)
{
    move_pages(false, to, page, count, from);
}
