/*
 * The hardware counts the words that a TRISC has in the front end, and stalls it at 29. These are
 * the pushes that make it lose count (PushTensixInstruction.md).
 */
#include "host/model/tensix/coprocessor.h"

static bool only_loads(uint32_t word)
{
    return ISA_IS(REPLAY, word) && ISA_DECODE(REPLAY, word).load && !ISA_DECODE(REPLAY, word).exec;
}

static void lose_count(struct thread *thread, const struct tensix_request *request,
                       const char *mistake)
{
    request_fail(thread->tensix, request, TENSIX_SYNC_HAZARD,
                 "hazard: %s, which can stall the RISC for ever", mistake);
}

void push_check_word(struct thread *thread, const struct tensix_request *request, uint32_t word)
{
    if (thread->words_to_load) {
        thread->words_to_load--;
        if (request->fused)
            lose_count(thread, request,
                       "words that a REPLAY only loads are fused, since CSR_NO_FUSION is clear");
        if (ISA_IS(MOP, word) || ISA_IS(MOP_CFG, word))
            lose_count(thread, request, "a MOP lies among the words that a REPLAY only loads");
    } else if (only_loads(word)) {
        thread->words_to_load = ISA_DECODE(REPLAY, word).count;
        if (!thread->words_to_load)
            lose_count(thread, request, "a REPLAY that only loads has a count of 0");
    }
}

void push_check_mop(struct thread *thread)
{
    const struct origin *origin = &thread->mop_origin;
    const struct tensix_request request = {origin->risc, origin->pc, .time = origin->pushed};
    if (!thread->mop_words)
        lose_count(thread, &request, "the MOP expands to nothing");
    else if (ISA_IS(REPLAY, thread->mop_word) && ISA_DECODE(REPLAY, thread->mop_word).load)
        lose_count(thread, &request, "the MOP ends with a REPLAY that loads");
}
