/*
 * Prints the least seconds that libcradle takes from host arrays to a host array, on a booted
 * device.
 *
 *     library DEVICE DTYPE REPEATS OP SHAPE... PARAMETER=VALUE...
 *
 * A shape is written 3x57x43, once for each operand.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host/lib/cradle.h"

enum { FIRST_SHAPE = 5, MAX_ARGUMENTS = 8 };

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

static cradle_shape parse_shape(char *text)
{
    cradle_shape shape = {0};
    while (text)
        shape.size[shape.rank++] = strtoll(strsep(&text, "x"), NULL, 10);
    return shape;
}

/* With the values that wall.py gives the other interfaces. */
static cradle_array filled_array(cradle_shape shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    float *values = malloc(count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(i % 801 - 400) / 50;
    return (cradle_array){values, CRADLE_HOST_FLOAT32, shape};
}

int main(int argc, char **argv)
{
    cradle_argument arguments[MAX_ARGUMENTS];
    cradle_array inputs[CRADLE_MAX_INPUTS] = {0};
    cradle_result_info described[CRADLE_MAX_RESULTS];
    cradle_call call = {.arguments = arguments};

    if (argc > FIRST_SHAPE)
        check(cradle_op_open(argv[FIRST_SHAPE - 1], &call.op));
    char **word = argv + FIRST_SHAPE;
    if (!call.op || argc - FIRST_SHAPE < call.op->inputs || argc - FIRST_SHAPE > MAX_ARGUMENTS)
        errx(EXIT_FAILURE, "see the head of %s", __FILE__);
    for (int i = 0; i < call.op->inputs; i++)
        inputs[i] = filled_array(parse_shape(*word++));
    for (; *word; word++) {
        const char *name = strsep(word, "=");
        arguments[call.argument_count++] = (cradle_argument){name, *word};
    }
    check(cradle_config_set(&call.config, "dtype", argv[2]));
    check(cradle_call_check(&call, inputs, described));
    cradle_array result = filled_array(described[0].shape);
    if (described[0].dtype == CRADLE_INT32)
        result.type = CRADLE_HOST_INT32;

    cradle_device *device;
    check(cradle_open(&(cradle_options){.device = argv[1]}, &device));
    double least = 0;
    for (long run = 0, repeats = strtol(argv[3], NULL, 10); run <= repeats; run++) {
        double start = now();
        check(cradle_call_arrays(device, &call, inputs, &result));
        double seconds = now() - start;
        least = run == 0 || seconds < least ? seconds : least;
    }
    printf("%g\n", least);
    cradle_close(device);
    for (int i = 0; i < CRADLE_MAX_INPUTS; i++)
        free(inputs[i].data);
    free(result.data);
    return EXIT_SUCCESS;
}
