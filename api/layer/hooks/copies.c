/* The commands that copy a part of memory to and from the shared space. None of them blocks. */
#include "api/layer/hooks/capture.h"
#include "core/image.h"

static const size_t origin[3] = {0, 0, 0};

void twin_chain_extend(twin_chain *chain, cl_int code, cl_event event)
{
    chain->code = code;
    if (code != CL_SUCCESS) {
        return;
    }
    if (chain->last && chain->kept) {
        twin_text_append(chain->kept, (void *)&chain->last, sizeof chain->last);
    } else if (chain->last) {
        twin_layer.below->clReleaseEvent(chain->last);
    }
    chain->last = event;
    chain->waits = &chain->last;
    chain->wait_count = 1;
}

/* Between a part and the host. */
static cl_int enqueue_transfer(const twin_chain *chain, const twin_part *part, char *bytes,
                               bool writes, cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return writes ? below->clEnqueueWriteBuffer(chain->queue, part->handle, CL_FALSE,
                                                    part->handle_offset, part->size, bytes,
                                                    chain->wait_count, chain->waits, event)
                      : below->clEnqueueReadBuffer(chain->queue, part->handle, CL_FALSE,
                                                   part->handle_offset, part->size, bytes,
                                                   chain->wait_count, chain->waits, event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return writes ? below->clEnqueueWriteImage(chain->queue, part->handle, CL_FALSE, origin, region,
                                               0, 0, bytes, chain->wait_count, chain->waits, event)
                  : below->clEnqueueReadImage(chain->queue, part->handle, CL_FALSE, origin, region,
                                              0, 0, bytes, chain->wait_count, chain->waits, event);
}

/* Between a part and a buffer of its size. */
static cl_int enqueue_copy(const twin_chain *chain, const twin_part *part, cl_mem relay,
                           bool writes, cl_event *event)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (!part->root->image.kind) {
        return below->clEnqueueCopyBuffer(
            chain->queue, writes ? relay : part->handle, writes ? part->handle : relay,
            writes ? 0 : part->handle_offset, writes ? part->handle_offset : 0, part->size,
            chain->wait_count, chain->waits, event);
    }
    size_t region[3];
    twin_image_region(&part->root->image, region);
    return writes
               ? below->clEnqueueCopyBufferToImage(chain->queue, relay, part->handle, 0, origin,
                                                   region, chain->wait_count, chain->waits, event)
               : below->clEnqueueCopyImageToBuffer(chain->queue, part->handle, relay, origin,
                                                   region, 0, chain->wait_count, chain->waits,
                                                   event);
}

/* To or from `relay`, or the host's `bytes` where that is NULL. */
static void add_step(twin_chain *chain, const twin_part *part, char *bytes, cl_mem relay,
                     bool writes)
{
    if (chain->code == CL_SUCCESS) {
        cl_event event = NULL;
        cl_int code = relay ? enqueue_copy(chain, part, relay, writes, &event)
                            : enqueue_transfer(chain, part, bytes, writes, &event);
        twin_chain_extend(chain, code, event);
    }
}

/* Memory that is hidden from the host goes by way of a buffer that is not. */
static void move(twin_chain *chain, const twin_part *part, char *bytes, bool writes)
{
    static twin_memory_record plain_buffer;
    if (!part->root->is_hidden || chain->code != CL_SUCCESS) {
        add_step(chain, part, bytes, NULL, writes);
        return;
    }
    twin_part relay = {&plain_buffer, .size = part->size};
    relay.handle = twin_layer.below->clCreateBuffer(chain->context, CL_MEM_READ_WRITE, part->size,
                                                    NULL, &chain->code);
    if (writes) {
        add_step(chain, &relay, bytes, NULL, true);
    }
    add_step(chain, part, NULL, relay.handle, writes);
    if (!writes) {
        add_step(chain, &relay, bytes, NULL, false);
    }
    if (relay.handle) {
        twin_layer.below->clReleaseMemObject(relay.handle);
    }
}

void twin_chain_read(twin_chain *chain, const twin_part *part, char *bytes)
{
    move(chain, part, bytes, false);
}

void twin_chain_write(twin_chain *chain, const twin_part *part, const twin_patch *patch,
                      const char *bytes)
{
    twin_part piece = *part;
    if (!part->root->image.kind) {
        piece.handle_offset += patch->offset;
        piece.size = patch->size;
        bytes += patch->offset;
    }
    move(chain, &piece, (char *)bytes, true);
}
