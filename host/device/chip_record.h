/* All that the library knows of a chip. It is data, so that one library can serve any chip. */
#ifndef CRADLE_DEVICE_CHIP_RECORD_H
#define CRADLE_DEVICE_CHIP_RECORD_H

#include "firmware/launch.h"
#include "host/device/device.h"
#include "host/model/tensix/disasm.h"

/* Where the host reaches a byte: a node of the NoC, and an address there. */
struct chip_place {
    uint32_t node, address;
};

struct chip_record {
    cradle_chip figures;
    struct chip_place (*core)(unsigned core);
    struct chip_place (*dram_bank)(unsigned bank);
    cradle_range l1, dram; /* what tensors may take of a core and of a bank */
    cradle_range whole_l1, local_ram[RISC_COUNT];
    uint32_t reset_pc[RISC_COUNT];
    uint32_t set_options; /* the one instruction beyond RV32IM, without its source register, or 0 */
    uint32_t alignment;   /* at which any transfer may start */

    /* The registers of firmware/launch.h */
    uint32_t go, print_taken[RISC_COUNT];
    uint32_t (*buffer_count)(unsigned cb, enum cb_role role);
    uint32_t transfers_done[4]; /* the NIUs' counts of reads and writes */

    uint32_t all_riscs_held, risc_held[RISC_COUNT]; /* bits of the soft reset */

    /* The back ends of device.h, as they are compiled for this chip. */
    cradle_status (*open_qemu)(const cradle_options *options, struct device **device);
    cradle_status (*open_ttsim)(const char *library, struct device **device);
    cradle_status (*open_card)(const char *number, const cradle_options *options,
                               struct device **device);
    struct disasm_line (*disasm)(uint32_t word);
};

#endif
