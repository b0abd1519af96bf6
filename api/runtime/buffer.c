/* Buffers: a copy on each side, and transfers that go to whichever is current. */
#include "api/runtime/runtime.h"

#include "core/image.h"
#include "core/region.h"

#include <stdlib.h>
#include <string.h>

/* The journal may hold as much again as the buffers, and with a checkpoint that makes three times.
 * `bytes` wraps round to shrink them. */
static void limits_grow(twin_context *context, uint64_t bytes)
{
    context->journal.most_bytes += context->journal_grows ? bytes : 0;
    twin_storage_pool_limit(&context->storages, context->storages.most_bytes + 3 * bytes);
}

twin_status twin_buffer_create(twin_buffer **out, twin_context *context, uint64_t size,
                               const void *bytes)
{
    if (!out) {
        return TWIN_REQUIRE(out);
    }
    *out = NULL;
    if (!context || size == 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a buffer needs a context and a size of at least 1");
    }
    twin_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        return twin_fail_memory();
    }
    *buffer = (twin_buffer){
        .references = 1, .context = context, .size = size, .current[TWIN_SIDE_HOST] = true};
    twin_status status = twin_storage_create(&buffer->storage, &context->storages, size, bytes);
    if (status != TWIN_OK) {
        free(buffer);
        return status;
    }
    LIST_INSERT_HEAD(&context->buffers, buffer, link);
    context->references++;
    limits_grow(context, size);
    *out = buffer;
    return TWIN_OK;
}

void twin_buffer_destroy(twin_buffer *buffer)
{
    if (!buffer || --buffer->references) {
        return;
    }
    twin_context *context = buffer->context;
    LIST_REMOVE(buffer, link);
    twin_buffer_free_on_device(buffer);
    twin_buffer_adopt(buffer, NULL, false);
    limits_grow(context, -buffer->size);
    free(buffer);
    twin_context_checkpoint_if_full(context, 0);
    twin_context_release(context);
}

uint64_t twin_buffer_size(const twin_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

/* A box in some memory, with the span from its first byte to its last. */
typedef struct box {
    twin_region region;
    uint64_t start, span;
    bool is_solid; /* it is all of its span */
} box;

static twin_status box_resolve(box *out, const twin_region *region, const uint64_t extent[3],
                               uint64_t size, const char *what)
{
    static const twin_region packed;
    out->region = region ? *region : packed;
    twin_status status = twin_region_resolve(&out->region, extent, size);
    if (status != TWIN_OK) {
        return twin_fail(status, "%s: %s", what, twin_last_error());
    }
    out->start = twin_region_start(&out->region);
    out->span = twin_region_end(&out->region, extent) - out->start;
    out->is_solid = out->span == extent[0] * extent[1] * extent[2];
    return TWIN_OK;
}

static bool box_is_all(const box *place, const twin_buffer *buffer)
{
    return place->is_solid && place->span == buffer->size;
}

static uint64_t extent_bytes(const uint64_t extent[3])
{
    return extent[0] * extent[1] * extent[2];
}

/* The same box in memory that holds only its span. */
static twin_region span_region(const box *place)
{
    return (twin_region){.row_pitch = place->region.row_pitch,
                         .slice_pitch = place->region.slice_pitch};
}

/* A box with gaps goes by way of a copy of its span. */
static twin_status device_read(twin_buffer *buffer, const box *from, char *bytes, const box *to,
                               const uint64_t extent[3])
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    if (from->is_solid && to->is_solid) {
        return device->ops->buffer_read(device, buffer->on_device, from->start, from->span,
                                        bytes + to->start);
    }
    char *span = malloc(from->span);
    twin_status status =
        span ? device->ops->buffer_read(device, buffer->on_device, from->start, from->span, span)
             : twin_fail_memory();
    if (status == TWIN_OK) {
        twin_region region = span_region(from);
        twin_region_copy(bytes, &to->region, span, &region, extent);
    }
    free(span);
    return status;
}

