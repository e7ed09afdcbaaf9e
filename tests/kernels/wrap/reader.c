#include "firmware/dataflow.h"
#include "tests/kernels/wrap/wrap.h"

void kernel_main(void)
{
    for (uint32_t page = 0; page < PAGES; page += BUFFER_PAGES) {
        cb_reserve_back(NUMBERED, BUFFER_PAGES);
        *(uint32_t *)get_write_ptr(NUMBERED) = page;
        cb_push_back(NUMBERED, BUFFER_PAGES);
        cb_reserve_back(TO_COMPUTE, BUFFER_PAGES);
        cb_push_back(TO_COMPUTE, BUFFER_PAGES);
    }
}
