/* What sets a RISC up: the registers that say where it starts, and its CSR of options. */
#include "firmware/hw/isa.h"
#include "host/model/riscv/risc_access.h"

enum { OPTIONS_AT_RESET = L1_STORES_MERGE_CYCLES << 13 };
enum csr_operation { CSR_WRITE = 1, CSR_SET, CSR_CLEAR };

#define BOOT_INDEX(address) (((address)-TRISC_RESET_PC(0)) / sizeof(uint32_t))

_Static_assert(BOOT_INDEX(DEBUG_DST_CLOCK_GATE) + 1 == BOOT_REGISTERS, "they lie side by side");

uint32_t *risc_boot_register(struct core *core, uint32_t address)
{
    return BOOT_INDEX(address) < BOOT_REGISTERS ? &core->boot_registers[BOOT_INDEX(address)] : NULL;
}

static void set_options(struct risc *risc, uint32_t options)
{
    risc->options = options;
    risc->fuses = RISC_IS_TRISC(risc->index) && !(options & CSR_NO_FUSION);
    risc->pipeline.dcache.off = options & CSR_NO_DCACHE;
}

uint32_t risc_leave_reset(struct risc *risc)
{
    const uint32_t *registers = risc->core->boot_registers;
    unsigned trisc = risc->index - RISC_TRISC0;
    set_options(risc, OPTIONS_AT_RESET);
    if (risc->index == RISC_NCRISC && registers[BOOT_INDEX(NCRISC_RESET_PC_OVERRIDE)] & 1)
        return registers[BOOT_INDEX(NCRISC_RESET_PC)];
    if (RISC_IS_TRISC(risc->index) && registers[BOOT_INDEX(TRISC_RESET_PC_OVERRIDE)] >> trisc & 1)
        return registers[BOOT_INDEX(TRISC_RESET_PC(trisc))];
    return RESET_PC(risc->index);
}

bool risc_access_csr(struct risc *risc, struct rv32 op, uint32_t word)
{
    unsigned csr = isa_unsigned_field(word, 20, 12), operation = isa_unsigned_field(word, 12, 2);
    bool is_immediate = isa_unsigned_field(word, 14, 1);
    if (csr != CSR_OPTIONS)
        return risc_fault(risc, "CSR 0x%x is not modelled", csr);
    uint32_t old = risc->options;
    uint32_t bits = is_immediate ? isa_unsigned_field(word, 15, 5) : risc->registers[op.rs1];
    set_options(risc, operation == CSR_WRITE ? bits
                      : operation == CSR_SET ? old | bits
                                             : old & ~bits);
    if (op.rd != 0)
        risc->registers[op.rd] = old;
    pipeline_compute(&risc->pipeline, risc->pc, op);
    risc->pipeline.now += TIME_RETIRE;
    risc->pc += RV32_SIZE;
    return true;
}
