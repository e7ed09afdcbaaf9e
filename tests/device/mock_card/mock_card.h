/*
 * A card and its driver, inside the test's own process, at /dev/tenstorrent/3. No RISC runs.
 * Numbers of the driver and of the hardware are written out here, so that they check the library's.
 */
#ifndef CRADLE_TESTS_MOCK_CARD_H
#define CRADLE_TESTS_MOCK_CARD_H

#include "host/device/pcie.h"

enum { MOCK_THREADS = 3, MOCK_QUEUE_WORDS = 16, MOCK_LINES = 17, MOCK_NODES = NOC_NODE_MASK + 1 };

/* What of a coprocessor can hold up a thread. All semaphores are one here, and so are SrcA and
 * SrcB. */
struct mock_core {
    struct mock_thread {
        uint32_t words[MOCK_QUEUE_WORDS];
        unsigned count;
    } threads[MOCK_THREADS];
    unsigned semaphore;
    unsigned matrix_banks; /* the Src banks that the matrix unit owns */
    uint32_t queue_control;
};

struct mock_accesses {
    unsigned words, vectors, streaming; /* of the vectors, those that were streaming loads */
};

/* Each chip's cards.c */
extern const struct mock_chip {
    uint16_t pci_device;
    uint32_t niu, window_size;
    uint32_t table, entry_bits; /* the NIU's words that translate the axis which is harvested */
    bool static_channel;        /* a window in the default order needs one, or must have none */
    uint32_t forbidden_resets;
    uint32_t zero_fields[3]; /* that a request must clear */
    struct mock_product {
        const char *name;
        uint8_t lines[MOCK_LINES]; /* those words' entries */
        unsigned dram_groups;
    } cards[3];
} mock_chip;
bool mock_has_node(unsigned x, unsigned y);

extern struct mock_card {
    const struct mock_product *card;

    /* The test sets these. */
    bool observed; /* or else the windows are plain memory, which is quicker */
    int open_error;
    unsigned long refused_call;
    uint16_t pci_device;

    int open_flags, opened;
    bool full_clock;
    struct mock_accesses loads, stores;
    const char *broken_rule; /* the first */
    struct mock_core cores[MOCK_NODES];
} mock;

/* driver.c */
void mock_plug_in(const struct mock_product *card);
void mock_unplug(void);
void mock_set_niu(uint32_t offset, uint32_t value);
void mock_set_lines(const uint8_t lines[MOCK_LINES]);
void mock_process_dies(void);
uint32_t mock_peek(uint32_t node, uint32_t address);
void mock_poke(uint32_t node, uint32_t address, uint32_t value);
void mock_require(bool condition, const char *rule);

/* registers.c: what a core does just before a register is read, and after it is written. */
void mock_before_load(uint32_t node, uint32_t address);
void mock_after_store(uint32_t node, uint32_t address);

/* bus.c */
struct mock_window {
    char *bytes;
    bool combining, strict, static_channel, writes_in_flight;
    uint32_t node, base;
};
extern struct mock_window mock_windows[2];
void mock_observe_windows(void);
void mock_before_aiming(const struct mock_window *window);

#endif
