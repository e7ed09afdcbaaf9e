#include "host/model/tensix/src.h"

#include <string.h>

#include "host/model/tensix/fpu/fpu.h"

const char SRC_BANK_IN_DOUBT[] = "the other side to hand over the bank of SrcA or SrcB";

static const char *const NAMES[] = {[SRCA] = "SrcA", [SRCB] = "SrcB"};

static void hand_over(struct tensix *tensix, struct src_bank *bank, bool to_fpu, uint64_t time)
{
    bank->with_fpu = to_fpu;
    bank->handed_over = later(bank->handed_over, time);
    bank->unpacked_into &= to_fpu;
    sync_reconsider(tensix);
}

/* The depths of the pipelines on either side are not known, so a near thing gets the benefit. */
static bool is_owned_at(const struct src_bank *bank, bool by_fpu, uint64_t time)
{
    return src_owned_since(bank, by_fpu) <= time + TIME_HAND_OVER_MARGIN;
}

unsigned srcb_first_row(const struct thread *thread)
{
    return FACE_ROWS * CFG_GET(thread->config, THREAD_SRCB_SET_BASE);
}

void src_give_cleared_to_fpu(struct thread *thread, enum src_index src, uint64_t time)
{
    struct tensix *tensix = thread->tensix;
    struct src_bank *bank = src_unpacker_bank(tensix, src);
    if (!is_owned_at(bank, false, time))
        thread_fail(thread, TENSIX_SRC_HAZARD,
                    "hazard: hands over a bank of %s that the FPU has not given back", NAMES[src]);
    tensix->src[src].unpacker_bank ^= 1;
    hand_over(tensix, bank, true, time);
}

void src_give_to_fpu(struct thread *thread, enum src_index src, uint64_t time)
{
    struct tensix *tensix = thread->tensix;
    if (tensix->src[src].unpacker_wrote_dst)
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: handing over SrcA after an unpack to Dst, with no unpack to SrcA "
                    "between, makes the unpacker lose track of its banks");
    if (src == SRCB) {
        struct thread *writer = &tensix->threads[tensix->src[src].writing_thread];
        writer->srcb_row = srcb_first_row(writer);
    }
    src_give_cleared_to_fpu(thread, src, time);
}

static void leave_bank(struct thread *thread, enum src_index src, bool give_back, bool move_on)
{
    struct src_bank *bank = src_fpu_bank(thread->tensix, src);
    thread->tensix->src[src].fpu_bank ^= move_on;
    if (!give_back) {
        sync_reconsider(thread->tensix);
        return;
    }
    if (!is_owned_at(bank, true, thread->done[TENSIX_FPU]))
        thread_fail(thread, TENSIX_SRC_HAZARD,
                    "hazard: gives back a bank of %s that the unpacker has not handed over",
                    NAMES[src]);
    hand_over(thread->tensix, bank, false, thread->done[TENSIX_FPU]);
}

static bool flip_gives_back(const struct thread *thread, enum src_index src)
{
    return !CFG_GET(thread->config, CFG_NEXT(THREAD_CLR_DVALID_SRCA_DISABLE, src));
}

static bool fpu_banks_in_doubt(struct thread *thread, bool srca, bool srcb)
{
    return (srca && src_in_doubt(thread, src_fpu_bank(thread->tensix, SRCA), true)) ||
           (srcb && src_in_doubt(thread, src_fpu_bank(thread->tensix, SRCB), true));
}

bool src_flip_in_doubt(struct thread *thread, bool srca, bool srcb)
{
    return fpu_banks_in_doubt(thread, srca && flip_gives_back(thread, SRCA),
                              srcb && flip_gives_back(thread, SRCB));
}

void src_flip(struct thread *thread, bool srca, bool srcb)
{
    if (srca)
        leave_bank(thread, SRCA, flip_gives_back(thread, SRCA), true);
    if (srcb)
        leave_bank(thread, SRCB, flip_gives_back(thread, SRCB), true);
}

