/* The example of docs/statistics.md, with the mistake that argument 0 picks. */
#include "llk/compute.h"

enum { IN, OUT, TILES = 3 };
enum { NONE, NO_INIT, NO_BEGIN, NO_END, SCRATCH_TAKEN, NO_CENTRE, NARROW_SHARE };

void kernel_main(void)
{
    uint32_t mistake = get_arg_val(0);
    init_sfpu(IN, OUT);
    dst_set_format(FORMAT_FP32);
    if (mistake != NO_INIT)
        sfpu_reduce_init(SFPU_EACH_ROW, OUT);
    if (mistake != NO_BEGIN)
        sfpu_reduce_begin(mistake == NO_CENTRE ? SFPU_MOMENTS : SFPU_SUM);
    cb_wait_front(IN, TILES);
    sfpu_reduce_block(IN, 0, TILES);
    cb_pop_front(IN, TILES);
    if (mistake == SCRATCH_TAKEN)
        dst_use_all_tiles();
    if (mistake != NO_END)
        sfpu_reduce_end();
    if (mistake == NARROW_SHARE)
        sfpu_reduce_share(OUT);
    sfpu_reduce_result();
}
