/* Follows the commands other than launches that write to buffers and images: for which bytes they
 * set, and for whether they can come between a launch and its snapshots. */
#include "api/layer/hooks/layer.h"
#include "core/image.h"
#include "core/region.h"

#include <string.h>

/* The bytes that a command names in one object. */
typedef struct box {
    twin_region region;
    uint64_t extent[3];
} box;

/* A command that is being enqueued. */
typedef struct transfer {
    twin_memory_record *to; /* NULL for an object that has no record */
    twin_writer writer;
    bool blocks;
} transfer;

twin_writer twin_writer_of(cl_command_queue queue)
{
    cl_command_queue_properties properties = 0;
    twin_layer.below->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                            &properties, NULL);
    return (twin_writer){queue, !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
}

static bool is_last_writer(const twin_memory_record *root, twin_writer writer)
{
    return writer.is_in_order && root->writer == writer.queue &&
           pthread_equal(root->writer_thread, pthread_self());
}

/* Events may well order the two commands. Not knowing costs only a second run after a difference.
 */
void twin_memory_claim(twin_memory_record *root, twin_writer writer, bool is_captured)
{
    if (!is_last_writer(root, writer)) {
        root->is_contended |= root->is_written || (root->captures && !is_captured);
    }
    root->is_written |= !is_captured;
    root->writer = writer.queue;
    root->writer_thread = pthread_self();
}

static transfer begin(cl_command_queue queue, cl_mem to, cl_bool blocks)
{
    transfer self = {twin_record_hold(to, TWIN_RECORD_MEMORY), .blocks = blocks};
    if (self.to) {
        self.writer = twin_writer_of(queue);
        pthread_mutex_lock(&twin_layer.lock);
        twin_memory_claim(self.to->root, self.writer, false);
        pthread_mutex_unlock(&twin_layer.lock);
    }
    return self;
}

/* Gives a box's place in the root. False if it does not lie in the object. */
static bool locate(const twin_memory_record *object, box where, twin_region *out)
{
    *out = where.region;
    if (twin_region_resolve(out, where.extent, object->size) != TWIN_OK) {
        return false;
    }
    out->origin[0] += object->offset;
    return true;
}

static void describe(const transfer *self, box to, const twin_memory_record *from, box source)
{
    twin_memory_record *root = self->to->root;
    twin_memory_change change = {TWIN_CHANGE_SET, .to = root->number};
    memcpy(change.extent, to.extent, sizeof change.extent);
    pthread_mutex_lock(&twin_layer.lock);
    root->is_written &= !self->blocks;
    bool is_followed = root->may_be_unset;
    /* Behind a user event, a copy may run after a later command has set its source. */
    bool copies =
        from && from->root->may_be_unset && !root->is_contended && !twin_layer.open_user_events;
    pthread_mutex_unlock(&twin_layer.lock);
    if (!is_followed) {
        return;
    }
    if (copies && locate(from, source, &change.from_region)) {
        change.kind = TWIN_CHANGE_COPY;
        change.from = from->root->number;
    }
    bool is_whole =
        change.kind == TWIN_CHANGE_SET && to.extent[0] * to.extent[1] * to.extent[2] == root->size;
    if (is_whole || !locate(self->to, to, &change.to_region)) {
        twin_memory_forget(root);
    } else {
        twin_link_post_record(TWIN_MESSAGE_CHANGE, &change, sizeof change, false);
    }
}

static cl_int end_copy(const transfer *self, cl_int code, box to, cl_mem from, box source)
{
    if (self->to && code == CL_SUCCESS) {
        twin_memory_record *origin = twin_record_hold(from, TWIN_RECORD_MEMORY);
        describe(self, to, origin, source);
        twin_record_drop(origin);
    }
    twin_record_drop(self->to);
    return code;
}

static cl_int end(const transfer *self, cl_int code, box to)
{
    return end_copy(self, code, to, NULL, to);
}

static box span(size_t offset, size_t size)
{
    return (box){{.origin = {offset}}, {size, 1, 1}};
}

