/* Makes buffers, images and local arguments smaller, and their contents simpler. */
#include "core/datum.h"
#include "core/image.h"
#include "core/region.h"
#include "core/shape.h"
#include "diffcheck/reduce/pass.h"

#include <math.h>
#include <string.h>

enum {
    FINEST_SHARE = 32,         /* a size is not trimmed by less than this part of it */
    MOST_SIMPLIFIED = 1 << 20, /* bytes of an argument whose values are looked at one by one */
    SEGMENTS = 4
};

static uint64_t element_size(const twin_candidate *candidate, size_t arg)
{
    const uint64_t size = twin_layout_or_byte(candidate->signature->params[arg].layout)->size;
    return size ? size : 1;
}

static bool is_buffer(const twin_arg *arg)
{
    return arg->kind == TWIN_PARAM_BUFFER && arg->memory != TWIN_NO_MEMORY;
}

/* A memory ends with the last argument that has it, and starts with the only one. */
static void fit_memory(twin_candidate *child, size_t index)
{
    twin_memory *memory = &child->memories[index];
    const size_t user = twin_candidate_sole_user(child, index);
    if (user != SIZE_MAX && !memory->unset) {
        memory->bytes = (char *)memory->bytes + child->args[user].offset;
        child->args[user].offset = 0;
    }
    memory->size = 0;
    for (size_t i = 0; i < child->launch.call.arg_count; i++) {
        const twin_arg *arg = &child->args[i];
        if (twin_arg_has_memory(arg) && arg->memory == index &&
            arg->offset + arg->size > memory->size) {
            memory->size = arg->offset + arg->size;
        }
    }
}

/* Arguments that are the same bytes stay so, which is how OpenCL lets them alias. */
static void resize(twin_candidate *child, const twin_cut *cut)
{
    const twin_arg old = child->args[cut->index];
    child->args[cut->index].size = cut->a;
    for (size_t i = 0; is_buffer(&old) && i < child->launch.call.arg_count; i++) {
        twin_arg *arg = &child->args[i];
        if (is_buffer(arg) && arg->memory == old.memory && arg->offset == old.offset &&
            arg->size == old.size) {
            arg->size = cut->a;
        }
    }
    if (is_buffer(&old)) {
        fit_memory(child, old.memory);
    }
}

/* Upwards, since a size that is too small is found without the device. */
static void list_sizes_of(twin_rewriter *rw, size_t arg)
{
    const uint64_t element = element_size(rw->candidate, arg);
    const uint64_t count = rw->candidate->args[arg].size / element;
    twin_cut cut = {.apply = resize, .index = arg};
    for (uint64_t kept = 1; kept < count; kept *= 2) {
        cut.a = kept * element;
        twin_rewriter_add(rw, cut);
    }
    for (uint64_t lost = count / 2; lost > count / FINEST_SHARE; lost /= 2) {
        cut.a = (count - lost) * element;
        twin_rewriter_add(rw, cut);
    }
    cut.a = rw->candidate->args[arg].size;
    twin_rewriter_add(rw, cut);
}

static void crop(twin_candidate *child, const twin_cut *cut)
{
    twin_arg *arg = &child->args[cut->index];
    twin_memory *memory = &child->memories[arg->memory];
    const twin_region from = {.row_pitch = arg->image.row_pitch,
                              .slice_pitch = arg->image.slice_pitch};
    twin_image_layout *image = &arg->image;
    *(uint64_t *[]){&image->width, &image->height, &image->depth, &image->layers}[cut->b] = cut->a;
    const uint64_t row =
        image->width * twin_image_texel_bytes(image->channel_order, image->channel_type);
    const uint64_t extent[3] = {row, image->height, image->depth * image->layers};
    const twin_region to = {.row_pitch = row, .slice_pitch = row * image->height};
    image->row_pitch = to.row_pitch;
    image->slice_pitch = to.slice_pitch;
    arg->size = twin_region_end(&to, extent);
    void *bytes = twin_arena_alloc(&child->arena, 1, arg->size);
    twin_region_copy(bytes, &to, (const char *)memory->bytes + arg->offset, &from, extent);
    *memory = (twin_memory){.name = memory->name, .bytes = bytes, .size = arg->size};
    arg->offset = 0;
}

static void list_crops_of(twin_rewriter *rw, size_t arg)
{
    const twin_image_layout *image = &rw->candidate->args[arg].image;
    const uint64_t sizes[] = {image->width, image->height, image->depth, image->layers};
    for (size_t i = 0; i < TWIN_COUNT(sizes); i++) {
        /* OpenCL 1.2 gives a 3-D image two slices at least. */
        for (uint64_t kept = i == 2 ? 2 : 1; kept < sizes[i]; kept *= 2) {
            twin_rewriter_add(rw, (twin_cut){.apply = crop, .index = arg, .a = kept, .b = i});
        }
    }
}