static twin_status device_write(twin_buffer *buffer, const box *to, const char *bytes,
                                const box *from, const uint64_t extent[3])
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    if (to->is_solid && from->is_solid) {
        return device->ops->buffer_write(device, buffer->on_device, to->start, to->span,
                                         bytes + from->start);
    }
    char *span = malloc(to->span);
    twin_status status = span ? TWIN_OK : twin_fail_memory();
    if (status == TWIN_OK && !to->is_solid) {
        status = device->ops->buffer_read(device, buffer->on_device, to->start, to->span, span);
    }
    if (status == TWIN_OK) {
        twin_region region = span_region(to);
        twin_region_copy(span, &region, bytes, &from->region, extent);
        status = device->ops->buffer_write(device, buffer->on_device, to->start, to->span, span);
    }
    free(span);
    return status;
}

/* Under a policy, a failed transfer loses the device and nothing else. */
static twin_status transfer_settle(twin_context *context, twin_status status)
{
    return status != TWIN_OK && context->has_policy ? twin_context_lose_device(context, status)
                                                    : status;
}

/* A device's copy that is current is kept so, but under a policy a whole new one can wait. */
static twin_status host_write(twin_buffer *buffer, const box *to, const char *bytes,
                              const box *from, const uint64_t extent[3])
{
    twin_context *context = buffer->context;
    bool is_all = box_is_all(to, buffer);
    twin_status status = twin_buffer_thaw(buffer, !is_all);
    if (status != TWIN_OK) {
        return status;
    }
    char *own = buffer->storage->bytes;
    twin_region_copy(own, &to->region, bytes, &from->region, extent);
    if (!buffer->current[TWIN_SIDE_DEVICE] || (is_all && context->has_policy)) {
        twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        return TWIN_OK;
    }
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    status =
        device->ops->buffer_write(device, buffer->on_device, to->start, to->span, own + to->start);
    if (status != TWIN_OK) {
        twin_buffer_changed(buffer, TWIN_SIDE_HOST);
    }
    return transfer_settle(context, status);
}

/* For a part of a buffer whose host copy is stale, or has to stay as it is. */
static twin_status journaled_write(twin_buffer *buffer, const box *to, const char *bytes,
                                   const box *from, const uint64_t extent[3])
{
    twin_context *context = buffer->context;
    twin_status status = twin_journal_add_write(&context->journal, buffer->storage, &to->region,
                                                bytes, &from->region, extent);
    if (status != TWIN_OK) {
        return status;
    }
    twin_buffer_changed(buffer, TWIN_SIDE_DEVICE);
    return transfer_settle(context, device_write(buffer, to, bytes, from, extent));
}

static twin_status box_write(twin_buffer *buffer, const box *to, const char *bytes, const box *from,
                             const uint64_t extent[3])
{
    twin_context *context = buffer->context;
    if (!context->has_policy) {
        return buffer->current[TWIN_SIDE_HOST] ? host_write(buffer, to, bytes, from, extent)
                                               : device_write(buffer, to, bytes, from, extent);
    }
    twin_status status = TWIN_OK;
    if (!box_is_all(to, buffer) && twin_buffer_is_frozen(buffer)) {
        status = buffer->current[TWIN_SIDE_DEVICE]
                     ? twin_context_checkpoint_if_full(context, extent_bytes(extent))
                     : twin_buffer_bring(buffer, TWIN_SIDE_HOST);
    }
    if (status == TWIN_OK) {
        status = !box_is_all(to, buffer) && twin_buffer_is_frozen(buffer) &&
                         buffer->current[TWIN_SIDE_DEVICE]
                     ? journaled_write(buffer, to, bytes, from, extent)
                     : host_write(buffer, to, bytes, from, extent);
    }
    return status == TWIN_OK ? twin_context_checkpoint_if_full(context, 0) : status;
}

/* What the application has seen must not change. So a buffer that a replay would give other
 * contents comes to the host as a whole, with all others of that kind. */
