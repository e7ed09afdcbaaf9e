#include "llk/compute.h"
#include "tests/kernels/wrap/wrap.h"

void kernel_main(void)
{
    init_sfpu(TO_COMPUTE, FROM_COMPUTE);
    for (uint32_t page = 0; page < PAGES; page += BUFFER_PAGES) {
        cb_wait_front(TO_COMPUTE, BUFFER_PAGES);
        cb_pop_front(TO_COMPUTE, BUFFER_PAGES);
        cb_reserve_back(FROM_COMPUTE, BUFFER_PAGES);
        cb_push_back(FROM_COMPUTE, BUFFER_PAGES);
    }
}