void src_check_settled(struct thread *thread, const struct src_bank *bank)
{
    if (bank->unpacked_into && (bank->with_fpu ? bank->handed_over : bank->unpacked) > thread->now)
        thread_fail(
            thread, TENSIX_SRC_HAZARD,
            "hazard: does not wait for its bank of SrcA or SrcB, which an unpacker is still "
            "to write or hand over");
}

void src_fill(struct src_bank *bank, bool ones)
{
    memset(bank->high, ones ? UINT8_MAX : 0, sizeof bank->high);
    for (unsigned row = 0; row < SRC_ROWS; row++)
        for (unsigned column = 0; column < DST_COLUMNS; column++)
            bank->low[row][column] = ones ? SRC_LOW_BITS : 0;
}

void src_reset(struct tensix *tensix, enum src_index src, uint64_t time)
{
    tensix->src[src].fpu_bank = tensix->src[src].unpacker_bank = 0;
    for (unsigned bank = 0; bank < SRC_BANKS; bank++)
        hand_over(tensix, &tensix->src[src].banks[bank], false, time);
}

const char *src_set_valid(struct thread *thread)
{
    struct isa_SETDVALID set = ISA_DECODE(SETDVALID, thread->word);
    const bool flips[] = {[SRCA] = set.flip_srca, [SRCB] = set.flip_srcb};
    for (unsigned src = SRCA; src <= SRCB; src++)
        if (flips[src] && src_in_doubt(thread, src_unpacker_bank(thread->tensix, src), false))
            return SRC_BANK_IN_DOUBT;
    if (SRC_HAS_IMPLIED_FORMATS)
        thread_fail(thread, TENSIX_SRC_HAZARD,
                    "hazard: leaves the bank's implied format unpredictable: use UNPACR_NOP");
    for (unsigned src = SRCA; src <= SRCB; src++) {
        if (!flips[src])
            continue;
        uint64_t unpacked = src_unpacker_bank(thread->tensix, src)->unpacked;
        if (unpacked > thread->now)
            thread_fail(thread, TENSIX_SRC_HAZARD,
                        "hazard: hands over a bank of %s that the unpacker is still writing",
                        NAMES[src]);
        src_give_to_fpu(thread, src, later(thread->now + 1, unpacked));
    }
    return NULL;
}

const char *src_clear_valid(struct thread *thread)
{
    struct isa_CLEARDVALID clear = ISA_DECODE(CLEARDVALID, thread->word);
    if (!clear.reset && fpu_banks_in_doubt(thread, clear.flip_srca, clear.flip_srcb))
        return SRC_BANK_IN_DOUBT;
    fpu_issue(thread, 1);
    if (clear.reset)
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: resetting the banks this way drops some, and hangs at random");
    for (unsigned src = SRCA; src <= SRCB; src++) {
        if (clear.reset)
            src_reset(thread->tensix, src, thread->now + 1);
        else if (src == SRCA ? clear.flip_srca : clear.flip_srcb)
            leave_bank(thread, src, true, !clear.keep_reading_same_src);
    }
    return NULL;
}

const char *src_zero(struct thread *thread)
{
    struct isa_ZEROSRC zero = ISA_DECODE(ZEROSRC, thread->word);
    if (zero.single_bank_matrix_unit && !zero.both_banks &&
        fpu_banks_in_doubt(thread, zero.clear_srca, zero.clear_srcb))
        return SRC_BANK_IN_DOUBT;
    fpu_issue(thread, 1);
    for (unsigned index = SRCA; index <= SRCB; index++) {
        if (!(index == SRCA ? zero.clear_srca : zero.clear_srcb))
            continue;
        struct src *src = &thread->tensix->src[index];
        unsigned chosen = zero.single_bank_matrix_unit ? src->fpu_bank : src->unpacker_bank;
        for (unsigned bank = 0; bank < SRC_BANKS; bank++) {
            if (!zero.both_banks && bank != chosen)
                continue;
            src_check_settled(thread, &src->banks[bank]);
            src_fill(&src->banks[bank], index == SRCA && zero.negative_inf_srca);
        }
    }
    return NULL;
}
