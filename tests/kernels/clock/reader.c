#include "tests/kernels/clock/clock.h"

static void send_to_self(uint32_t control, uint32_t address, uint32_t length, uint32_t data)
{
    uint32_t initiator = NIU_BASE(0) + NIU_INITIATOR(NIU_INITIATORS - 1);
    mmio_write(initiator + NIU_TARGET_MID, NIU_MID(WORKER_NODE_TRANSLATED(get_core_index())));
    mmio_write(initiator + NIU_TARGET_LOW, address);
    mmio_write(initiator + NIU_CONTROL, control);
    mmio_write(initiator + NIU_LENGTH, length);
    mmio_write(initiator + NIU_DATA, data);
    mmio_write(initiator + NIU_COMMAND, NIU_SEND);
}

void kernel_main(void)
{
    uint32_t l1_flag = L1_FLAG, raised_at = RAISED_AT;
    for (uint32_t round = BY_REGISTER; round < ROUND_END; round++) {
        while (mmio_read(ROUND_BEGUN) != round) {
        }
        for (uint32_t left = get_arg_val(0); left > 0; left--)
            compiler_barrier();
        mmio_write(raised_at, now());
        if (round == BY_INLINE_WRITE)
            send_to_self(NIU_WRITE | NIU_INLINE, REGISTER_FLAG, 0, round);
        else if (round == BY_ATOMIC)
            send_to_self(NIU_ATOMIC, l1_flag, NIU_ATOMIC_INCREMENT(l1_flag), BY_ATOMIC - BY_L1);
        else
            mmio_write(round == BY_L1 ? l1_flag : REGISTER_FLAG, round);
    }
}