void twin_list_sizes(twin_rewriter *rw)
{
    for (size_t i = 0; i < rw->candidate->launch.call.arg_count; i++) {
        const twin_arg *arg = &rw->candidate->args[i];
        if (is_buffer(arg) || arg->kind == TWIN_PARAM_LOCAL) {
            list_sizes_of(rw, i);
        } else if (arg->kind == TWIN_PARAM_IMAGE &&
                   twin_candidate_sole_user(rw->candidate, arg->memory) == i) {
            list_crops_of(rw, i);
        }
    }
}

/* Patterns of contents, the simplest first. */
typedef enum pattern {
    PATTERN_ZEROS,
    PATTERN_ONES,
    PATTERN_INDICES,
    PATTERN_DIGITS, /* each value becomes a whole number below 10 */
    PATTERN_COUNT
} pattern;

static twin_datum value_in(pattern kind, uint64_t index, twin_datum old)
{
    enum {
        DIGITS = 10
    };
    if (kind != PATTERN_DIGITS) {
        return twin_datum_of_integer(kind == PATTERN_INDICES ? index : kind);
    }
    if (old.is_integer) {
        return twin_datum_of_integer(old.integer % DIGITS);
    }
    const double whole = isfinite(old.real) ? copysign(ceil(fabs(old.real)), old.real) : 1;
    return twin_datum_of_integer((int)fmod(whole, DIGITS));
}

static void fill(twin_rewriter *rw, char *bytes, size_t arg, pattern kind)
{
    const twin_arg *given = &rw->candidate->args[arg];
    const twin_layout *layout =
        given->kind == TWIN_PARAM_IMAGE
            ? twin_layout_make(rw->arena, twin_image_channel_scalar(given->image.channel_type), 1)
            : twin_layout_or_byte(rw->candidate->signature->params[arg].layout);
    twin_scalar_walk at = {twin_shape_components(rw->arena, layout), .size = given->size};
    for (uint64_t i = 0; twin_scalar_next(&at); i++) {
        const twin_datum value = value_in(kind, i, twin_datum_load(at.type, bytes + at.offset));
        twin_datum_store(&value, at.type, bytes + at.offset);
    }
}

static void set_contents(twin_candidate *child, const twin_cut *cut)
{
    twin_arg *arg = &child->args[cut->index];
    if (arg->kind == TWIN_PARAM_VALUE) {
        arg->value = twin_arena_copy(&child->arena, cut->data, arg->size);
        return;
    }
    twin_memory *memory = &child->memories[arg->memory];
    memory->bytes = twin_arena_copy(&child->arena, memory->bytes, memory->size);
    memcpy((char *)memory->bytes + arg->offset, cut->data, arg->size);
}

/* False if the argument has these contents already. */
static bool offer_contents(twin_rewriter *rw, size_t arg, const char *old, const char *bytes,
                           uint64_t number)
{
    const bool differs = memcmp(old, bytes, rw->candidate->args[arg].size) != 0;
    if (differs) {
        twin_rewriter_add(
            rw, (twin_cut){.apply = set_contents, .index = arg, .a = number, .data = bytes});
    }
    return differs;
}

static void list_contents_of(twin_rewriter *rw, size_t arg, const char *old)
{
    const uint64_t size = rw->candidate->args[arg].size;
    if (!offer_contents(rw, arg, old, twin_arena_alloc(rw->arena, 1, size), PATTERN_ZEROS) ||
        size > MOST_SIMPLIFIED) {
        return;
    }
    for (pattern kind = PATTERN_ONES; kind < PATTERN_COUNT; kind++) {
        char *bytes = twin_arena_copy(rw->arena, old, size);
        fill(rw, bytes, arg, kind);
        if (!offer_contents(rw, arg, old, bytes, kind) && kind != PATTERN_DIGITS) {
            return;
        }
    }
    const uint64_t element = element_size(rw->candidate, arg), count = size / element;
    for (uint64_t i = SEGMENTS; count >= SEGMENTS && i-- > 0;) {
        const uint64_t first = count * i / SEGMENTS, end = count * (i + 1) / SEGMENTS;
        char *bytes = twin_arena_copy(rw->arena, old, size);
        memset(bytes + (first * element), 0, (end - first) * element);
        offer_contents(rw, arg, old, bytes, PATTERN_COUNT + i);
    }
}

void twin_list_contents(twin_rewriter *rw)
{
    const twin_candidate *candidate = rw->candidate;
    for (size_t i = 0; i < candidate->launch.call.arg_count; i++) {
        const twin_arg *arg = &candidate->args[i];
        if (arg->kind == TWIN_PARAM_VALUE) {
            list_contents_of(rw, i, arg->value);
        } else if (twin_arg_has_memory(arg)) {
            list_contents_of(rw, i,
                             (const char *)candidate->memories[arg->memory].bytes + arg->offset);
        }
    }
}
