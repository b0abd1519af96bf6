/* The commands that copy a part of memory to the shared space. None of them blocks. */
#include "api/layer/hooks/capture.h"
#include "core/image.h"

static const size_t origin[3] = {0, 0, 0};

void twin_sequence_extend(twin_sequence *sequence, cl_int code, cl_event event)
{
    sequence->code = code;
    if (code != CL_SUCCESS) {
        return;
    }
    if (sequence->last) {
        twin_text_append(sequence->kept, (void *)&sequence->last, sizeof sequence->last);
    }
    sequence->last = event;
    sequence->waits = &sequence->last;
    sequence->wait_count = 1;
}

static cl_int enqueue_read(const twin_sequence *sequence, const twin_part *part, char *bytes,
                           cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return below->clEnqueueReadBuffer(sequence->queue, part->handle, CL_FALSE,
                                          part->handle_offset, part->size, bytes,
                                          sequence->wait_count, sequence->waits, event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return below->clEnqueueReadImage(sequence->queue, part->handle, CL_FALSE, origin, region, 0, 0,
                                     bytes, sequence->wait_count, sequence->waits, event);
}

/* To a buffer of the part's size. */
static cl_int enqueue_copy(const twin_sequence *sequence, const twin_part *part, cl_mem relay,
                           cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return below->clEnqueueCopyBuffer(sequence->queue, part->handle, relay, part->handle_offset,
                                          0, part->size, sequence->wait_count, sequence->waits,
                                          event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return below->clEnqueueCopyImageToBuffer(sequence->queue, part->handle, relay, origin, region,
                                             0, sequence->wait_count, sequence->waits, event);
}

/* To `relay`, or to the host's `bytes` where that is NULL. */
static void add_step(twin_sequence *sequence, const twin_part *part, char *bytes, cl_mem relay)
{
    if (sequence->code == CL_SUCCESS) {
        cl_event event = NULL;
        cl_int code = relay ? enqueue_copy(sequence, part, relay, &event)
                            : enqueue_read(sequence, part, bytes, &event);
        twin_sequence_extend(sequence, code, event);
    }
}

/* Memory that is hidden from the host goes by way of a buffer that is not. */
void twin_sequence_read(twin_sequence *sequence, const twin_part *part, char *bytes)
{
    static twin_memory_record plain_buffer;
    if (!part->root->is_hidden || sequence->code != CL_SUCCESS) {
        add_step(sequence, part, bytes, NULL);
        return;
    }
    twin_part relay = {&plain_buffer, .size = part->size};
    relay.handle = twin_layer.below->clCreateBuffer(sequence->context, CL_MEM_READ_WRITE,
                                                    part->size, NULL, &sequence->code);
    add_step(sequence, part, NULL, relay.handle);
    add_step(sequence, &relay, bytes, NULL);
    if (relay.handle) {
        twin_layer.below->clReleaseMemObject(relay.handle);
    }
}
