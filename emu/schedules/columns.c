/* Cuts the buffers into columns, and gives each value its key. */
#include "core/shape.h"
#include "emu/schedules/survey.h"

#include <math.h>

enum {
    LONG_COLUMN = 1 << 16, /* loses the tail that no run has changed */
};

static bool is_unset(const twin_survey *s, const twin_column *c, size_t row, uint64_t index)
{
    unsigned size = twin_scalars[c->first.type].size;
    return s->launch.memories[c->memory].unset &&
           twin_bytes_read(twin_column_bytes(s, c, row, index), size) ==
               twin_bytes_repeat(TWIN_UNSET_BYTE) >> (64 - 8 * size);
}

/* Whether a row has anything else at an index than some other bytes have. */
static bool differs(const twin_survey *s, const twin_column *c, size_t row, uint64_t index,
                    const uint8_t *other)
{
    unsigned size = twin_scalars[c->first.type].size;
    return twin_bytes_read(twin_column_bytes(s, c, row, index), size) !=
           twin_bytes_read(other + c->start + index * c->stride, size);
}

/* 1 more than the last index at which one of some rows differs from those bytes. */
static uint64_t extent(const twin_survey *s, const twin_column *c, size_t first, size_t end,
                       const uint8_t *other)
{
    uint64_t found = 0;
    for (size_t row = first; row < end; row++) {
        uint64_t index = twin_column_bytes(s, c, row, 0) == other + c->start ? 0 : c->count;
        while (index > found && !differs(s, c, row, index - 1, other)) {
            index--;
        }
        found = index > found ? index : found;
    }
    return found;
}

/* A device may have anything where some schedule leaves the bytes unset. */
static void ignore_unset(const twin_survey *s, twin_column *c)
{
    for (uint64_t i = 0; i < c->count; i++) {
        bool is_ignored = false;
        for (size_t row = 0; row < s->output_count; row++) {
            is_ignored |= is_unset(s, c, row, i);
        }
        for (size_t row = 0; is_ignored && row <= s->output_count; row++) {
            c->keys[row * c->count + i] = 0;
        }
    }
}

static double sum_of(const twin_column *c, size_t row)
{
    double sum = 0;
    for (uint64_t i = 0; i < c->count; i++) {
        sum += (double)c->keys[row * c->count + i];
    }
    return sum;
}

/* Whether the mean sum under preemption is over that of every serial schedule. */
static bool grows_with_contention(const twin_survey *s, const twin_column *c)
{
    double most_serial = 0, preempted = 0, count = 0;
    for (size_t row = 0; row < s->output_count; row++) {
        if (s->outputs[row].is_preempted) {
            preempted += sum_of(c, row);
            count++;
        } else {
            most_serial = fmax(most_serial, sum_of(c, row));
        }
    }
    return preempted > most_serial * count;
}

static void add_column(twin_survey *s, twin_column c)
{
    size_t rows = s->output_count + 1;
    const uint8_t *own = s->outputs[0].memories[c.memory];
    const uint8_t *initial = s->launch.memories[c.memory].bytes;
    c.varies = extent(s, &c, 1, rows - 1, own) != 0;
    if (!c.varies && !extent(s, &c, rows - 1, rows, own) && !extent(s, &c, 0, 1, initial)) {
        return;
    }
    if (c.count > LONG_COLUMN) {
        c.count = extent(s, &c, 0, rows, initial);
    }
    c.is_real |= twin_scalars[c.first.type].is_float;
    c.is_covered = TWIN_NEW_ARRAY(&s->scratch, bool, c.count);
    if (c.varies || extent(s, &c, rows - 1, rows, own)) {
        c.keys = c.keys_by_index = TWIN_NEW_ARRAY(&s->scratch, uint64_t, rows * c.count);
        for (size_t row = 0; row < rows; row++) {
            for (uint64_t i = 0; i < c.count; i++) {
                c.keys[row * c.count + i] = twin_bytes_read(twin_column_bytes(s, &c, row, i),
                                                            twin_scalars[c.first.type].size);
            }
        }
        if (s->launch.memories[c.memory].unset) {
            ignore_unset(s, &c);
        }
        c.counts_retries = s->has_retries && c.varies && !c.is_real && grows_with_contention(s, &c);
        if (c.is_real) {
            twin_reals_make_keys(s, &c);
        }
    }
    TWIN_PUSH(&s->scratch, s->columns, s->column_count, c);
}

/* Kernels keep floats in buffers of integers, and words in buffers of bytes. */
static const twin_layout *stored_layout(twin_survey *s, const twin_layout *declared,
                                        const twin_store_facts *use)
{
    static const twin_scalar types[][2] = {[2] = {TWIN_SCALAR_HALF, TWIN_SCALAR_USHORT},
                                           [4] = {TWIN_SCALAR_FLOAT, TWIN_SCALAR_UINT},
                                           [8] = {TWIN_SCALAR_DOUBLE, TWIN_SCALAR_ULONG}};
    const twin_layout *layout = twin_layout_or_byte(declared);
    unsigned least = use->store_sizes & -use->store_sizes;
    bool has_floats = !use->has_integers && least == use->store_sizes;
    bool is_other = least > layout->size || (least == layout->size && has_floats);
    return layout->kind == TWIN_LAYOUT_SCALAR && least > 1 && is_other
               ? twin_layout_make(&s->scratch, types[least][!has_floats], 1)
               : layout;
}

static void add_columns_of(twin_survey *s, size_t index)
{
    const twin_arg *arg = &s->launch.call.args[index];
    const twin_param *param = &s->in.vm.signature->params[index];
    const twin_layout *layout = stored_layout(
        s, arg->kind == TWIN_PARAM_IMAGE ? NULL : param->layout, &s->stores[arg->memory]);
    twin_shape shape = twin_shape_significant(&s->scratch, layout);
    twin_tolerance tolerance = s->request->tolerances[index];
    for (const twin_scalar_span *span = shape.spans; span < shape.spans + shape.span_count;
         span++) {
        unsigned size = twin_scalars[span->type].size;
        uint64_t elements = arg->size / layout->size;
        /* An array that is longer than the buffer of structs which have it is a column itself. */
        bool is_array = span->count > elements && twin_layout_is_record(layout);
        for (uint64_t i = 0; i < (is_array ? elements : span->count); i++) {
            uint64_t offset = span->offset + i * (is_array ? layout->size : size);
            add_column(s, (twin_column){{index, offset, span->type},
                                        arg->memory,
                                        arg->offset + offset,
                                        is_array ? size : layout->size,
                                        is_array ? span->count : elements,
                                        .tolerance = tolerance});
        }
    }
}

void twin_columns_make(twin_survey *s)
{
    twin_arena_release(&s->scratch);
    s->scratch.escape = s->arena.escape;
    s->columns = NULL;
    s->column_count = 0;
    s->has_novelties = false;
    for (size_t i = 0; i < s->launch.call.arg_count; i++) {
        const twin_vm_region *region = &s->in.vm.regions[TWIN_REGION_FIRST_ARGUMENT + i];
        if (region->memory && region->memory->id < s->launch.memory_count && !region->read_only) {
            add_columns_of(s, i);
        }
    }
}