static box rectangle(const size_t *origin, const size_t *region, size_t row_pitch,
                     size_t slice_pitch)
{
    if (!origin || !region) {
        return span(0, 0);
    }
    return (box){{{origin[0], origin[1], origin[2]}, row_pitch, slice_pitch},
                 {region[0], region[1], region[2]}};
}

/* The layers of an array of rows are in the second coordinate, so they count as rows. */
static box texels(cl_mem image, const size_t *origin, const size_t *region)
{
    twin_memory_record *record = twin_record_hold(image, TWIN_RECORD_MEMORY);
    twin_image_layout layout = record ? record->image : (twin_image_layout){0};
    twin_record_drop(record);
    unsigned texel = twin_image_texel_bytes(layout.channel_order, layout.channel_type);
    box where = rectangle(origin, region, layout.row_pitch,
                          layout.kind == TWIN_IMAGE_1D_ARRAY ? 0 : layout.slice_pitch);
    where.region.origin[0] *= texel;
    where.extent[0] *= texel;
    return where;
}

static box packed(size_t offset, box like)
{
    return (box){{.origin = {offset}}, {like.extent[0], like.extent[1], like.extent[2]}};
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocks,
                                       size_t offset, size_t size, const void *bytes, cl_uint count,
                                       const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, blocks);
    cl_int code = twin_layer.below->clEnqueueWriteBuffer(queue, to, blocks, offset, size, bytes,
                                                         count, waits, event);
    return end(&self, code, span(offset, size));
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem to, cl_bool blocks,
                                          const size_t *origin, const size_t *host_origin,
                                          const size_t *region, size_t row, size_t slice,
                                          size_t host_row, size_t host_slice, const void *bytes,
                                          cl_uint count, const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, blocks);
    cl_int code = twin_layer.below->clEnqueueWriteBufferRect(
        queue, to, blocks, origin, host_origin, region, row, slice, host_row, host_slice, bytes,
        count, waits, event);
    return end(&self, code, rectangle(origin, region, row, slice));
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem to, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size,
                                      cl_uint count, const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueFillBuffer(queue, to, pattern, pattern_size, offset,
                                                        size, count, waits, event);
    return end(&self, code, span(offset, size));
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to,
                                      size_t from_offset, size_t to_offset, size_t size,
                                      cl_uint count, const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset,
                                                        size, count, waits, event);
    return end_copy(&self, code, span(to_offset, size), from, span(from_offset, size));
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to,
                                         const size_t *from_origin, const size_t *to_origin,
                                         const size_t *region, size_t from_row, size_t from_slice,
                                         size_t to_row, size_t to_slice, cl_uint count,
                                         const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin,
                                                            region, from_row, from_slice, to_row,
                                                            to_slice, count, waits, event);
    return end_copy(&self, code, rectangle(to_origin, region, to_row, to_slice), from,
                    rectangle(from_origin, region, from_row, from_slice));
}

static cl_int CL_API_CALL write_image(cl_command_queue queue, cl_mem to, cl_bool blocks,
                                      const size_t *origin, const size_t *region, size_t row,
                                      size_t slice, const void *bytes, cl_uint count,
                                      const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, blocks);
    cl_int code = twin_layer.below->clEnqueueWriteImage(queue, to, blocks, origin, region, row,
                                                        slice, bytes, count, waits, event);
    return end(&self, code, texels(to, origin, region));
}

static cl_int CL_API_CALL fill_image(cl_command_queue queue, cl_mem to, const void *colour,
                                     const size_t origin[3], const size_t region[3], cl_uint count,
                                     const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueFillImage(queue, to, colour, origin, region, count,
                                                       waits, event);
    return end(&self, code, texels(to, origin, region));
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem from, cl_mem to,
                                     const size_t *from_origin, const size_t *to_origin,
                                     const size_t *region, cl_uint count, const cl_event *waits,
                                     cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueCopyImage(queue, from, to, from_origin, to_origin,
                                                       region, count, waits, event);
    return end_copy(&self, code, texels(to, to_origin, region), from,
                    texels(from, from_origin, region));
}

