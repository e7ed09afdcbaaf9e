/* The resident firmware: code alone, since five RISCs share it and kernels own the local RAMs. */
#include "firmware/launch.h"

ENTRY(reset_brisc)

MEMORY {
    l1_firmware_region (rx) : ORIGIN = FIRMWARE_BASE, LENGTH = FIRMWARE_SIZE
}

SECTIONS {
    .text : {
        KEEP(*(.text.reset_brisc))
        *(.text .text.*)
    } > l1_firmware_region

    .data : {
        *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*)
        *(.bss .bss.* .sbss .sbss.*)
    } > l1_firmware_region
    ASSERT(SIZEOF(.data) == 0, "the resident firmware cannot have data")
}