static twin_status box_read(twin_buffer *buffer, const box *from, char *bytes, const box *to,
                            const uint64_t extent[3])
{
    twin_status status = TWIN_OK;
    if (!buffer->current[TWIN_SIDE_HOST] && buffer->current[TWIN_SIDE_DEVICE] &&
        !buffer->is_unrepeatable) {
        status = device_read(buffer, from, bytes, to, extent);
        if (status == TWIN_OK) {
            return TWIN_OK;
        }
        status = transfer_settle(buffer->context, status);
    }
    status = status == TWIN_OK ? twin_buffer_bring(buffer, TWIN_SIDE_HOST) : status;
    if (status == TWIN_OK) {
        twin_region_copy(bytes, &to->region, buffer->storage->bytes, &from->region, extent);
    }
    return status;
}

twin_status twin_buffer_write_region(twin_buffer *buffer, const twin_region *region,
                                     const void *bytes, const twin_region *bytes_region,
                                     const uint64_t extent[3])
{
    if (!buffer || !bytes || !extent) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a write needs a buffer, bytes and an extent");
    }
    box to, from;
    twin_status status = box_resolve(&to, region, extent, buffer->size, "writing a buffer");
    if (status == TWIN_OK) {
        status = box_resolve(&from, bytes_region, extent, UINT64_MAX, "the host's bytes");
    }
    return status == TWIN_OK ? box_write(buffer, &to, bytes, &from, extent) : status;
}

twin_status twin_buffer_read_region(twin_buffer *buffer, const twin_region *region, void *bytes,
                                    const twin_region *bytes_region, const uint64_t extent[3])
{
    if (!buffer || !bytes || !extent) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a read needs a buffer, room for bytes and an extent");
    }
    box to, from;
    twin_status status = box_resolve(&from, region, extent, buffer->size, "reading a buffer");
    if (status == TWIN_OK) {
        status = box_resolve(&to, bytes_region, extent, UINT64_MAX, "the host's bytes");
    }
    return status == TWIN_OK ? box_read(buffer, &from, bytes, &to, extent) : status;
}

/* Worth it where the source is only on the device, unless a large target would have to go there
 * for the sake of a part. */
static bool copies_on_device(const twin_buffer *to, const box *to_box, const twin_buffer *from)
{
    return to != from && !from->current[TWIN_SIDE_HOST] && from->current[TWIN_SIDE_DEVICE] &&
           from->context->backends[TWIN_SIDE_DEVICE]->ops->buffer_copy &&
           (to->current[TWIN_SIDE_DEVICE] || box_is_all(to_box, to));
}

static twin_status device_copy(twin_buffer *to, const box *to_box, twin_buffer *from,
                               const box *from_box, const uint64_t extent[3])
{
    twin_context *context = to->context;
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    if (context->has_policy) {
        twin_status status = twin_journal_add_copy(&context->journal, to->storage, &to_box->region,
                                                   from->storage, &from_box->region, extent);
        if (status != TWIN_OK) {
            return status;
        }
        to->is_unrepeatable |= from->is_unrepeatable;
    }
    twin_status status = device->ops->buffer_copy(device, to->on_device, &to_box->region,
                                                  from->on_device, &from_box->region, extent);
    bool host_stands = status != TWIN_OK && to->current[TWIN_SIDE_HOST] && !context->has_policy;
    twin_buffer_changed(to, host_stands ? TWIN_SIDE_HOST : TWIN_SIDE_DEVICE);
    status = transfer_settle(context, status);
    return status == TWIN_OK ? twin_context_checkpoint_if_full(context, 0) : status;
}

static twin_status host_copy(twin_buffer *to, const box *to_box, twin_buffer *from,
                             const box *from_box, const uint64_t extent[3])
{
    if (from->current[TWIN_SIDE_HOST] && to != from) {
        return box_write(to, to_box, from->storage->bytes, from_box, extent);
    }
    box packed;
    char *bytes = malloc(extent_bytes(extent));
    twin_status status =
        bytes ? box_resolve(&packed, NULL, extent, UINT64_MAX, "a copy") : twin_fail_memory();
    status = status == TWIN_OK ? box_read(from, from_box, bytes, &packed, extent) : status;
    status = status == TWIN_OK ? box_write(to, to_box, bytes, &packed, extent) : status;
    free(bytes);
    return status;
}

