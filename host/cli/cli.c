#include "host/cli/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void cli_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("cradle: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

void cli_check(cradle_status status)
{
    if (status != CRADLE_OK)
        cli_fail(status == CRADLE_ERROR_DEVICE ? EXIT_DEVICE : EXIT_USAGE, "%s",
                 cradle_last_error());
}

void *cli_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        cli_fail(EXIT_USAGE, "the host is out of memory");
    return memory;
}

long long cli_integer(const char *option, const char *text, long long least, long long most)
{
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
    if (end == text || *end || errno || value < least || value > most)
        cli_fail(EXIT_USAGE, "%s must be a whole number from %lld to %lld, not '%s'", option, least,
                 most, text);
    return value;
}

double cli_number(const char *option, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || end[strspn(end, " ")])
        cli_fail(EXIT_USAGE, "%s: '%s' is not a number", option, text);
    return value;
}

void cli_print_json(json_t *json)
{
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(json);
}

json_t *cli_stats(const cradle_device *device)
{
    const cradle_stats *stats = cradle_last_stats(device);
    return json_pack("{s:i, s:I, s:s?, s:I}", "cores", stats->cores, "cycles",
                     (json_int_t)stats->cycles, "bound_by", stats->bound_by, "bound_cycles",
                     (json_int_t)stats->bound_cycles);
}

static void print_line(void *context, int core, const char *risc, const char *line)
{
    (void)context;
    printf("[core %d %s] %s\n", core, risc, line);
    fflush(stdout);
}

static cradle_device *device;

__attribute__((destructor)) static void close_device(void)
{
    cradle_close(device);
    device = NULL;
}

cradle_device *cli_open(const cradle_options *options)
{
    cradle_options printing = options ? *options : (cradle_options){0};
    printing.print = print_line;
    close_device();
    cli_check(cradle_open(&printing, &device));
    return device;
}
