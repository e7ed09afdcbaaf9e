/* The virtual machine that the RISCs take turns on. The monitor includes this file too. */
#ifndef CRADLE_QEMU_LAYOUT_H
#define CRADLE_QEMU_LAYOUT_H

#define PAGE_BYTES 0x1000

/* QEMU's `virt` board. Its timer ticks once in 100 instructions. */
#define VIRT_RAM      0x80000000
#define VIRT_MTIMECMP 0x02004000
#define VIRT_MTIME    0x0200BFF8
#define TIMER_TICKS   4000

/* Offsets into RAM, which is the start of the file that the host shares. */
#define RAM_MONITOR     0x000000
#define RAM_GATE        0x001000
#define RAM_FRAME       0x002000
#define RAM_LOCAL       0x003000 /* two pages */
#define RAM_ORDERS      0x005000
#define RAM_ROOT_TABLE  0x006000
#define RAM_HIGH_TABLES 0x007000 /* two, for the top 8 MiB */
#define RAM_L1_TABLES   0x009000 /* one for each address space */
#define RAM_EXCHANGE    0x088000 /* protocol.h */
#define RAM_STUBS       0x100000
#define RAM_CODE        0x200000
#define RAM_L1          0x400000
#define RAM_BYTES       0xC000000

#define CODE_PAGES 512

/*
 * What a RISC sees beside its L1 and local RAM, where a core has nothing. The frame is in reach
 * of x0, and the gate and the stubs in reach of a jump from any code below GATE_REACH.
 */
#define FRAME_PAGE 0xFFFFF000
#define GATE       0xFFFFE000
#define GATE_REACH 0x70000
#define STUB_BYTES 8
#define STUBS      (GATE - GATE_REACH / 4 * STUB_BYTES)

/* The frame lies in the upper half of its page. */
#define FRAME_OFFSET    0x800
#define FRAME_REGISTERS 0
#define FRAME_NEXT      128 /* where the gate goes on */

/* Between the monitor and the plugin, out of a RISC's reach. */
#define ORDERS_PC            0
#define ORDERS_CAUSE         4
#define ORDERS_FLUSH         8
#define ORDERS_REWRITE_START 12
#define ORDERS_REWRITE_END   16
#define ORDERS_TIMER         20
#define ORDERS_REGISTERS     24

/* The monitor's image begins with the addresses of these three. */
#define ENTRY_MONITOR_CALL 4
#define ENTRY_GATE_CALL    8
#define ENTRY_ESCALATE     12

#define CAUSE_FETCH_FAULT 12
#define CAUSE_LOAD_FAULT  13
#define CAUSE_STORE_FAULT 15
#define CAUSE_ILLEGAL     2
#define CAUSE_ECALL       8
#define CAUSE_TIMER       0x80000007

#endif
