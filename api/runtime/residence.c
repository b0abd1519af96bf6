/* Bringing buffers to a side, and checkpoints. Under a policy, either may lose the device. */
#include "api/runtime/runtime.h"

static bool goes_with(const twin_buffer *buffer, const twin_buffer *wanted)
{
    return !buffer->current[TWIN_SIDE_HOST] &&
           (!wanted || buffer == wanted || (wanted->is_unrepeatable && buffer->is_unrepeatable));
}

/* Fetches `wanted`, or with NULL every stranded buffer. All or none, since the twin's results for
 * some might not fit the device's for the others. */
static twin_status gather(twin_context *context, const twin_buffer *wanted)
{
    twin_status status = TWIN_OK;
    twin_buffer *buffer;
    LIST_FOREACH(buffer, &context->buffers, link)
    {
        if (status == TWIN_OK && goes_with(buffer, wanted)) {
            status = twin_buffer_download(buffer, &buffer->incoming);
        }
    }
    LIST_FOREACH(buffer, &context->buffers, link)
    {
        twin_buffer_receive(buffer, status == TWIN_OK);
    }
    return status;
}

static twin_status gather_or_recover(twin_context *context, const twin_buffer *wanted)
{
    if (!context->backends[TWIN_SIDE_DEVICE]) {
        return twin_context_recover(context);
    }
    twin_status status = gather(context, wanted);
    return status == TWIN_OK ? status : twin_context_lose_device(context, status);
}

twin_status twin_context_checkpoint(twin_context *context)
{
    return gather_or_recover(context, NULL);
}

twin_status twin_context_checkpoint_if_full(twin_context *context, uint64_t more)
{
    return context->has_policy && context->stranded && twin_journal_is_full(&context->journal, more)
               ? twin_context_checkpoint(context)
               : TWIN_OK;
}

twin_status twin_buffer_bring(twin_buffer *buffer, twin_side side)
{
    twin_context *context = buffer->context;
    if (buffer->current[side]) {
        return TWIN_OK;
    }
    if (side == TWIN_SIDE_HOST && context->has_policy) {
        return gather_or_recover(context, buffer);
    }
    return twin_buffer_move(buffer, side);
}

twin_status twin_bound_call_bring(const twin_bound_call *bound, twin_side side)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        status = twin_buffer_bring(bound->buffers[i], side);
    }
    return status;
}
