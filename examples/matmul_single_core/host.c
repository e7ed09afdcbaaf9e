/* tt-metal's example of this name, for Cradle: one core multiplies two bf16 matrices in DRAM. */
#include <cradle.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) ((call) == CRADLE_OK ? (void)0 : errx(1, "%s", cradle_last_error()))

enum { M = 128, K = 320, N = 96, TILE = 32 };

int main(void)
{
    static float a[M * K], b[K * N], product[M * N];
    for (int i = 0; i < M * K; i++) /* bf16 holds these exactly */
        a[i] = (float)(rand() % 256) / 256;
    for (int i = 0; i < K * N; i++)
        b[i] = (float)(rand() % 256) / 256;
    const cradle_config config = {CRADLE_BF16, CRADLE_TILED}; /* the upload tilizes */
    cradle_device *device;
    cradle_program *program;
    cradle_tensor *tensors[3];
    CHECK(cradle_open(NULL, &device));
    CHECK(cradle_program_load(device, "build/matmul_single_core", &program));
    CHECK(cradle_upload(device, &(cradle_array){a, .shape = {2, {M, K}}}, &config, &tensors[0]));
    CHECK(cradle_upload(device, &(cradle_array){b, .shape = {2, {K, N}}}, &config, &tensors[1]));
    CHECK(cradle_tensor_create(device, &(cradle_shape){2, {M, N}}, &config, &tensors[2]));

    const cradle_buffer two_tiles = {CRADLE_BF16, .pages = 2};
    const cradle_launch launch = {.core_count = 1,
                                  .buffers = {two_tiles, two_tiles, [16] = two_tiles},
                                  .tensor_count = 3,
                                  .tensors = (const cradle_tensor **)tensors,
                                  .arg_count = 3,
                                  .args = (uint32_t[]){M / TILE, K / TILE, N / TILE}};
    CHECK(cradle_program_launch(program, &launch));
    CHECK(cradle_download(tensors[2], CRADLE_HOST_FLOAT32, product));
    cradle_close(device);

    for (int i = 0; i < M * N; i++) {
        double right = 0;
        for (int k = 0; k < K; k++)
            right += a[i / N * K + k] * b[k * N + i % N];
        if (!(fabs(product[i] - right) <= right / 128))
            errx(1, "value %d is %g, not %g", i, product[i], right);
    }
    printf("matmul_single_core: %d sums of products are right\n", M * N);
}