twin_status twin_buffer_copy_region(twin_buffer *to, const twin_region *to_region,
                                    twin_buffer *from, const twin_region *from_region,
                                    const uint64_t extent[3])
{
    if (!to || !from || !extent || to->context != from->context) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "a copy needs two buffers of one context, and an extent");
    }
    box to_box, from_box;
    twin_status status = box_resolve(&to_box, to_region, extent, to->size, "a copy's target");
    if (status == TWIN_OK) {
        status = box_resolve(&from_box, from_region, extent, from->size, "a copy's source");
    }
    if (status != TWIN_OK) {
        return status;
    }
    if (to == from && twin_region_overlaps(&to_box.region, &from_box.region, extent)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a copy's source and target overlap");
    }
    return copies_on_device(to, &to_box, from) && twin_buffer_allocate_on_device(to) == TWIN_OK
               ? device_copy(to, &to_box, from, &from_box, extent)
               : host_copy(to, &to_box, from, &from_box, extent);
}

twin_status twin_buffer_write(twin_buffer *buffer, uint64_t offset, uint64_t size,
                              const void *bytes)
{
    return size == 0 ? TWIN_REQUIRE(buffer)
                     : twin_buffer_write_region(buffer, &(twin_region){.origin = {offset}}, bytes,
                                                NULL, (uint64_t[]){size, 1, 1});
}

twin_status twin_buffer_read(twin_buffer *buffer, uint64_t offset, uint64_t size, void *bytes)
{
    return size == 0 ? TWIN_REQUIRE(buffer)
                     : twin_buffer_read_region(buffer, &(twin_region){.origin = {offset}}, bytes,
                                               NULL, (uint64_t[]){size, 1, 1});
}

twin_status twin_buffer_copy(twin_buffer *to, uint64_t to_offset, twin_buffer *from,
                             uint64_t from_offset, uint64_t size)
{
    return size == 0 ? TWIN_REQUIRE(to)
                     : twin_buffer_copy_region(to, &(twin_region){.origin = {to_offset}}, from,
                                               &(twin_region){.origin = {from_offset}},
                                               (uint64_t[]){size, 1, 1});
}

static void pattern_repeat(char *bytes, uint64_t size, const void *pattern, uint64_t pattern_size)
{
    memcpy(bytes, pattern, pattern_size);
    for (uint64_t done = pattern_size; done < size; done *= 2) {
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
    }
}

twin_status twin_buffer_fill(twin_buffer *buffer, uint64_t offset, uint64_t size,
                             const void *pattern, uint64_t pattern_size)
{
    if (!buffer || !pattern || !pattern_size || size % pattern_size) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "a fill needs a buffer, and a pattern whose size divides the range's");
    }
    if (size == 0) {
        return TWIN_OK;
    }
    box to;
    twin_status status = box_resolve(&to, &(twin_region){.origin = {offset}},
                                     (uint64_t[]){size, 1, 1}, buffer->size, "filling a buffer");
    if (status != TWIN_OK) {
        return status;
    }
    if (box_is_all(&to, buffer)) {
        status = twin_buffer_thaw(buffer, false);
        if (status == TWIN_OK) {
            pattern_repeat(buffer->storage->bytes, size, pattern, pattern_size);
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
        return status;
    }
    char *bytes = malloc(size);
    if (!bytes) {
        return twin_fail_memory();
    }
    pattern_repeat(bytes, size, pattern, pattern_size);
    status = twin_buffer_write(buffer, offset, size, bytes);
    free(bytes);
    return status;
}

twin_status twin_image_size(const twin_image_layout *layout, uint64_t *out)
{
    if (!layout || !out) {
        return twin_fail(TWIN_ERR_ARGUMENT, "twin_image_size needs a layout and room for the size");
    }
    twin_image_layout complete = *layout;
    return twin_image_layout_complete(&complete, out);
}
