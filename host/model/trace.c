#include "host/model/trace.h"

#include "host/model/riscv/risc.h"

#include "firmware/hw/timing.h"

const char *track_name(unsigned track)
{
    if (track < TRACK_UNITS)
        return risc_name(track);
    if (track < TRACK_NOCS)
        return tensix_unit_name(track - TRACK_UNITS);
    return track == TRACK_NOCS ? "NoC 0" : "NoC 1";
}

void trace_begin(FILE *trace)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"Cradle\"}}",
          trace);
}

/* Perfetto reserves the number 0, and wants threads to be numbered across all processes. */
static void begin_event(FILE *trace, const char *phase, const char *name, unsigned core,
                        unsigned track)
{
    fprintf(trace, ",\n{\"ph\":\"%s\",\"name\":\"%s\",\"pid\":%u,\"tid\":%u,", phase, name,
            core + 1, (core + 1) * 100 + track);
}

void trace_name_core(FILE *trace, unsigned core)
{
    begin_event(trace, "M", "process_name", core, 0);
    fprintf(trace, "\"args\":{\"name\":\"core %u\"}}", core);
    for (unsigned track = 0; track < TRACK_COUNT; track++) {
        begin_event(trace, "M", "thread_name", core, track);
        fprintf(trace, "\"args\":{\"name\":\"%s\"}}", track_name(track));
    }
}

void trace_write_span(FILE *trace, unsigned core, unsigned track, struct interval span,
                      const char *name)
{
    begin_event(trace, "X", name, core, track);
    fprintf(trace, "\"ts\":%.4f,\"dur\":%.4f}", (double)span.start / CLOCK_MHZ,
            (double)(span.end - span.start) / CLOCK_MHZ);
}

void trace_end(FILE *trace)
{
    fputs("\n]}\n", trace);
}
