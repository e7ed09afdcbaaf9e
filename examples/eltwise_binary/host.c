/* tt-metal's example of this name, for Cradle: one core adds two bf16 tensors in DRAM. */
#include <cradle.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == CRADLE_OK ? (void)0 : errx(1, "%s", cradle_last_error()))

enum { TILES = 64, VALUES = TILES * 1024 };

int main(void)
{
    static float a[VALUES], b[VALUES], sum[VALUES];
    for (int i = 0; i < VALUES; i++) { /* bf16 holds these exactly */
        a[i] = (float)(rand() % 256) / 256;
        b[i] = (float)(rand() % 256) / -64;
    }
    const cradle_shape shape = {1, {VALUES}};
    const cradle_config config = {CRADLE_BF16};
    cradle_device *device;
    cradle_program *program;
    cradle_tensor *tensors[3];
    CHECK(cradle_open(NULL, &device));
    CHECK(cradle_program_load(device, "build/eltwise_binary", &program));
    CHECK(cradle_upload(device, &(cradle_array){a, .shape = shape}, &config, &tensors[0]));
    CHECK(cradle_upload(device, &(cradle_array){b, .shape = shape}, &config, &tensors[1]));
    CHECK(cradle_tensor_create(device, &shape, &config, &tensors[2]));

    const cradle_buffer two_tiles = {CRADLE_BF16, .pages = 2};
    const cradle_launch launch = {.core_count = 1,
                                  .buffers = {two_tiles, two_tiles, [16] = two_tiles},
                                  .tensor_count = 3,
                                  .tensors = (const cradle_tensor **)tensors,
                                  .arg_count = 1,
                                  .args = (uint32_t[]){TILES}};
    CHECK(cradle_program_launch(program, &launch));
    CHECK(cradle_download(tensors[2], CRADLE_HOST_FLOAT32, sum));
    cradle_close(device);

    for (int i = 0; i < VALUES; i++)
        if (!(fabsf(sum[i] - (a[i] + b[i])) <= fabsf(a[i] + b[i]) / 256))
            errx(1, "%g + %g is not %g", a[i], b[i], sum[i]);
    printf("eltwise_binary: %d sums are right\n", VALUES);
}
