#include "host/device/chip_record.h"

#include "firmware/hw/isa_modes.h"
#include "firmware/hw/timing.h"

_Static_assert(CORE_COUNT <= CRADLE_MAX_CORES, "a chip has more cores than the library allows");

static struct chip_place core(unsigned index)
{
    return (struct chip_place){WORKER_NODE_TRANSLATED(index), L1_BASE};
}

static struct chip_place dram_bank(unsigned bank)
{
    static const uint16_t nodes[DRAM_GROUPS][DRAM_NODES_PER_GROUP] = DRAM_NODES_TRANSLATED;
    return (struct chip_place){nodes[DRAM_BANK_GROUP(bank)][0], DRAM_BANK_BASE(bank)};
}

static uint32_t buffer_count(unsigned cb, enum cb_role role)
{
    return role == CB_PRODUCER ? CB_PUSHED(cb) : CB_POPPED(cb);
}

#define FOR_EACH_RISC(MACRO)                                                                       \
    {                                                                                              \
        MACRO(0), MACRO(1), MACRO(2), MACRO(3), MACRO(4)                                           \
    }
#define LOCAL_RAM(risc)                                                                            \
    {                                                                                              \
        LOCAL_RAM_BASE, LOCAL_RAM_SIZE(risc)                                                       \
    }
#define FINISHED_ON(noc)                                                                           \
    NIU_BASE(noc) + NIU_COUNTER(NIU_READS_ANSWERED),                                               \
        NIU_BASE(noc) + NIU_COUNTER(NIU_WRITES_ACKNOWLEDGED)

/* chip_NAME is all that the library sees of the code that is compiled for a chip. */
#define RECORD_AS_IS(chip) chip_##chip
#define RECORD(chip)       RECORD_AS_IS(chip)

const struct chip_record RECORD(CRADLE_CHIP) = {
    .figures = {.name = CHIP_QUOTE(CRADLE_CHIP),
                .cores = CORE_COUNT,
                .core_columns = WORKER_COLUMNS,
                .noc_width = NOC_WIDTH,
                .noc_height = NOC_HEIGHT,
                .dram_banks = DRAM_BANKS,
                .l1_banks = L1_BANKS,
                .packers = PACKER_COUNT,
                .unpack_run_rows = UNPACK_RUN_ROWS,
                .dram_read_alignment = NOC_DRAM_READ_ALIGNMENT,
                .sums_need_offsets = FPU_MISNORMALIZES,
                .l1_bytes = L1_SIZE - L1_FREE_BASE,
                .noc_packet_bytes = NOC_MAX_PACKET_SIZE,
                .bytes_a_cycle = {.noc_link = NOC_FLIT_SIZE,
                                  .unpacker = UNPACK_BYTES_A_CYCLE,
                                  .packer = PACK_BYTES_A_CYCLE,
                                  .dram_read = (double)DRAM_READ_MB_S / CLOCK_MHZ,
                                  .dram_mixed = (double)DRAM_MIXED_MB_S / CLOCK_MHZ},
                .time = {.load_l1 = TIME_LOAD_L1,
                         .load_register = TIME_LOAD_REGISTER,
                         .icache_miss = TIME_ICACHE_MISS,
                         .noc_port = TIME_NOC_PORT,
                         .noc_hop = TIME_NOC_HOP,
                         .niu_command = TIME_NIU_COMMAND,
                         .niu_l1 = TIME_NIU_L1,
                         .dram_latency = TIME_DRAM_LATENCY,
                         .fpu = TIME_FPU,
                         .unpack_address = TIME_UNPACK_ADDRESS,
                         .unpack_gap = TIME_UNPACK_GAP,
                         .unpack_drain = TIME_UNPACK_DRAIN,
                         .pack_gap = TIME_PACK_GAP,
                         .pack_close = TIME_PACK_CLOSE,
                         .pack_drain = TIME_PACK_DRAIN}},
    .core = core,
    .dram_bank = dram_bank,
    .l1 = {L1_FREE_BASE, L1_SIZE - L1_FREE_BASE},
    .dram = {DRAM_FIRST_FREE, DRAM_CHANNEL_SIZE - DRAM_FIRST_FREE},
    .whole_l1 = {L1_BASE, L1_SIZE},
    .local_ram = FOR_EACH_RISC(LOCAL_RAM),
    .reset_pc = FOR_EACH_RISC(RESET_PC),
    .set_options = SET_OPTIONS_CODE,
    .alignment = NOC_DRAM_READ_ALIGNMENT,
    .go = LAUNCH_GO,
    .print_taken = FOR_EACH_RISC(LAUNCH_PRINT_TAKEN),
    .buffer_count = buffer_count,
    .transfers_done = {FINISHED_ON(0), FINISHED_ON(1)},
    .all_riscs_held = SOFT_RESET_ALL_RISCS,
    .risc_held = FOR_EACH_RISC(SOFT_RESET_RISC),
    .open_qemu = device_open_qemu,
    .open_ttsim = device_open_ttsim,
    .open_card = device_open_card,
    .disasm = disasm,
};
