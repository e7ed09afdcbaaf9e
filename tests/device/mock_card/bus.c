/*
 * Sees each load and store that reaches a window, and holds it to the rules of PCI Express. The
 * windows are mapped without access, so that each one faults; the instruction is then let through
 * for one step. Stepping goes on after a write-combined store until a fence is met. This needs
 * x86-64.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/device/mock_card/mock_card.h"

struct mock_window mock_windows[2];
static bool stores_buffered; /* in the processor */

void mock_before_aiming(const struct mock_window *window)
{
    mock_require(!stores_buffered, "a window was aimed before a fence");
    mock_require(window->strict || !window->writes_in_flight,
                 "a window was aimed before its writes had landed");
}

#ifdef __x86_64__
enum { PAGE_BYTES = 4096, SINGLE_STEP = 1 << 8, FAULT_ON_STORE = 1 << 1 };
enum width { OTHER, WORD, VECTOR, STREAMING_VECTOR };

static struct {
    char *page;
    uint32_t node, address;
    bool store;
} current;

static enum width width_of(const uint8_t *code)
{
    enum { SIZE_PREFIX = 0x66, REPEAT_PREFIX = 0xF3, REX = 0x40, REX_WIDE = 8, ESCAPE = 0x0F };
    bool prefixed = *code == SIZE_PREFIX || *code == REPEAT_PREFIX;
    code += prefixed;
    bool wide = (*code & 0xF0) == REX && *code++ & REX_WIDE;
    if (*code != ESCAPE) /* the odd opcodes of the integer instructions are not on bytes */
        return !prefixed && !wide && *code & 1 ? WORD : OTHER;
    if (code[1] == 0x38 && code[2] == 0x2A)
        return STREAMING_VECTOR; /* MOVNTDQA */
    static const uint8_t moves[] = {0x10, 0x11, 0x28,
                                    0x29, 0x6F, 0x7F}; /* MOVUPS, MOVAPS, MOVDQA */
    return memchr(moves, code[1], sizeof moves) ? VECTOR : OTHER;
}

static bool is_fence(const uint8_t *code)
{
    return code[0] == 0x0F && code[1] == 0xAE && code[2] >= 0xF0; /* MFENCE, SFENCE */
}

static void check_access(struct mock_window *window, enum width width)
{
    const struct mock_window *other = &mock_windows[window == mock_windows];
    mock_require(width != OTHER, "an access is neither a word nor a vector");
    mock_require(current.address < LOCAL_RAM_BASE ||
                     (width == WORD && window->strict && !window->combining),
                 "a register was not accessed as one uncached word, in strict order");
    mock_require(width == WORD || window->combining, "a vector went through an uncached window");
    mock_require(!stores_buffered || (current.store && window->combining),
                 "an access came before a fence");
    mock_require(!other->writes_in_flight, "an access could overtake the other window's writes");
    mock_require(window->strict || window->static_channel || !mock_chip.static_channel,
                 "a window's writes could change order");

    struct mock_accesses *counts = current.store ? &mock.stores : &mock.loads;
    counts->words += width == WORD;
    counts->vectors += width >= VECTOR;
    counts->streaming += width == STREAMING_VECTOR;
    window->writes_in_flight = current.store;
    stores_buffered = current.store && window->combining;
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t address = (uintptr_t)info->si_addr;
    struct mock_window *window =
        &mock_windows[address - (uintptr_t)mock_windows[0].bytes >= TLB_WINDOW_SIZE];
    uintptr_t offset = address - (uintptr_t)window->bytes;
    if (offset >= TLB_WINDOW_SIZE) {
        signal(number, SIG_DFL);
        return;
    }
    current.page = window->bytes + offset - offset % PAGE_BYTES;
    current.node = window->node;
    current.address = window->base + offset;
    current.store = registers[REG_ERR] & FAULT_ON_STORE;
    check_access(window, width_of((const uint8_t *)registers[REG_RIP]));
    if (!current.store)
        mock_before_load(current.node, current.address);
    mprotect(current.page, PAGE_BYTES, PROT_READ | PROT_WRITE);
    registers[REG_EFL] |= SINGLE_STEP;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    (void)number, (void)info;
    if (current.page) {
        mprotect(current.page, PAGE_BYTES, PROT_NONE);
        current.page = NULL;
        if (current.store)
            mock_after_store(current.node, current.address);
    }
    stores_buffered &= !is_fence((const uint8_t *)registers[REG_RIP]);
    if (!stores_buffered || mock.broken_rule)
        registers[REG_EFL] &= ~SINGLE_STEP;
}

void mock_observe_windows(void)
{
    stores_buffered = false;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
}
#else
void mock_observe_windows(void)
{
    abort();
}
#endif
