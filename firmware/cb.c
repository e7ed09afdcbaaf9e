#include "firmware/cb.h"

__attribute__((section(".noinit"))) struct cb_end cb_ends[CB_COUNT];
uint32_t cb_opened;

void cb_open(uint32_t cb, enum cb_role role)
{
    const struct launch_cb *config = cb_config(cb);
    CB_REQUIRE(cb, !(cb_opened & CB_END(cb, !role)), "one RISC both fills it and empties it");
    uint32_t address = config->address, page_bytes = config->page_bytes, pages = config->pages;
    struct cb_end *end = &cb_ends[cb];
    end->base = end->address = address;
    end->page_bytes = page_bytes;
    end->pages = end->ahead = pages;
    end->known = role == CB_PRODUCER ? pages : 0;
    end->count = end->granted = 0;
    cb_opened |= CB_END(cb, role);
    LAUNCH_STATUS->opened[this_risc] = cb_opened;
}
