/* From a kernel's arguments to a call, and to the parts of memory that it can reach. The layer does
 * not know the kernel's signature, so it goes by the values, and the checker has the last word. */
#include "api/layer/hooks/capture.h"
#include "core/os/memory.h"
#include "core/range.h"

#include <string.h>

static bool overlaps(const twin_part *a, const twin_part *b)
{
    return a->root == b->root && a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static bool covers(const twin_part *whole, const twin_part *part)
{
    return whole->root == part->root && whole->offset <= part->offset &&
           part->offset + part->size <= whole->offset + whole->size;
}

static twin_part join(const twin_part *a, const twin_part *b)
{
    if (covers(a, b) || covers(b, a)) {
        return covers(a, b) ? *a : *b;
    }
    const twin_part *first = a->offset < b->offset ? a : b, *second = first == a ? b : a;
    return (twin_part){a->root, first->offset, second->offset + second->size - first->offset,
                       (cl_mem)a->root->record.handle, first->offset};
}

/* An image over a buffer is copied as bytes of that buffer. */
static twin_part part_of(twin_memory_record *memory)
{
    const twin_memory_record *holder = memory;
    if (memory->image.kind && memory->record.parent) {
        holder = (const twin_memory_record *)memory->record.parent;
    }
    return (twin_part){memory->root, memory->offset, memory->size, (cl_mem)holder->record.handle,
                       0};
}

/* Arguments that overlap share a part, so that the twin sees them alias. */
static void add_part(twin_capture *capture, twin_part part)
{
    pthread_mutex_lock(&twin_layer.lock);
    part.root->record.references++;
    for (size_t i = capture->part_count; i-- > 0;) {
        if (overlaps(&capture->parts[i], &part)) {
            part = join(&capture->parts[i], &part);
            part.root->record.references--;
            capture->parts[i] = capture->parts[--capture->part_count];
        }
    }
    pthread_mutex_unlock(&twin_layer.lock);
    capture->parts[capture->part_count++] = part;
}

/* For a buffer or image, `place` gets its bytes. */
static twin_arg guess(twin_capture *capture, const twin_layer_arg *given, twin_part *place)
{
    twin_arg arg = {given->bytes ? TWIN_PARAM_VALUE : TWIN_PARAM_LOCAL, given->bytes, given->size,
                    .memory = TWIN_NO_MEMORY};
    const void *handle = NULL;
    if (!given->bytes || given->size != sizeof handle) {
        return arg;
    }
    memcpy((void *)&handle, given->bytes, sizeof handle);
    twin_memory_record *memory = twin_record_hold(handle, TWIN_RECORD_MEMORY);
    twin_sampler_record *sampler = twin_record_hold(handle, TWIN_RECORD_SAMPLER);
    if (memory) {
        *place = part_of(memory);
        add_part(capture, *place);
        arg = (twin_arg){memory->image.kind ? TWIN_PARAM_IMAGE : TWIN_PARAM_BUFFER,
                         .size = memory->size, .image = memory->image};
        arg.host_access = memory->image.kind ? TWIN_ACCESS_NONE : memory->access;
    } else if (sampler) {
        arg = (twin_arg){TWIN_PARAM_SAMPLER, .memory = TWIN_NO_MEMORY, .sampler = sampler->bits};
    }
    twin_record_drop(memory);
    twin_record_drop(sampler);
    return arg;
}

static void place_in_part(const twin_capture *capture, const twin_part *place, twin_arg *arg)
{
    for (size_t i = 0; i < capture->part_count; i++) {
        if (covers(&capture->parts[i], place)) {
            arg->memory = i;
            arg->offset = place->offset - capture->parts[i].offset;
            arg->misalignment = arg->kind == TWIN_PARAM_BUFFER
                                    ? (uint32_t)(place->root->host % TWIN_BUFFER_ALIGNMENT)
                                    : 0;
        }
    }
}

/* Two buffers over the same memory of the host's alias on some devices, and not on others. */
static bool share_host_memory(const twin_capture *capture)
{
    for (const twin_part *a = capture->parts; a < capture->parts + capture->part_count; a++) {
        for (const twin_part *b = capture->parts; a->root->host && b < a; b++) {
            uintptr_t first = a->root->host + a->offset, second = b->root->host + b->offset;
            if (b->root->host && first < second + b->size && second < first + a->size) {
                return true;
            }
        }
    }
    return false;
}

static const char *describe_range(twin_range *range, const twin_enqueue *enqueue)
{
    if (enqueue->dims < 1 || enqueue->dims > 3 || !enqueue->global) {
        return "it has no range of 1 to 3 dimensions";
    }
    range->dims = enqueue->dims;
    for (cl_uint i = 0; i < enqueue->dims; i++) {
        range->global[i] = enqueue->global[i];
        range->local[i] = enqueue->local ? enqueue->local[i] : 0;
        range->offset[i] = enqueue->offset ? enqueue->offset[i] : 0;
    }
    twin_range_normalize(range);
    return range->global[0] && range->global[1] && range->global[2] ? NULL : "it has no work-items";
}

const char *twin_capture_describe(twin_capture *capture, const twin_kernel_record *kernel,
                                  const twin_enqueue *enqueue)
{
    static const char shared[] = "it uses shared virtual memory";
    size_t count = kernel->arg_count;
    capture->call.kernel = kernel->name;
    twin_arg *args = TWIN_NEW_ARRAY(&capture->arena, twin_arg, count + 1);
    twin_part *places = TWIN_NEW_ARRAY(&capture->arena, twin_part, count + 1);
    capture->parts = TWIN_NEW_ARRAY(&capture->arena, twin_part, count + 1);
    capture->snapshots = TWIN_NEW_ARRAY(&capture->arena, twin_snapshot, count + 1);
    if (!args || !places || !capture->parts || !capture->snapshots) {
        return "the layer ran out of memory";
    }
    const char *obstacle = describe_range(&capture->call.range, enqueue);
    for (size_t i = 0; i < count; i++) {
        args[i] = guess(capture, &kernel->args[i], &places[i]);
        if (kernel->args[i].state != TWIN_ARGUMENT_GIVEN) {
            obstacle = kernel->args[i].state == TWIN_ARGUMENT_SHARED
                           ? shared
                           : "an argument was not set, or was set through an extension";
        }
    }
    for (size_t i = 0; i < count; i++) {
        place_in_part(capture, &places[i], &args[i]);
    }
    for (size_t i = 0; i < capture->part_count; i++) {
        const twin_part *part = &capture->parts[i];
        capture->snapshots[i] =
            (twin_snapshot){part->root->number, part->offset, .size = part->size};
    }
    capture->done.is_contended = share_host_memory(capture);
    capture->call.args = args;
    capture->call.arg_count = count;
    return kernel->reaches_shared ? shared : obstacle;
}
