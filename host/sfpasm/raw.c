#include "host/sfpasm/raw.h"

#include "host/sfpasm/chip.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/kernel.h"

static struct routine *whole, *current;

void raw_record(struct routine *routine, struct request request)
{
    recording_start(request);
    whole = current = routine;
    request.op->function();
    whole = current = NULL;
}

void sfpasm_raw(struct sfpasm_site site, uint32_t word)
{
    if (!current)
        fail(site, "raw words need an op that is declared by SFPU_RAW_OP");
    /* RAW encodes an address modifier as the default chip does. */
    word = sfpasm_recode(word, SFPU_CHIPS[0], sfpasm_chip());
    routine_add(current, (struct line){.word = word, .site = site});
}

void sfpasm_raw_loop(struct sfpasm_site site, int times, void (*body)(void))
{
    struct routine words = {0};

    if (!current || current != whole)
        fail(site, "a raw loop must be in a raw op, and not in another loop");
    current = &words;
    body();
    current = whole;
    if (times < 1 || !words.count)
        fail(site, "a raw loop must run at least one word at least once");
    routine_add_loop(whole, &words, times, REPLAY_WORDS);
    routine_clear(&words);
}
