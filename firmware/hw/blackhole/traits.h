/* How Blackhole behaves where chips differ, each with its page of tt-isa-documentation. */
#ifndef CRADLE_HW_TRAITS_H
#define CRADLE_HW_TRAITS_H

/* clang-format off */
/* The RISCs */
#define RISC_HAS_CSRS                1 /* CSRs.md */
#define RISC_RESET_ZEROES_RAM        1 /* SoftReset.md */
#define FENCE_DRAINS                 1 /* MemoryOrdering.md: the stores and loads in flight */
#define LOAD_AWAITS_ANY_OVERLAP      1 /* MemoryOrdering.md: and not only a store to its address */
#define L1_STORES_MERGE_CYCLES      16 /* CSRs.md: how long one waits for its neighbour */

/* The NoC */
#define NIU_HAS_UPPER_WORDS          1 /* MemoryMap.md: of addresses and the length */

/* The front end and the sync, scalar and configuration units */
#define PUSHES_ARE_TRACKED           1 /* PushTensixInstruction.md */
#define WAIT_REPLACES_WAIT           0 /* STALLWAIT.md: a SEMWAIT, that of the words before */
#define HAS_REG2FLOP                 0 /* It has no page, and ttsim refuses it. */
#define HAS_CFGSHIFTMASK             1
#define WORDS_FROM_WRCFG_TO_UNPACKER 1 /* WRCFG.md */
#define CONFIG_HAS_DUAL_WRITE        1 /* BackendConfiguration.md: a third bank that writes both */
#define THREAD_CONFIG_STRIDE         4 /* BackendConfiguration.md: bytes, as a RISC reads it */

/* The unpackers */
#define UNPACK_PICKS_ITS_SPEED       1 /* UNPACR_Regular.md: unless CFG_UNPACKERS_THROTTLED */
#define UNPACK_WRAPS_IN_SRCA         1 /* UNPACR_Regular.md */
#define UNPACK_BURSTS_FOLLOW_L1      1 /* UNPACR_Regular.md: from unaligned input, they straddle rows */
#define UNPACR_NOP_HANDS_OVER_ALONE  0 /* UNPACR_NOP.md: only a bank that it clears */
#define UNPACK_SATURATES_TO_FP16     1 /* UNPACR_Regular.md: the largest FP8 and BFP8A values */
#define HAS_FP8_E4M3                 1

/* The matrix unit and Dst */
#define SRC_HAS_IMPLIED_FORMATS      1 /* SrcASrcB.md */
#define FPU_TRUNCATES_SRC            0 /* MatrixUnitArithmetic.md: to the configured format */
#define MOVES_ALIGN_SRCA_ROWS        0 /* MOVD2A.md */
#define MOVB2A_SPOILS_NEXT_ROWS      1 /* MOVB2A.md */
#define TF32_MOVES_TO_LOW_HALVES     0 /* MOVA2D.md: erratum TEN-4245 */
#define DST_CAN_BE_REMAPPED          1 /* Dst.md */
#define ZEROACC_KNOWS_HALVES         1 /* ZEROACC.md: and takes its width from the instruction */
#define ZEROACC_RACES_ACROSS_HALVES  1 /* Dst.md */

/* The packer */
#define PACK_READS_BY_ITS_IN_FORMAT  1 /* FormatConversion.md: and ignores CFG_DSTACC_FORMAT */
#define PACK_NARROWS_EARLY           1 /* FormatConversion.md: to FP16 */
/* clang-format on */

/* Of UNPACR_NOP's mode */
#define UNPACR_NOP_OPTIONS                                                                         \
    (UNPACR_NOP_NEGATIVE_INF | UNPACR_NOP_WAIT_LIKE_UNPACR | UNPACR_NOP_AND_SETDVALID)
#define UNPACR_NOP_HANDS_OVER(mode) ((mode)&UNPACR_NOP_AND_SETDVALID)

/* What it lacks: with the override on, nothing is compressed. */
#define CFG_PACK_ALL_UNCOMPRESSED CFG_PACK_ALL_UNCOMPRESSED_OVERRIDE

#endif
