/*
 * How the unpacker and the packers are told an address in L1: it is put in a GPR, and one word
 * copies that to their configuration. gpr_settle comes between the two, and some other word between
 * the copy and the UNPACR or PACR that uses it.
 */
#ifndef CRADLE_LLK_ADDRESS_H
#define CRADLE_LLK_ADDRESS_H

#include "llk/threads.h"
#include "llk/words.h"

#include LLK_CHIP_FILE(units.h)

enum { GPR_ADDRESS = GPR_TRANSFER + 1, GPR_STRIDE, GPR_FIRST_FREE };

INLINE uint32_t unpack_address_word(uint32_t gpr)
{
    return config_from_gpr_word(CFG_CONTEXT_BASE_ADDRESS, gpr);
}

INLINE uint32_t unpack_offset_word(uint32_t gpr)
{
    return config_from_gpr_word(CFG_CONTEXT_OFFSET_ADDRESS, gpr);
}

INLINE uint32_t pack_address_word(uint32_t gpr)
{
    return config_from_gpr_word(CFG_PACKER_L1_DEST_ADDR, gpr);
}

/* Both units skip a header of one unit, which our data lacks. */
INLINE uint32_t l1_units(uint32_t address)
{
    return address / CFG_L1_UNIT - 1;
}

/* `flags` are constant bits in the upper half. The GPR is then settled. */
INLINE void gpr_set_address(uint32_t gpr, uint32_t address, uint32_t flags)
{
    uint32_t units = l1_units(address), one = FIELD_UNIT(SETDMAREG, new_value);
    tensix_push(ISA(SETDMAREG, .result_half_reg = 2 * gpr) + (uint16_t)units * one);
    tensix_push(ISA(SETDMAREG, .new_value = flags >> 16, .result_half_reg = 2 * gpr + 1) +
                (units >> 16) * one);
    gpr_settle();
}

#define GPR_ADD_WORD(gpr, step)                                                                    \
    ISA(ADDDMAREG, .result_reg = (gpr), .right_reg = (step), .left_reg = (gpr))

/*
 * ---- A stream of tiles. The unit's MOP steps GPR_ADDRESS from tile to tile, so a run of them is
 * one pushed word, and the RISC sets the GPR only where it jumps.
 */

#define STREAM_STEP GPR_ADD_WORD(GPR_ADDRESS, GPR_STRIDE)

struct stream {
    unsigned next, page_bytes;
};

BEGIN_C_LINKAGE
extern struct stream stream;
END_C_LINKAGE

/* After other use of GPR_ADDRESS. */
INLINE void stream_forget(void)
{
    stream.next = 0;
}

INLINE void stream_init(uint32_t format)
{
    stream_forget();
    stream.page_bytes = format_page_bytes(format);
    gpr_set(GPR_STRIDE, stream.page_bytes / CFG_L1_UNIT);
}

/* Before `count` tiles from `address` on. */
INLINE void stream_seek(uint32_t address, uint32_t count, uint32_t flags)
{
    if (address != stream.next)
        gpr_set_address(GPR_ADDRESS, address, flags);
    stream.next = address + count * stream.page_bytes;
}

#endif
