#include "host/eval/search/peaks.h"

#include <string.h>

/*
 * Inputs that differ by a sign or a scale often have the very same error, and one of them is
 * enough. It is the first in order, so that the list does not depend on the threads' timing.
 */
void peaks_add(struct peaks *peaks, struct peak peak)
{
    unsigned place = peaks->count;

    while (place && peaks->list[place - 1].height < peak.height)
        place--;
    if (place && peaks->list[place - 1].height == peak.height) {
        if (operands_compare(&peak.at, &peaks->list[place - 1].at) < 0)
            peaks->list[place - 1] = peak;
    } else if (place < PEAKS) {
        peaks->count += peaks->count < PEAKS;
        memmove(&peaks->list[place + 1], &peaks->list[place],
                (peaks->count - 1 - place) * sizeof peak);
        peaks->list[place] = peak;
    }
}

void peaks_merge(struct peaks *peaks, const struct peaks *other)
{
    for (unsigned i = 0; i < other->count; i++)
        peaks_add(peaks, other->list[i]);
}
