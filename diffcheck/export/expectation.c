/* Joins what the bounds allow at each byte with the types that the arguments give it. */
#include "diffcheck/export/expectation.h"

#include "core/image.h"
#include "core/shape.h"

#include <string.h>

/* What is known of a byte, beside one more than the type of a scalar that starts there. */
enum {
    BYTE_IGNORED = 0, /* padding, or in no argument */
    BYTE_INSIDE = 0xff
};

typedef struct expectation_maker {
    twin_arena *arena;
    const twin_examination *exam;
    size_t memory;
    uint64_t size;
    uint8_t *bytes;
    twin_expectation out;
} expectation_maker;

static void mark_elements(expectation_maker *b, uint64_t start, uint64_t size,
                          const twin_layout *layout)
{
    twin_scalar_walk at = {twin_shape_significant(b->arena, layout), .size = size};
    while (twin_scalar_next(&at)) {
        memset(b->bytes + start + at.offset, BYTE_INSIDE, twin_scalars[at.type].size);
        b->bytes[start + at.offset] = (uint8_t)(at.type + 1);
    }
}

static const twin_layout *mark_image(expectation_maker *b, const twin_arg *arg)
{
    const twin_image_layout *image = &arg->image;
    const twin_layout *channel =
        twin_layout_make(b->arena, twin_image_channel_scalar(image->channel_type), 1);
    const uint64_t row =
        image->width * twin_image_texel_bytes(image->channel_order, image->channel_type);
    for (uint64_t slice = 0; slice < image->depth * image->layers; slice++) {
        for (uint64_t y = 0; y < image->height; y++) {
            mark_elements(b, arg->offset + (slice * image->slice_pitch) + (y * image->row_pitch),
                          row, channel);
        }
    }
    return channel;
}

/* The types that the kernel can write come last, and so prevail. */
static void mark_arguments(expectation_maker *b, const twin_arg_check *checks, bool are_inputs)
{
    const twin_call *call = &b->exam->launch->call;
    for (size_t i = call->arg_count; i-- > 0;) {
        const twin_arg *arg = &call->args[i];
        const twin_param *param = &b->exam->signature->params[i];
        if (!twin_arg_has_memory(arg) || arg->memory != b->memory ||
            param->is_const != are_inputs) {
            continue;
        }
        const twin_layout *layout =
            twin_layout_or_byte(checks && checks[i].layout ? checks[i].layout : param->layout);
        if (arg->kind == TWIN_PARAM_IMAGE) {
            layout = mark_image(b, arg);
        } else {
            mark_elements(b, arg->offset, arg->size, layout);
        }
        const bool is_numbers =
            layout->kind == TWIN_LAYOUT_SCALAR || layout->kind == TWIN_LAYOUT_VECTOR;
        b->out.name = param->name;
        b->out.first = arg->offset;
        b->out.element_size = layout->size ? layout->size : 1;
        b->out.type = is_numbers ? layout->scalar : TWIN_SCALAR_UCHAR;
    }
}

static void ignore_unset(expectation_maker *b)
{
    const uint8_t *unset = twin_inspection_unset(b->exam->inspection, b->memory);
    for (uint64_t at = 0; unset && at < b->size; at++) {
        b->bytes[at] = twin_byte_is_unset(unset, at) ? BYTE_IGNORED : b->bytes[at];
    }
}

static twin_allowance allowance_at(const expectation_maker *b, uint64_t at)
{
    return twin_inspection_allowance(b->exam->inspection, b->memory, at);
}

static bool is_compared(const expectation_maker *b, uint64_t at, unsigned size)
{
    return size <= b->size - at && !memchr(b->bytes + at, BYTE_IGNORED, size);
}

static twin_scalar declared_type(const expectation_maker *b, uint64_t at)
{
    const uint8_t byte = b->bytes[at];
    return byte == BYTE_IGNORED || byte == BYTE_INSIDE ? TWIN_SCALAR_UCHAR
                                                       : (twin_scalar)(byte - 1);
}

/* The store's own type, with the argument's sign if that fits. */
static twin_scalar stored_type(const expectation_maker *b, uint64_t at,
                               const twin_allowance *allowed)
{
    twin_scalar type = declared_type(b, at);
    for (twin_scalar next = TWIN_SCALAR_CHAR; twin_scalars[type].size != allowed->size ||
                                              twin_scalars[type].is_float != allowed->is_float;
         next++) {
        type = next;
    }
    return type;
}

