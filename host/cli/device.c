/* The device that a command has open, and how the command ends when the library fails. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "host/cli/cli.h"
#include "host/cli/output.h"

static cradle_device *volatile open_device;
static struct output *trace;
static volatile sig_atomic_t caught_signal;

/* A trace lacks the end of its JSON if the simulator died, or if the disk was full. */
static bool is_whole(FILE *json)
{
    static const char end[] = "]}\n";
    char last[sizeof end] = "";
    return fseek(json, -(long)strlen(end), SEEK_END) == 0 && fgets(last, sizeof last, json) &&
           strcmp(last, end) == 0;
}

/* Of a command that faults or is stopped, only the trace is written: it may show why. */
static void commit_trace(void)
{
    struct output *pending = trace;
    trace = NULL;
    if (pending && is_whole(output_stream(pending)))
        output_commit_only(pending);
}

static void stop_launch(int number)
{
    caught_signal = number;
    if (open_device)
        cradle_interrupt(open_device, true);
    else
        raise(number);
}

__attribute__((destructor)) void cli_close(void)
{
    cradle_device *device = open_device;
    open_device = NULL;
    cradle_close(device);
    if (caught_signal) {
        commit_trace();
        raise(caught_signal);
    }
}

void cli_check(cradle_status status)
{
    if (status == CRADLE_OK)
        return;
    if (status == CRADLE_ERROR_INTERRUPTED)
        cli_close();
    if (status != CRADLE_ERROR_DEVICE)
        cli_fail(EXIT_USAGE, "%s", cradle_last_error());
    fflush(stdout);
    fprintf(stderr, "cradle: %s\n", cradle_last_error());
    cli_close();
    commit_trace();
    exit(EXIT_DEVICE);
}

static void print_line(void *context, int core, const char *risc, const char *line)
{
    (void)context;
    printf("[core %d %s] %s\n", core, risc, line);
    fflush(stdout);
}

/* The first signal waits for the trace to be finished; a second does not. */
static void catch_once(int number)
{
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = stop_launch, .sa_flags = SA_RESETHAND},
                  NULL);
}

void cli_use_chip(const cradle_chip *chip)
{
    setenv("CRADLE_CHIP", chip->name, true);
}

cradle_device *cli_open(const cradle_options *given)
{
    cradle_options options = given ? *given : (cradle_options){0};
    cradle_device *device;
    char spool[sizeof "/proc/self/fd/2147483647"];
    options.print = print_line;
    if (options.trace) {
        trace = output_open(options.trace, OUTPUT_REPORT);
        snprintf(spool, sizeof spool, "/proc/self/fd/%d", fileno(output_stream(trace)));
        options.trace = spool;
        catch_once(SIGINT);
        catch_once(SIGTERM);
    }
    cli_check(cradle_open(&options, &device));
    cli_use_chip(cradle_device_chip(device));
    return open_device = device;
}

json_t *cli_stats(const cradle_device *device)
{
    const cradle_stats *stats = cradle_last_stats(device);
    return json_pack("{s:i, s:I, s:s?, s:I}", "cores", stats->cores, "cycles",
                     (json_int_t)stats->cycles, "bound_by", stats->bound_by, "bound_cycles",
                     (json_int_t)stats->bound_cycles);
}
