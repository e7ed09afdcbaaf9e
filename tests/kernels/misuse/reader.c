/* Argument 0 picks a mistake: those under 20 are made here, the others by the other kernels. */
#include <stdlib.h>

#include "firmware/dataflow.h"

void kernel_main(void)
{
    static const struct tensor tensor = {.pages = 3, .chunk_pages = 1, .banks = 1};
    uint32_t mistake = get_arg_val(0);
    cb_reserve_back(0, 3);
    cb_push_back(0, 3);

    assert(mistake != 1);
    switch (mistake) {
    case 2:
        abort();
    case 3:
        return cb_push_back(0, 1);
    case 4:
        return cb_reserve_back(0, 2);
    case 5:
        return cb_wait_front(0, 1);
    case 6:
        return cb_reserve_back(get_arg_val(1), 1);
    case 7:
        return noc_async_read_pages(&tensor, 2, 2, get_write_ptr(0));
    }
}
