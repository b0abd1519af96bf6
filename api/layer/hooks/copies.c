/* The commands that copy a part of memory to and from the shared space. None of them blocks. */
#include "api/layer/hooks/capture.h"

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

static void transfer(twin_chain *chain, const twin_part *part, char *bytes, bool writes)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (chain->code != CL_SUCCESS) {
        return;
    }
    cl_event event = NULL;
    cl_int code = CL_SUCCESS;
    size_t region[3];
    twin_image_region(&part->root->image, region);
    if (part->root->image.kind && writes) {
        code = below->clEnqueueWriteImage(chain->queue, part->handle, CL_FALSE, origin, region, 0,
                                          0, bytes, chain->wait_count, chain->waits, &event);
    } else if (part->root->image.kind) {
        code = below->clEnqueueReadImage(chain->queue, part->handle, CL_FALSE, origin, region, 0, 0,
                                         bytes, chain->wait_count, chain->waits, &event);
    } else if (writes) {
        code =
            below->clEnqueueWriteBuffer(chain->queue, part->handle, CL_FALSE, part->handle_offset,
                                        part->size, bytes, chain->wait_count, chain->waits, &event);
    } else {
        code =
            below->clEnqueueReadBuffer(chain->queue, part->handle, CL_FALSE, part->handle_offset,
                                       part->size, bytes, chain->wait_count, chain->waits, &event);
    }
    twin_chain_extend(chain, code, event);
}

/* Between a part and a buffer of its size. */
static void copy(twin_chain *chain, const twin_part *part, cl_mem relay, bool writes)
{
    const cl_icd_dispatch *below = twin_layer.below;
    if (chain->code != CL_SUCCESS) {
        return;
    }
    cl_event event = NULL;
    cl_int code = CL_SUCCESS;
    size_t region[3];
    twin_image_region(&part->root->image, region);
    if (part->root->image.kind && writes) {
        code = below->clEnqueueCopyBufferToImage(chain->queue, relay, part->handle, 0, origin,
                                                 region, chain->wait_count, chain->waits, &event);
    } else if (part->root->image.kind) {
        code = below->clEnqueueCopyImageToBuffer(chain->queue, part->handle, relay, origin, region,
                                                 0, chain->wait_count, chain->waits, &event);
    } else {
        code = below->clEnqueueCopyBuffer(
            chain->queue, writes ? relay : part->handle, writes ? part->handle : relay,
            writes ? 0 : part->handle_offset, writes ? part->handle_offset : 0, part->size,
            chain->wait_count, chain->waits, &event);
    }
    twin_chain_extend(chain, code, event);
}

/* Memory that is hidden from the host goes by way of a buffer that is not. */
static void move(twin_chain *chain, const twin_part *part, char *bytes, bool writes)
{
    static twin_memory_record plain_buffer;
    if (!part->root->is_hidden || chain->code != CL_SUCCESS) {
        transfer(chain, part, bytes, writes);
        return;
    }
    twin_part relay = {&plain_buffer, .size = part->size};
    relay.handle = twin_layer.below->clCreateBuffer(chain->context, CL_MEM_READ_WRITE, part->size,
                                                    NULL, &chain->code);
    if (writes) {
        transfer(chain, &relay, bytes, true);
    }
    copy(chain, part, relay.handle, writes);
    if (!writes) {
        transfer(chain, &relay, bytes, false);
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
