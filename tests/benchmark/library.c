/*
 * Prints the least seconds that libcradle takes from host array to host array, on a booted device.
 *
 *     library DEVICE DTYPE REPEATS OP INPUTS COUNT
 *     library DEVICE DTYPE REPEATS max_pool2d N H W C KERNEL STRIDE PADDING
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "host/lib/cradle.h"

static void check(cradle_status status)
{
    if (status != CRADLE_OK)
        errx(EXIT_FAILURE, "%s", cradle_last_error());
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void pool(cradle_device *device, const cradle_array *array, const int64_t *numbers,
                 const cradle_config *config, float *result)
{
    cradle_pool window = {.kernel = {numbers[0], numbers[0]},
                          .stride = {numbers[1], numbers[1]},
                          .padding = {numbers[2], numbers[2]}};
    cradle_tensor *input, *output;
    check(cradle_upload(device, array, config, &input));
    check(cradle_max_pool2d(device, input, &window, config, &output, NULL));
    check(cradle_download(output, CRADLE_HOST_FLOAT32, result));
    cradle_tensor_free(input);
    cradle_tensor_free(output);
}

int main(int argc, char **argv)
{
    bool pooling = argc == 12;
    if (argc != 7 && !pooling)
        errx(EXIT_FAILURE, "see the head of %s", __FILE__);
    int64_t numbers[7], count = 1;
    for (int i = 5; i < argc; i++)
        numbers[i - 5] = strtoll(argv[i], NULL, 10);
    cradle_array array = {.type = CRADLE_HOST_FLOAT32, .shape.rank = pooling ? 4 : 1};
    for (int axis = 0; axis < array.shape.rank; axis++)
        count *= array.shape.size[axis] = numbers[pooling ? axis : 1];
    float *values = array.data = malloc(count * sizeof *values);
    float *result = malloc(count * sizeof *result);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(i % 801 - 400) / 50;

    cradle_device *device;
    cradle_config config = {0};
    check(cradle_config_set(&config, "dtype", argv[2]));
    check(cradle_open(&(cradle_options){.device = argv[1]}, &device));
    double least = 0;
    for (long run = 0, repeats = strtol(argv[3], NULL, 10); run <= repeats; run++) {
        double start = now();
        if (pooling)
            pool(device, &array, numbers + 4, &config, result);
        else
            check(cradle_apply(device, argv[4], (cradle_array[]){array, array}, (int)numbers[0],
                               &config, CRADLE_HOST_FLOAT32, result));
        double seconds = now() - start;
        least = run == 0 || seconds < least ? seconds : least;
    }
    printf("%g\n", least);
    cradle_close(device);
    free(values);
    free(result);
    return EXIT_SUCCESS;
}
