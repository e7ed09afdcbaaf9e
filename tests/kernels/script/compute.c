/*
 * Pushes raw words for tests/model/tensix_script.py. Page t of the input has thread t's count and
 * words. Two GPRs start as the addresses of the input and the output, in units of 16 bytes.
 * A word that is a register's address stores the next word there; that address plus one loads it
 * into a third GPR.
 */
#include "ckernels/eltwise/args.h"
#include "firmware/cb.h"
#include "firmware/tensix.h"

enum { INPUT = 0, OUTPUT = ELTWISE_OUT, GPR_LOADED = 61, GPR_INPUT = 62, GPR_OUTPUT = 63 };

void kernel_main(void)
{
    uint32_t input = cb_config(INPUT)->address;
    const uint32_t *script = (const uint32_t *)input + (RISC - RISC_TRISC0) * PAGE_VALUES;

    gpr_set(GPR_INPUT, input / CFG_L1_UNIT);
    gpr_set(GPR_OUTPUT, cb_config(OUTPUT)->address / CFG_L1_UNIT);
    for (uint32_t i = 1; i <= script[0]; i++) {
        uint32_t word = script[i];
        if (word < TDMA_BASE)
            tensix_push(word);
        else if (word % 2)
            gpr_set(GPR_LOADED, mmio_read(word - 1));
        else
            mmio_write(word, script[++i]);
    }
    tensix_sync();
}
