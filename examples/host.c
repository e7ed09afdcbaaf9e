/* Pools an image and applies i1 to the result, which stays on the device in between. */
#include <cradle.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cradle_status status)
{
    if (status != CRADLE_OK) {
        fprintf(stderr, "%s\n", cradle_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    float image[2][4] = {{0.5f, 1, -3, -4}, {-1, 0, -2, -9}}, result[2];
    cradle_array array = {image, CRADLE_HOST_FLOAT32, {4, {1, 2, 4, 1}}};
    cradle_device *device;
    cradle_tensor *x, *pooled, *y;

    check(cradle_open(&(cradle_options){.device = argc > 1 ? argv[1] : "qemu"}, &device));
    check(cradle_upload(device, &array, &(cradle_config){.dtype = CRADLE_FP32}, &x));
    check(cradle_max_pool2d(device, x, &(cradle_pool){.kernel = {2, 2}}, NULL, &pooled, NULL));
    check(cradle_run(device, "i1", (const cradle_tensor *[]){pooled}, 1, NULL, &y));
    check(cradle_download(y, CRADLE_HOST_FLOAT32, result));
    printf("i1(1) = %.7g and i1(-2) = %.7g, in %llu modelled cycles\n", result[0], result[1],
           (unsigned long long)cradle_last_stats(device)->cycles);
    cradle_close(device);

    bool right = fabsf(result[0] - 0.5651591f) < 1e-6f && fabsf(result[1] + 1.5906369f) < 1e-6f;
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
