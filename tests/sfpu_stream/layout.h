/* One tile's worth of words, as the host leaves them in L1. */
#ifndef CRADLE_TESTS_STREAM_LAYOUT_H
#define CRADLE_TESTS_STREAM_LAYOUT_H

#include "firmware/hw/config.h"

enum { STREAM_LENGTH = 256, STREAM_WORDS = STREAM_LENGTH - MOP_CFG_WORDS - 1 };

struct word_stream {
    uint32_t mop_config[MOP_CFG_WORDS];
    uint32_t count, words[STREAM_WORDS];
};

#endif