static bool is_all_exact(const expectation_maker *b, uint64_t at, unsigned size)
{
    bool is_so = is_compared(b, at, size);
    for (unsigned i = 0; is_so && i < size; i++) {
        is_so = allowance_at(b, at + i).kind == TWIN_ALLOW_EXACT;
    }
    return is_so;
}

static void set_range(expectation_maker *b, uint64_t at, const twin_allowance *allowed)
{
    if (!b->out.low) {
        b->out.low = twin_arena_copy(b->arena, b->out.expected, b->size);
        b->out.high = twin_arena_copy(b->arena, b->out.expected, b->size);
    }
    memcpy((char *)b->out.low + at, &allowed->low, allowed->size);
    memcpy((char *)b->out.high + at, &allowed->high, allowed->size);
}

static twin_expected_run scalar_at(expectation_maker *b, uint64_t at)
{
    const twin_allowance allowed = allowance_at(b, at);
    const twin_scalar declared = declared_type(b, at);
    if (allowed.kind == TWIN_ALLOW_EXACT && !allowed.is_float) {
        const bool is_whole = is_all_exact(b, at, twin_scalars[declared].size);
        return (twin_expected_run){is_whole ? declared : TWIN_SCALAR_UCHAR,
                                   is_compared(b, at, 1) ? TWIN_ALLOW_EXACT : TWIN_EXPECT_IGNORED,
                                   1};
    }
    if (allowed.offset != at || !is_compared(b, at, allowed.size)) {
        const unsigned rule = is_compared(b, at, 1) ? TWIN_ALLOW_ANY : TWIN_EXPECT_IGNORED;
        return (twin_expected_run){TWIN_SCALAR_UCHAR,
                                   allowed.kind >= TWIN_ALLOW_PLACE ? TWIN_ALLOW_PLACE : rule, 1};
    }
    if (allowed.kind == TWIN_ALLOW_RANGE || allowed.kind == TWIN_ALLOW_MEMBER) {
        set_range(b, at, &allowed);
    }
    return (twin_expected_run){stored_type(b, at, &allowed), allowed.kind, 1};
}

static void list_runs(expectation_maker *b)
{
    twin_expectation *out = &b->out;
    for (uint64_t at = 0; at < b->size;) {
        const twin_expected_run next = scalar_at(b, at);
        twin_expected_run *last = out->run_count ? &out->runs[out->run_count - 1] : NULL;
        if (last && last->type == next.type && last->rule == next.rule) {
            last->count++;
        } else {
            TWIN_PUSH(b->arena, out->runs, out->run_count, next);
        }
        at += twin_scalars[next.type].size;
    }
}

/* An array of structs repeats its runs, of which one period is enough. */
static void keep_one_period(twin_expectation *out)
{
    enum {
        LONGEST_PERIOD = 256
    };
    for (size_t period = 1; period <= LONGEST_PERIOD && period < out->run_count; period++) {
        if (memcmp(out->runs, out->runs + period, (out->run_count - period) * sizeof *out->runs) ==
            0) {
            out->run_count = period;
        }
    }
}

/* Asks the checker's own judge about a memory with every value at one end of its range. */
static bool is_undecided(const expectation_maker *b, const void *ends)
{
    twin_judgement judgement;
    void *nearest = twin_arena_alloc(b->arena, 1, b->size);
    return twin_inspection_judge(b->exam->inspection, b->memory, ends, nearest, NULL, &judgement) !=
               TWIN_OK ||
           judgement.differing_vague || judgement.differing_unchecked;
}

twin_expectation twin_expectation_of(twin_arena *arena, const twin_examination *exam,
                                     const twin_arg_check *args, size_t memory)
{
    const uint64_t size = exam->launch->memories[memory].size;
    expectation_maker b = {arena,
                           exam,
                           memory,
                           size,
                           twin_arena_alloc(arena, 1, size + 1),
                           .out = {.element_size = 1, .type = TWIN_SCALAR_UCHAR}};
    mark_arguments(&b, args, true);
    mark_arguments(&b, args, false);
    if (!exam->has_bound) {
        return b.out;
    }
    b.out.expected = twin_inspection_memory(exam->inspection, memory);
    b.out.strays = twin_inspection_unplaced_stores(exam->inspection, memory);
    ignore_unset(&b);
    list_runs(&b);
    keep_one_period(&b.out);
    b.out.is_loose = b.out.low && (is_undecided(&b, b.out.low) || is_undecided(&b, b.out.high));
    return b.out;
}
