/* The PC buffers: a FIFO from BRISC to each TRISC, by which BRISC can also wait for that TRISC. */
#include "host/model/tensix/coprocessor.h"

enum tensix_status pc_buffer_push(struct thread *thread, struct tensix_request *request,
                                  uint32_t value)
{
    if (ring_count(&thread->pc_buffer.words) == PC_BUFFER_WORDS)
        return TENSIX_BLOCKED;
    ring_put(&thread->pc_buffer.words, PC_BUFFER_WORDS, value, &request->time);
    return TENSIX_OK;
}

enum tensix_status pc_buffer_pop(struct thread *thread, struct tensix_request *request,
                                 uint32_t *value)
{
    struct pc_buffer *buffer = &thread->pc_buffer;
    buffer->is_awaited = !ring_count(&buffer->words);
    buffer->awaited_since = request->time;
    if (buffer->is_awaited)
        return TENSIX_BLOCKED;
    *value = ring_take(&buffer->words, PC_BUFFER_WORDS, &request->time);
    return TENSIX_OK;
}

enum tensix_status pc_buffer_await_idle(struct thread *thread, struct tensix_request *request)
{
    const struct pc_buffer *buffer = &thread->pc_buffer;
    if (ring_count(&buffer->words) || !buffer->is_awaited || thread->waits_for)
        return TENSIX_BLOCKED;
    request->time = later(request->time, later(buffer->awaited_since, frontend_done(thread)));
    return TENSIX_OK;
}
