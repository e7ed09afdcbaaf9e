#include <stdio.h>

#include "firmware/dataflow.h"
#include "tests/kernels/wrap/wrap.h"

void kernel_main(void)
{
    unsigned page = 0;
    for (; page < PAGES; page += BUFFER_PAGES) {
        cb_wait_front(NUMBERED, BUFFER_PAGES);
        assert(*(uint32_t *)get_read_ptr(NUMBERED) == page);
        cb_pop_front(NUMBERED, BUFFER_PAGES);
        cb_wait_front(FROM_COMPUTE, BUFFER_PAGES);
        cb_pop_front(FROM_COMPUTE, BUFFER_PAGES);
    }
    printf("%u pages in order\n", page);
}
