/* Apart from TRISC1's record, since all three threads keep it. */
#include "llk/statistics/state.h"

unsigned statistics_cb, statistics_format;
