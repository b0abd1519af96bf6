/* The commands that copy a part of memory to and from the shared space. None of them blocks. */
#include "api/layer/hooks/capture.h"
#include "core/image.h"

static const size_t origin[3] = {0, 0, 0};

void twin_sequence_extend(twin_sequence *sequence, cl_int code, cl_event event)
{
    sequence->code = code;
    if (code != CL_SUCCESS) {
        return;
    }
    if (sequence->last && sequence->kept) {
        twin_text_append(sequence->kept, (void *)&sequence->last, sizeof sequence->last);
    } else if (sequence->last) {
        twin_layer.below->clReleaseEvent(sequence->last);
    }
    sequence->last = event;
    sequence->waits = &sequence->last;
    sequence->wait_count = 1;
}

/* Between a part and the host. */
static cl_int enqueue_transfer(const twin_sequence *sequence, const twin_part *part, char *bytes,
                               bool writes, cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return writes ? below->clEnqueueWriteBuffer(sequence->queue, part->handle, CL_FALSE,
                                                    part->handle_offset, part->size, bytes,
                                                    sequence->wait_count, sequence->waits, event)
                      : below->clEnqueueReadBuffer(sequence->queue, part->handle, CL_FALSE,
                                                   part->handle_offset, part->size, bytes,
                                                   sequence->wait_count, sequence->waits, event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return writes ? below->clEnqueueWriteImage(sequence->queue, part->handle, CL_FALSE, origin,
                                               region, 0, 0, bytes, sequence->wait_count,
                                               sequence->waits, event)
                  : below->clEnqueueReadImage(sequence->queue, part->handle, CL_FALSE, origin,
                                              region, 0, 0, bytes, sequence->wait_count,
                                              sequence->waits, event);
}

/* Between a part and a buffer of its size. */
static cl_int enqueue_copy(const twin_sequence *sequence, const twin_part *part, cl_mem relay,
                           bool writes, cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return below->clEnqueueCopyBuffer(
            sequence->queue, writes ? relay : part->handle, writes ? part->handle : relay,
            writes ? 0 : part->handle_offset, writes ? part->handle_offset : 0, part->size,
            sequence->wait_count, sequence->waits, event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return writes ? below->clEnqueueCopyBufferToImage(sequence->queue, relay, part->handle, 0,
                                                      origin, region, sequence->wait_count,
                                                      sequence->waits, event)
                  : below->clEnqueueCopyImageToBuffer(sequence->queue, part->handle, relay, origin,
                                                      region, 0, sequence->wait_count,
                                                      sequence->waits, event);
}

/* To or from `relay`, or the host's `bytes` where that is NULL. */
static void add_step(twin_sequence *sequence, const twin_part *part, char *bytes, cl_mem relay,
                     bool writes)
{
    if (sequence->code == CL_SUCCESS) {
        cl_event event = NULL;
        cl_int code = relay ? enqueue_copy(sequence, part, relay, writes, &event)
                            : enqueue_transfer(sequence, part, bytes, writes, &event);
        twin_sequence_extend(sequence, code, event);
    }
}

/* Memory that is hidden from the host goes by way of a buffer that is not. */
static void move(twin_sequence *sequence, const twin_part *part, char *bytes, bool writes)
{
    static twin_memory_record plain_buffer;
    if (!part->root->is_hidden || sequence->code != CL_SUCCESS) {
        add_step(sequence, part, bytes, NULL, writes);
        return;
    }
    twin_part relay = {&plain_buffer, .size = part->size};
    relay.handle = twin_layer.below->clCreateBuffer(sequence->context, CL_MEM_READ_WRITE,
                                                    part->size, NULL, &sequence->code);
    if (writes) {
        add_step(sequence, &relay, bytes, NULL, true);
    }
    add_step(sequence, part, NULL, relay.handle, writes);
    if (!writes) {
        add_step(sequence, &relay, bytes, NULL, false);
    }
    if (relay.handle) {
        twin_layer.below->clReleaseMemObject(relay.handle);
    }
}

void twin_sequence_read(twin_sequence *sequence, const twin_part *part, char *bytes)
{
    move(sequence, part, bytes, false);
}

void twin_sequence_write(twin_sequence *sequence, const twin_part *part, const twin_patch *patch,
                         const char *bytes)
{
    twin_part piece = *part;
    if (!part->root->image.kind) {
        piece.handle_offset += patch->offset;
        piece.size = patch->size;
        bytes += patch->offset;
    }
    move(sequence, &piece, (char *)bytes, true);
}
