/* Adding to a loop, for build.c. */
#ifndef CRADLE_SFPASM_TASKS_H
#define CRADLE_SFPASM_TASKS_H

#include "host/sfpasm/macro/loop.h"

/* An issued task with no operands yet. */
struct task task_of(enum task_kind kind, uint32_t word, int node);

/* For this many more tasks, and what they write. */
static inline bool loop_has_room(const struct loop *loop, int tasks)
{
    return loop->task_count + tasks <= MAX_TASKS && loop->version_count + tasks < MAX_VERSIONS;
}

int loop_add_task(struct loop *loop, struct task task);
int loop_add_version(struct loop *loop, int task);
void loop_add_edge(struct loop *loop, int from, int to, int gap);

/*
 * Chooses the constants that keep a register, loads the others, and adds the edges that the
 * versions need. False if the loop has no room for that.
 */
bool loop_finish(struct loop *loop, const struct program *program, int resident);

#endif
