/* Every RISC shows its variables and the C library, then prints argument 0 numbered lines. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "firmware/risc.h"

static volatile int preset = 40 + RISC, zeroed;

void kernel_main(void)
{
    int fresh_errno = errno;
    long too_large = strtol("99999999999", NULL, 10);
    printf("risc %d: %d %d %d %s %.3f\n", RISC, preset++, zeroed++, fresh_errno,
           too_large > 0 && errno == ERANGE ? "ERANGE" : "?", 1.5 * RISC);
    for (unsigned line = 0; line < get_arg_val(0); line++)
        fprintf(stderr, "line %u of a text that is longer than the ring\n", line);
}
