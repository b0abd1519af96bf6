/* Buffers: a copy on each side, and transfers that go to whichever is current. */
#include "api/runtime/runtime.h"

#include "core/image.h"
#include "core/region.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
    /* Unlike aligned_alloc and memset, calloc leaves the pages untouched until they are used. */
    twin_buffer *buffer = malloc(sizeof *buffer);
    char *allocation = buffer && size < PTRDIFF_MAX - TWIN_BUFFER_ALIGNMENT
                           ? calloc(size + TWIN_BUFFER_ALIGNMENT, 1)
                           : NULL;
    if (!allocation) {
        free(buffer);
        return twin_fail(TWIN_ERR_MEMORY, "out of memory for a buffer of %" PRIu64 " bytes", size);
    }
    *buffer = (twin_buffer){.references = 1,
                            .context = context,
                            .size = size,
                            .allocation = allocation,
                            .bytes = allocation + -(uintptr_t)allocation % TWIN_BUFFER_ALIGNMENT,
                            .current[TWIN_SIDE_HOST] = true};
    if (bytes) {
        memcpy(buffer->bytes, bytes, size);
    }
    context->references++;
    *out = buffer;
    return TWIN_OK;
}

void twin_buffer_destroy(twin_buffer *buffer)
{
    if (!buffer || --buffer->references) {
        return;
    }
    for (size_t side = 0; side < TWIN_SIDE_COUNT; side++) {
        twin_backend *backend = buffer->context->backends[side];
        if (buffer->handles[side]) {
            backend->ops->buffer_destroy(backend, buffer->handles[side]);
        }
    }
    twin_context_destroy(buffer->context);
    free(buffer->allocation);
    free(buffer);
}

uint64_t twin_buffer_size(const twin_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

static twin_status device_write(twin_buffer *buffer, uint64_t offset, uint64_t size,
                                const void *bytes)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    return device->ops->buffer_write(device, buffer->handles[TWIN_SIDE_DEVICE], offset, size,
                                     bytes);
}

static twin_status device_read(twin_buffer *buffer, uint64_t offset, uint64_t size, void *bytes)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    return device->ops->buffer_read(device, buffer->handles[TWIN_SIDE_DEVICE], offset, size, bytes);
}

static twin_status handle_ensure(twin_buffer *buffer, twin_side side)
{
    twin_backend *backend = buffer->context->backends[side];
    if (buffer->handles[side]) {
        return TWIN_OK;
    }
    return side == TWIN_SIDE_HOST
               ? twin_emu_buffer_wrap(&buffer->handles[side], buffer->bytes, buffer->size)
               : backend->ops->buffer_create(backend, &buffer->handles[side], buffer->size);
}

twin_status twin_buffer_bring(twin_buffer *buffer, twin_side side, uint64_t *moved)
{
    twin_status status = handle_ensure(buffer, side);
    if (status != TWIN_OK || buffer->current[side]) {
        return status;
    }
    status = side == TWIN_SIDE_HOST ? device_read(buffer, 0, buffer->size, buffer->bytes)
                                    : device_write(buffer, 0, buffer->size, buffer->bytes);
    buffer->current[side] = status == TWIN_OK;
    *moved += status == TWIN_OK ? buffer->size : 0;
    return status;
}

void twin_buffer_changed(twin_buffer *buffer, twin_side side)
{
    memset(buffer->current, 0, sizeof buffer->current);
    buffer->current[side] = true;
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

/* Where only the device is current, the host's stale copy serves as room to stage a span in. */
static twin_status span_fetch(twin_buffer *buffer, const box *place)
{
    return buffer->current[TWIN_SIDE_HOST]
               ? TWIN_OK
               : device_read(buffer, place->start, place->span, buffer->bytes + place->start);
}

/* Every current copy is kept current. */
static twin_status box_write(twin_buffer *buffer, const box *to, const char *bytes, const box *from,
                             const uint64_t extent[3])
{
    bool on_host = buffer->current[TWIN_SIDE_HOST];
    if (!on_host && to->is_solid && from->is_solid) {
        return device_write(buffer, to->start, to->span, bytes + from->start);
    }
    twin_status status = to->is_solid ? TWIN_OK : span_fetch(buffer, to);
    if (status != TWIN_OK) {
        return status;
    }
    twin_region_copy(buffer->bytes, &to->region, bytes, &from->region, extent);
    if (buffer->current[TWIN_SIDE_DEVICE]) {
        status = device_write(buffer, to->start, to->span, buffer->bytes + to->start);
    }
    if (status != TWIN_OK && on_host) {
        twin_buffer_changed(buffer, TWIN_SIDE_HOST);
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
    if (status != TWIN_OK) {
        return status;
    }
    if (!buffer->current[TWIN_SIDE_HOST] && to.is_solid && from.is_solid) {
        return device_read(buffer, from.start, from.span, (char *)bytes + to.start);
    }
    status = span_fetch(buffer, &from);
    if (status == TWIN_OK) {
        twin_region_copy(bytes, &to.region, buffer->bytes, &from.region, extent);
    }
    return status;
}

/* Worth it where the source is only on the device, unless a large target would have to go there
 * for the sake of a part. */
static bool copies_on_device(const twin_buffer *to, const box *to_box, const twin_buffer *from)
{
    return to != from && !from->current[TWIN_SIDE_HOST] &&
           from->context->backends[TWIN_SIDE_DEVICE]->ops->buffer_copy &&
           (to->current[TWIN_SIDE_DEVICE] || (to_box->is_solid && to_box->span == to->size));
}

static twin_status device_copy(twin_buffer *to, const box *to_box, twin_buffer *from,
                               const box *from_box, const uint64_t extent[3])
{
    twin_backend *device = to->context->backends[TWIN_SIDE_DEVICE];
    twin_status status = handle_ensure(to, TWIN_SIDE_DEVICE);
    if (status == TWIN_OK) {
        status =
            device->ops->buffer_copy(device, to->handles[TWIN_SIDE_DEVICE], &to_box->region,
                                     from->handles[TWIN_SIDE_DEVICE], &from_box->region, extent);
    }
    bool host_stands = status != TWIN_OK && to->current[TWIN_SIDE_HOST];
    twin_buffer_changed(to, host_stands ? TWIN_SIDE_HOST : TWIN_SIDE_DEVICE);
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
    if (copies_on_device(to, &to_box, from)) {
        return device_copy(to, &to_box, from, &from_box, extent);
    }
    status = span_fetch(from, &from_box);
    return status == TWIN_OK ? box_write(to, &to_box, from->bytes, &from_box, extent) : status;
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

twin_status twin_image_size(const twin_image_layout *layout, uint64_t *out)
{
    if (!layout || !out) {
        return twin_fail(TWIN_ERR_ARGUMENT, "twin_image_size needs a layout and room for the size");
    }
    twin_image_layout complete = *layout;
    return twin_image_layout_complete(&complete, out);
}
