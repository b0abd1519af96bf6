/* Comparing what the device holds with what the twin computed, without keeping the former. */
#include "api/runtime/runtime.h"

#include "diffcheck/check/compare.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_PIECE_BYTES = 64 << 10, /* where results differ, they mostly do so from the start */
    PIECE_BYTES = 1 << 20,
    BLOCK_BYTES = 4096
};

/* For a device that is known to round otherwise. Passing it acquits nothing; failing it leads to a
 * whole check. */
static const twin_tolerance rough = {.relative = 1e-2, .absolute = 1e-6};

twin_status twin_buffer_differs(twin_buffer *buffer, const twin_storage *expected, bool *differs)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    const uint64_t room = twin_min(buffer->size, PIECE_BYTES);
    char *piece = malloc(2 * room), *again = piece ? piece + room : NULL;
    twin_status status = piece ? TWIN_OK : twin_fail_memory();
    *differs = false;
    for (uint64_t at = 0, size = 0; piece && at < buffer->size && !*differs; at += size) {
        size = twin_min(buffer->size - at, at ? PIECE_BYTES : FIRST_PIECE_BYTES);
        status = device->ops->buffer_read(device, buffer->on_device, at, size, piece);
        *differs = status != TWIN_OK || memcmp(piece, expected->bytes + at, size) != 0;
        buffer->context->moved += size;

        /* The kernel is not to be blamed for a faulty transfer. */
        if (status == TWIN_OK && *differs) {
            status = device->ops->buffer_read(device, buffer->on_device, at, size, again);
        }
        if (status == TWIN_OK && *differs && memcmp(piece, again, size) != 0) {
            status = twin_fail(TWIN_ERR_DEVICE, "two reads of one buffer gave different bytes");
        }
    }
    free(piece);
    return status;
}

/* Narrows a range to whole units that hold all the bytes that differ. */
static void span_narrow(const char *a, const char *b, uint64_t unit, uint64_t *start, uint64_t *end)
{
    const uint64_t step = (BLOCK_BYTES + unit - 1) / unit * unit;
    uint64_t first = *end, last = *start;
    for (uint64_t at = *start; at < *end; at += step) {
        const uint64_t size = twin_min(*end - at, step);
        if (memcmp(a + at, b + at, size) != 0) {
            first = twin_min(first, at);
            last = at + size;
        }
    }
    *start = first;
    *end = twin_max(first, last);
}

static twin_status argument_spot_check(const twin_guarded_launch *guarded, size_t index,
                                       const char *input, char *output, bool *differs)
{
    const twin_arg *arg = &guarded->bound.call.args[index];
    const twin_layout *layout = guarded->kernel->signature->params[index].layout;
    twin_buffer *buffer = guarded->bound.buffers[arg->memory];
    twin_backend *device = guarded->context->backends[TWIN_SIDE_DEVICE];
    uint64_t start = arg->offset, end = arg->offset + arg->size;
    span_narrow(input, output, layout && layout->size ? layout->size : 1, &start, &end);
    if (start == end) {
        return TWIN_OK;
    }
    char *actual = malloc(end - start);
    twin_status status =
        actual ? device->ops->buffer_read(device, buffer->on_device, start, end - start, actual)
               : twin_fail_memory();
    if (actual && status == TWIN_OK) {
        /* What these groups left as it was may be another group's. */
        for (uint64_t at = start; at < end; at++) {
            output[at] = (char)(output[at] == input[at] ? actual[at - start] : output[at]);
        }
        twin_comparison comparison = {.name = "",
                                      .layout = layout,
                                      .reference = output + start,
                                      .actual = actual,
                                      .size = end - start,
                                      .reference_side = "twin",
                                      .actual_side = "device"};
        if (guarded->kernel->trust->record.sampling.bits_differ) {
            comparison.tolerance = rough;
        }
        twin_result texts = {0};
        *differs |=
            twin_compare(&comparison, &texts, &(twin_difference){0}) == TWIN_OUTPUTS_DIFFERENT;
        twin_result_release(&texts);
    }
    free(actual);
    return status;
}

twin_status twin_guarded_launch_spot_check(const twin_guarded_launch *guarded,
                                           twin_storage *const *inputs,
                                           twin_storage *const *outputs, bool *differs)
{
    const twin_bound_call *bound = &guarded->bound;
    twin_status status = TWIN_OK;
    *differs = false;
    for (size_t i = 0; i < bound->call.arg_count && status == TWIN_OK; i++) {
        const twin_arg *arg = &bound->call.args[i];
        if (twin_arg_has_memory(arg) && bound->written[arg->memory]) {
            status = argument_spot_check(guarded, i, inputs[arg->memory]->bytes,
                                         outputs[arg->memory]->bytes, differs);
        }
    }
    return status;
}
