/*
 * Derives the planner's costs from a chip's figures and from the kernels in ckernels/pool. The
 * lengths of their code are round numbers: the costs only have to rank plans.
 */
#include "host/ops/pool/timing.h"

#include "ckernels/pool/args.h"

/* A stretch of a RISC's code: its instructions, the loads that it waits for, and its jumps. */
struct code {
    int instructions, l1_loads, register_loads, jumps;
};

/* Reader and writer: reads a move from the script, finds its node, and calls the NoC's driver. */
static const struct code START_MOVE = {40, 2, 0, 3};
/* Writes the addresses and the command, and polls until the NoC has taken them. */
static const struct code START_TRANSFER = {10, 0, 2, 1};

/* Compute kernel: each reads its command from the script. A block has three that synchronise. */
static const struct code SYNCHRONISE = {20, 2, 1, 3};
static const struct code START_SLIDE = {40, 4, 0, 3};
static const struct code START_CONVERSION = {80, 4, 0, 6};
/* The pack thread's is the longest, since it writes each packer's configuration. */
static const struct code SET_UP = {200, 2, 0, 5};

/* A slide's unpack thread reads its fields again for each pair; its pack thread aims both banks. */
static const struct code UNPACK_PAIR = {0, 3, 0, 0};
static const struct code PACK_PAIR = {60, 1, 1, 5};
/* Works out the words for a tap, which for full banks are constants. */
static const struct code UNPACK_PARTIAL_TAP = {20, 0, 0, 0};

/* For a half of Dst in a fold: math picks its routine, and the others work out each address. */
static const struct code MATH_HALF = {30, 2, 0, 2};
static const struct code UNPACK_OR_PACK_HALF = {120, 10, 0, 10};

static double code_cycles(const cradle_chip *chip, struct code code)
{
    enum { JUMP = 2 }; /* the pipeline's stages that a jump throws away */
    return code.instructions + code.l1_loads * chip->time.load_l1 +
           code.register_loads * chip->time.load_register + code.jumps * JUMP;
}

/* For a packer to take that many face rows of 16-bit values in one instruction. */
static double pack_cycles(const cradle_chip *chip, double rows)
{
    return chip->time.pack_gap + rows * pool_row_bytes(FORMAT_BF16) / chip->bytes_a_cycle.packer;
}

struct pool_costs pool_costs_on(const cradle_chip *chip)
{
    /* A NoC is a torus whose links go one way, two from each node. A route is on average half way
     * round it each way, and there and back is once round. */
    double hops = (chip->noc_width + chip->noc_height) / 2.0;
    double links = 2.0 * chip->noc_width * chip->noc_height;
    /* A read's request and its answer each pass two ports. */
    double latency = chip->time.niu_command + 4 * chip->time.noc_port + 2 * chip->time.niu_l1;
    /* From the unpacker's last load until the packers have written what came of it. */
    double drain =
        chip->time.unpack_drain + chip->time.fpu + chip->time.pack_close + chip->time.pack_drain;
    enum { DST_PAGES = 8 };
    double tile_rows = (double)PAGE_ROWS / chip->packers; /* for each packer */
    return (struct pool_costs){
        .link_rate = chip->bytes_a_cycle.noc_link,
        .dram_rate = chip->bytes_a_cycle.dram_read,
        .link_sharers = chip->cores * hops / links,
        .local_latency = latency,
        .remote_latency = hops * chip->time.noc_hop,
        .dram_latency = latency + 2 * hops * chip->time.noc_hop + chip->time.dram_latency,
        .move = code_cycles(chip, START_MOVE),
        .transfer = code_cycles(chip, START_TRANSFER),
        .block = 3 * code_cycles(chip, SYNCHRONISE) + drain,
        .set_up = code_cycles(chip, SET_UP) + drain,
        .slide = code_cycles(chip, START_SLIDE),
        .convert = code_cycles(chip, START_CONVERSION),
        .start_folds =
            DST_PAGES * (double)format_page_bytes(FORMAT_FP32) / chip->bytes_a_cycle.unpacker +
            code_cycles(chip, SET_UP),
        .pair = code_cycles(chip, UNPACK_PAIR),
        .pack_pair = code_cycles(chip, PACK_PAIR),
        .bank_trip =
            chip->time.unpack_drain + BANK_RINGS + chip->time.fpu + chip->time.unpack_address,
        .partial_tap = code_cycles(chip, UNPACK_PARTIAL_TAP),
        .faces = chip->time.pack_close + chip->time.pack_drain,
        /* Face rows go one at a time, and a packer closes its output after a tile's two. */
        .tilize = tile_rows * (pack_cycles(chip, 1) + chip->time.pack_close / 2.0),
        .to_planes = pack_cycles(chip, tile_rows) + chip->time.pack_close,
        .half_math = code_cycles(chip, MATH_HALF),
        .half = code_cycles(chip, UNPACK_OR_PACK_HALF) + drain,
    };
}
