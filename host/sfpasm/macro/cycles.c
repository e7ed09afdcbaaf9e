/* What a timed loop does in each cycle, from filling its pipeline to draining it. */
#include "host/sfpasm/macro/loop.h"

int loop_span(const struct loop *loop)
{
    int span = 0;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        if (task->time + task->latency > span)
            span = task->time + task->latency;
    return span;
}

int loop_full_from(const struct loop *loop)
{
    int start = 0;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        if (!is_booked(task) && task->time - loop->interval >= start)
            start = task->time - loop->interval + 1;
    return start;
}

int loop_row_at(const struct loop *loop, const struct task *task, int time)
{
    const int since = time - task->time;

    return since >= 0 && since % loop->interval == 0 && since / loop->interval < TILE_VECTORS
               ? since / loop->interval
               : NONE;
}

const struct task *loop_issued_at(const struct loop *loop, int time)
{
    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        if (!is_booked(task) && loop_row_at(loop, task, time) != NONE)
            return task;
    return NULL;
}

bool loop_waits_at(const struct loop *loop, int time)
{
    if (loop_issued_at(loop, time))
        return false;
    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        const int lead =
            is_booked(task) ? task->time - loop->tasks[loop->carriers[task->macro]].time : 0;
        for (int ahead = 1 - task->latency; ahead < lead; ahead++)
            if (loop_row_at(loop, task, time + ahead) != NONE)
                return true;
    }
    return false;
}

static int first_read(const struct loop *loop, int constant)
{
    int first = loop_full_from(loop);

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        for (int use = 0; use < USES; use++)
            if (task->constant[use] == constant && task->time < first)
                first = task->time;
    return first;
}

/* A write to half a register must keep clear of a booked SFPSWAP. */
static bool has_room_for_load(const struct loop *loop, int time)
{
    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        if (task->uses_next &&
            (loop_row_at(loop, task, time) != NONE || loop_row_at(loop, task, time - 1) != NONE))
            return false;
    return loop_waits_at(loop, time);
}

/* Each word takes the last free cycle that will do. Returns how many words found one. */
static int place_late_loads(struct loop *loop)
{
    uint64_t room = 0;
    int placed = 0;

    for (int time = loop_full_from(loop) - 1; time >= 0; time--)
        room |= time < 64 && has_room_for_load(loop, time) ? 1ull << time : 0;
    for (struct held *held = loop->held + PROGRAMMABLE_REGISTERS;
         held < loop->held + loop->held_count; held++) {
        int before = first_read(loop, held->value);
        for (int word = held->words - 1; word >= 0; word--) {
            const uint64_t choices = before < 64 ? room & ((1ull << before) - 1) : room;
            before = choices ? 63 - __builtin_clzll(choices) : 0;
            held->times[word] = choices ? before : NONE;
            room &= choices ? ~(1ull << before) : room;
            placed += choices != 0;
        }
    }
    return placed;
}

int loop_settle(struct loop *loop)
{
    const int start = loop_full_from(loop), full_until = TILE_VECTORS * loop->interval;
    int words = full_until - start - place_late_loads(loop);

    for (int time = 0; time < start; time++)
        words += loop_issued_at(loop, time) || loop_waits_at(loop, time);
    for (int time = full_until - loop->interval + loop_span(loop) - 1; time >= full_until; time--)
        words += loop_issued_at(loop, time) || loop_waits_at(loop, time);
    return words;
}
