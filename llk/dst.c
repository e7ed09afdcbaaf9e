#include "llk/dst.h"

struct dst dst;

void dst_init(uint32_t in_format, uint32_t out_format)
{
    if (dst.tiles)
        kernel_fail("init_sfpu is called once in a kernel");
    if (in_format > FORMAT_BFP8_B || out_format > FORMAT_BFP8_B)
        kernel_fail("init_sfpu takes buffers of bf16, fp32, fp16 or bfp8_b");
    dst.format = in_format == out_format ? in_format : FORMAT_FP32;
    dst.out_format = out_format;
    dst.tiles = dst_tiles_of(dst.format);
    thread_config_write(THREAD_STATE_ID, 0);
}

/*
 * Dst holds bf16 with exponent and mantissa swapped. SFPLOAD swaps them back, but the packers then
 * lose NaN, -0 and subnormals, so what is not bound for the SFPU travels as integers.
 */
static enum data_format unpack_format(uint32_t format)
{
    if (format == FORMAT_FP32)
        return DATA_FP32;
    if (format == FORMAT_BFP8_B)
        return DATA_BFP8;
    bool swapped = dst.format == FORMAT_FP32 || (format == FORMAT_BF16 && dst.for_sfpu);
    return swapped ? DATA_BF16 : DATA_INT16;
}

enum data_format dst_select_source(uint32_t cb)
{
    uint32_t format = get_dataformat(cb);
    CB_REQUIRE(cb, format == dst.format || (dst.format == FORMAT_FP32 && format <= FORMAT_BFP8_B),
               "its format is not the one that init_sfpu was given");
    CB_REQUIRE(cb, get_tile_size(cb) == format_page_bytes(format), "its pages are not tiles");
    if (format != dst.source_format)
        dst.sources = 0;
    dst.source_format = format;
    dst.sources |= 1u << cb;
    return unpack_format(format);
}