static cl_int CL_API_CALL copy_image_out(cl_command_queue queue, cl_mem from, cl_mem to,
                                         const size_t *origin, const size_t *region, size_t offset,
                                         cl_uint count, const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueCopyImageToBuffer(queue, from, to, origin, region,
                                                               offset, count, waits, event);
    box source = texels(from, origin, region);
    return end_copy(&self, code, packed(offset, source), from, source);
}

static cl_int CL_API_CALL copy_image_in(cl_command_queue queue, cl_mem from, cl_mem to,
                                        size_t offset, const size_t *origin, const size_t *region,
                                        cl_uint count, const cl_event *waits, cl_event *event)
{
    transfer self = begin(queue, to, false);
    cl_int code = twin_layer.below->clEnqueueCopyBufferToImage(queue, from, to, offset, origin,
                                                               region, count, waits, event);
    box target = texels(to, origin, region);
    return end_copy(&self, code, target, from, packed(offset, target));
}

static transfer begin_map(cl_command_queue queue, cl_mem memory, cl_map_flags flags)
{
    return flags == CL_MAP_READ ? (transfer){0} : begin(queue, memory, false);
}

/* What the host writes through a mapping is not seen, so all of it counts as set. */
static void *end_map(const transfer *self, void *pointer, box where)
{
    if (self->to && pointer) {
        pthread_mutex_lock(&twin_layer.lock);
        self->to->root->write_maps++;
        pthread_mutex_unlock(&twin_layer.lock);
    }
    end(self, pointer ? CL_SUCCESS : CL_MAP_FAILURE, where);
    return pointer;
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                    cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                                    const cl_event *waits, cl_event *event, cl_int *code)
{
    transfer self = begin_map(queue, memory, flags);
    void *pointer = twin_layer.below->clEnqueueMapBuffer(queue, memory, blocks, flags, offset, size,
                                                         count, waits, event, code);
    return end_map(&self, pointer, span(offset, size));
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem memory, cl_bool blocks,
                                   cl_map_flags flags, const size_t *origin, const size_t *region,
                                   size_t *row, size_t *slice, cl_uint count, const cl_event *waits,
                                   cl_event *event, cl_int *code)
{
    transfer self = begin_map(queue, memory, flags);
    void *pointer = twin_layer.below->clEnqueueMapImage(
        queue, memory, blocks, flags, origin, region, row, slice, count, waits, event, code);
    return end_map(&self, pointer, texels(memory, origin, region));
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint count,
                                const cl_event *waits, cl_event *event)
{
    twin_memory_record *record = twin_record_hold(memory, TWIN_RECORD_MEMORY);
    if (record) {
        twin_writer writer = twin_writer_of(queue);
        pthread_mutex_lock(&twin_layer.lock);
        if (record->root->write_maps) {
            record->root->write_maps--;
            twin_memory_claim(record->root, writer, false);
        }
        pthread_mutex_unlock(&twin_layer.lock);
        twin_record_drop(record);
    }
    return twin_layer.below->clEnqueueUnmapMemObject(queue, memory, pointer, count, waits, event);
}

static cl_int CL_API_CALL run_native(cl_command_queue queue, void(CL_CALLBACK *function)(void *),
                                     void *args, size_t args_size, cl_uint memory_count,
                                     const cl_mem *memories, const void **places, cl_uint count,
                                     const cl_event *waits, cl_event *event)
{
    twin_layer.has_callbacks = true;
    for (cl_uint i = 0; memories && i < memory_count; i++) {
        transfer self = begin(queue, memories[i], false);
        end(&self, CL_SUCCESS, span(0, self.to ? self.to->size : 0));
    }
    return twin_layer.below->clEnqueueNativeKernel(queue, function, args, args_size, memory_count,
                                                   memories, places, count, waits, event);
}

void twin_layer_hook_transfers(cl_icd_dispatch *table)
{
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = copy_image_out;
    table->clEnqueueCopyBufferToImage = copy_image_in;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueNativeKernel = run_native;
}
