/* How Wormhole behaves where chips differ, each with its page of tt-isa-documentation. */
#ifndef CRADLE_HW_TRAITS_H
#define CRADLE_HW_TRAITS_H

/* clang-format off */
/* The RISCs */
#define RISC_HAS_CSRS                0 /* InstructionSet.md */
#define RISC_RESET_ZEROES_RAM        0 /* SoftReset.md */
#define FENCE_DRAINS                 0 /* MemoryOrdering.md: it does nothing */
#define LOAD_AWAITS_ANY_OVERLAP      0 /* MemoryOrdering.md: only a store to its own address */
#define L1_STORES_MERGE_CYCLES       0

/* The NoC */
#define NIU_HAS_UPPER_WORDS          0 /* MemoryMap.md: addresses have 36 bits */

/* The front end and the sync, scalar and configuration units */
#define PUSHES_ARE_TRACKED           0
#define WAIT_REPLACES_WAIT           1 /* STALLWAIT.md: a SEMWAIT, that of the words before */
#define HAS_REG2FLOP                 1
#define HAS_CFGSHIFTMASK             0
#define WORDS_FROM_WRCFG_TO_UNPACKER 2 /* WRCFG.md */
#define CONFIG_HAS_DUAL_WRITE        0
#define THREAD_CONFIG_STRIDE        16 /* BackendConfiguration.md: bytes, as a RISC reads it */

/* The unpackers */
#define UNPACK_PICKS_ITS_SPEED       0
#define UNPACK_WRAPS_IN_SRCA         0 /* UNPACR_Regular.md */
#define UNPACK_BURSTS_FOLLOW_L1      0
#define UNPACR_NOP_HANDS_OVER_ALONE  1 /* UNPACR_NOP_SETDVALID.md */
#define UNPACK_SATURATES_TO_FP16     0 /* UNPACR_Regular.md */
#define HAS_FP8_E4M3                 0

/* The matrix unit and Dst */
#define SRC_HAS_IMPLIED_FORMATS      0 /* SrcASrcB.md */
#define FPU_TRUNCATES_SRC            1 /* MatrixUnitArithmetic.md: to the configured format */
#define MOVES_ALIGN_SRCA_ROWS        1 /* MOVD2A.md */
#define MOVB2A_SPOILS_NEXT_ROWS      0 /* MOVB2A.md */
#define TF32_MOVES_TO_LOW_HALVES     1 /* MOVA2D.md */
#define DST_CAN_BE_REMAPPED          0
#define ZEROACC_KNOWS_HALVES         0 /* ZEROACC.md */
#define ZEROACC_RACES_ACROSS_HALVES  0 /* ZEROACC.md */

/* The packers */
#define PACK_READS_BY_ITS_IN_FORMAT  0 /* FormatConversion.md: but by CFG_DSTACC_FORMAT */
#define PACK_NARROWS_EARLY           0 /* FormatConversion.md */
/* clang-format on */

/* Of UNPACR_NOP's mode */
#define UNPACR_NOP_OPTIONS          (UNPACR_NOP_NEGATIVE_INF | UNPACR_NOP_WAIT_LIKE_UNPACR)
#define UNPACR_NOP_HANDS_OVER(mode) ((mode) == UNPACR_NOP_SETDVALID)

/* What it lacks. The model names these fields only behind a trait. */
enum {
    UNTIL_CONFIG_IDLE = 0,
    NO_SUCH_FIELD = 1,
    CFG_DST_REMAP_ADDRESSES = NO_SUCH_FIELD,
    CFG_ZEROACC_ABSOLUTE = NO_SUCH_FIELD,
    CFG_UNPACKERS_THROTTLED = NO_SUCH_FIELD,
    CFG_UNPACKER_FP8_E4M3 = NO_SUCH_FIELD,
    CFG_PACKER_FP8_E4M3 = NO_SUCH_FIELD,
    THREAD_NO_IMPLIED_SRCA_FORMAT = NO_SUCH_FIELD,
};

#endif
