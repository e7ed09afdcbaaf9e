/* Between libcradle and cradle-ttsim. The server first sends a ttsim_greeting. */
#ifndef CRADLE_TTSIM_PROTOCOL_H
#define CRADLE_TTSIM_PROTOCOL_H

#include <stdint.h>

struct ttsim_greeting {
    uint32_t identity; /* the PCI vendor and device word */
    uint32_t is_model; /* the library is libcradlesim */
};

enum { TTSIM_MOST_BYTES = 2 << 20 };

/* A write's bytes follow it. A read is answered with its bytes; nothing else is answered. */
struct ttsim_request {
    enum { TTSIM_READ, TTSIM_WRITE, TTSIM_CLOCK } kind;
    uint32_t offset; /* in BAR 0 */
    uint32_t size;   /* bytes, at most TTSIM_MOST_BYTES; or cycles */
};

#endif
