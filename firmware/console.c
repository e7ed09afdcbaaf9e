/* picolibc's standard output and error: a ring in L1 for each RISC, which the host empties. */
#include <stdio.h>

#include "firmware/risc.h"

static uint32_t printed, room;
static bool in_use;

static void await_room(void)
{
    uint32_t taken = LAUNCH_PRINT_TAKEN(this_risc), count = printed, free;
    if (!in_use)
        mmio_write(taken, 0);
    in_use = true;
    do
        free = (mmio_read(taken) + PRINT_RING_SIZE - count) & COUNT_MASK;
    while (!free);
    room = free;
}

static int put(char character, FILE *file)
{
    (void)file;
    if (!room)
        await_room();
    room--;
    ((volatile char *)PRINT_RING(this_risc))[printed++ % PRINT_RING_SIZE] = character;
    LAUNCH_STATUS->printed[this_risc] = printed & COUNT_MASK;
    return (unsigned char)character;
}

static FILE console = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);

FILE *const stdout = &console;
FILE *const stderr = &console;
