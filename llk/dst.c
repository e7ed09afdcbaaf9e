#include "llk/dst.h"

struct dst dst;

void dst_record_tiles(bool four)
{
    dst.tiles = four ? DST_16_BIT_TILES : DST_32_BIT_TILES;
    dst.narrow_targets = four ? 0 : operands_in[FORMAT_BF16] | operands_in[FORMAT_FP16];
}

void dst_record_format(cradle_dtype format)
{
    bool wide = format == FORMAT_FP32;
    dst.format = format;
    dst_record_tiles(!wide);
    /* The threads meet before Dst becomes 32-bit, so math has nothing left to wait for. */
    dst.direct = wide;
    dst.operation = 0;
    dst_forget_sources();
}
