/* Both buffers lie over shards, so the input is already there. */
#include "firmware/dataflow.h"

void kernel_main(void)
{
    uint32_t pages = get_tensor(0)->pages;
    cb_reserve_back(0, pages);
    cb_push_back(0, pages);
}
