/* Hands over a page, whatever it holds. */
#include "firmware/dataflow.h"

void kernel_main(void)
{
    cb_reserve_back(0, 1);
    cb_push_back(0, 1);
}
