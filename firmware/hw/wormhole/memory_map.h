/* What only a Wormhole core has of firmware/hw/memory_map.h (tt-isa-documentation, BabyRISCV/). */
#ifndef CRADLE_HW_CHIP_MEMORY_MAP_H
#define CRADLE_HW_CHIP_MEMORY_MAP_H

#include "firmware/hw/memory_map.h"

#define L1_SIZE            0x16E000 /* 1464 KiB */
#define LOCAL_RAM_SIZE_MAX 0x1000

/* Only NCRISC fetches from it and only the mover writes it. NCRISC also runs from L1. */
#define NCRISC_IRAM_BASE 0xFFC00000
#define NCRISC_IRAM_SIZE 0x4000

#define ICACHE_SIZE(risc) ((risc) == RISC_TRISC1 || (risc) == RISC_NCRISC ? 512 : 2048)

/* A RISC's loads from L1 pass no cache. */
#define DCACHE_SIZE 0

/* It has no options to set. */
#define SET_OPTIONS_CODE 0

/* Every unit, and the data and ownership of the Src banks. */
#define SOFT_RESET_COPROCESSOR 0x7B87FF

#endif
