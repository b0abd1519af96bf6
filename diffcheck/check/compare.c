/* Typed comparison. Equal stretches are skipped with memcmp; only the rest is looked at by type. */
#include "diffcheck/check/compare.h"

#include "core/datum.h"
#include "core/image.h"
#include "core/shape.h"
#include "diffcheck/check/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    STRETCH_BYTES = 4096
};

/* Where one scalar is. */
typedef struct spot {
    uint64_t element;
    uint64_t start, within; /* the element's offset, and the scalar's in it */
    twin_scalar type;
} spot;

typedef struct comparer {
    const twin_comparison *what;
    const unsigned char *reference, *actual, *initial;
    const twin_layout *layout;
    twin_shape shape;
    twin_result *result;
    twin_difference *out;

    bool tolerated;
    twin_pattern pattern;
    spot first, worst;
    bool one_component; /* every difference is at the same place in its element */
    bool has_worst;
    uint64_t worst_ulps;
} comparer;

const char *twin_side_phrase(twin_result *result, const char *side)
{
    if (strcmp(side, "expected") == 0) {
        return "expected";
    }
    bool is_emitter = strcmp(side, "lanes") == 0 || strcmp(side, "plain") == 0;
    return twin_result_format(result, is_emitter ? "in %s" : "on the %s", side);
}

static void add_component(const comparer *self, const spot *at, twin_text *out)
{
    if (!self->what->image) {
        twin_layout_path(self->layout, at->within, at->type, out);
    } else if (self->layout->count > 1) {
        const char *channels =
            strpbrk(twin_image_order_name(self->what->image->channel_order), "RGBA");
        twin_text_format(out, ".%c", tolower(channels[at->within / twin_scalars[at->type].size]));
    }
}

static void add_coordinates(const twin_image_layout *image, uint64_t texel, twin_text *out)
{
    uint64_t row = texel / image->width;
    twin_text_format(out, "(%" PRIu64, texel % image->width);
    if (image->kind >= TWIN_IMAGE_2D) {
        twin_text_format(out, ", %" PRIu64, row % image->height);
    }
    if (image->kind == TWIN_IMAGE_1D_ARRAY || image->kind > TWIN_IMAGE_2D) {
        twin_text_format(out, ", %" PRIu64, row / image->height);
    }
    twin_text_add(out, ")");
}

/* Moves a text into the result. */
static const char *keep(twin_result *result, twin_text *text)
{
    const char *kept = twin_result_format(result, "%s", twin_text_string(text));
    result->failed |= text->failed;
    twin_text_release(text);
    return kept;
}

static const char *value_text(twin_result *result, const twin_datum *value, twin_scalar type)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum_format(value, type, text);
    return twin_result_format(result, "%s", text);
}

static twin_sample sample_at(const comparer *self, const spot *at)
{
    twin_text path = {0};
    twin_text_add(&path, self->what->name);
    if (self->what->image) {
        add_coordinates(self->what->image, at->element, &path);
    } else {
        twin_text_format(&path, "[%" PRIu64 "]", at->element);
    }
    add_component(self, at, &path);

    uint64_t offset = at->start + at->within;
    twin_datum reference = twin_datum_load(at->type, self->reference + offset);
    twin_datum actual = twin_datum_load(at->type, self->actual + offset);
    return (twin_sample){
        .element = at->element,
        .offset = self->what->first * self->layout->size + offset,
        .path = keep(self->result, &path),
        .reference = value_text(self->result, &reference, at->type),
        .actual = value_text(self->result, &actual, at->type),
        .has_ulps = !actual.is_integer && isfinite(reference.real) && isfinite(actual.real),
        .ulps = twin_datum_distance(at->type, self->reference + offset, self->actual + offset),
    };
}

static bool within_tolerance(const twin_comparison *what, const twin_datum *reference,
                             const twin_datum *actual, uint64_t steps)
{
    const twin_tolerance *tolerance = &what->tolerance;
    bool exact = tolerance->relative == 0 && tolerance->absolute == 0 && tolerance->ulps == 0;
    if (exact || (actual->is_integer && !what->tolerates_integers)) {
        return false;
    }
    double gap = actual->is_integer ? (double)steps : fabs(actual->real - reference->real);
    return steps <= tolerance->ulps ||
           gap <= tolerance->absolute + tolerance->relative * fabs(reference->real);
}

static unsigned traits_of(const comparer *self, uint64_t offset, unsigned size, double actual)
{
    unsigned traits = (actual == 0 ? TWIN_TRAIT_ZERO : 0) | (isnan(actual) ? TWIN_TRAIT_NAN : 0);
    if (self->initial && memcmp(self->initial + offset, self->actual + offset, size) == 0) {
        traits |= TWIN_TRAIT_UNCHANGED;
    }
    if (self->initial && memcmp(self->initial + offset, self->reference + offset, size) == 0) {
        traits |= TWIN_TRAIT_STRAY;
    }
    return traits;
}

static void record(comparer *self, const spot *at, unsigned traits)
{
    if (self->pattern.count == 0) {
        self->first = *at;
        self->one_component = true;
    }
    self->one_component &= at->within == self->first.within;
    twin_pattern_add(&self->pattern, at->element, traits);
    if (self->out->sample_count < TWIN_MAX_SAMPLES) {
        self->out->samples[self->out->sample_count++] = sample_at(self, at);
    }
}

static void compare_scalar(comparer *self, const spot *at)
{
    const twin_comparison *what = self->what;
    uint64_t offset = at->start + at->within;
    unsigned size = twin_scalars[at->type].size;
    if (memcmp(self->reference + offset, self->actual + offset, size) == 0) {
        return;
    }
    twin_datum reference = twin_datum_load(at->type, self->reference + offset);
    twin_datum actual = twin_datum_load(at->type, self->actual + offset);
    if (isnan(reference.real) && isnan(actual.real)) {
        return;
    }
    bool finite = isfinite(reference.real) && isfinite(actual.real);
    uint64_t steps = twin_datum_distance(at->type, self->reference + offset, self->actual + offset);
    if ((finite && within_tolerance(what, &reference, &actual, steps)) ||
        (what->allows && what->allows(what->context, offset, at->type))) {
        self->tolerated = true;
        return;
    }
    record(self, at, traits_of(self, offset, size, actual.real));
    if (finite && !actual.is_integer && (!self->has_worst || steps > self->worst_ulps)) {
        self->has_worst = true;
        self->worst_ulps = steps;
        self->worst = *at;
    }
}

/* A buffer may end inside an element, or inside a scalar, whose bytes are then compared. */
static void compare_element(comparer *self, uint64_t element, uint64_t start, uint64_t room)
{
    for (size_t i = 0; i < self->shape.span_count; i++) {
        const twin_scalar_span *span = &self->shape.spans[i];
        spot at = {element, start, span->offset, span->type};
        uint64_t end = span->offset + span->count * twin_scalars[span->type].size;
        for (; at.within < end && at.within < room; at.within += twin_scalars[at.type].size) {
            if (at.within + twin_scalars[at.type].size > room) {
                at.type = TWIN_SCALAR_UCHAR;
            }
            compare_scalar(self, &at);
        }
    }
}

static void compare_row(comparer *self, uint64_t element, uint64_t start, uint64_t size)
{
    uint64_t step = self->layout->size;
    uint64_t stretch = (STRETCH_BYTES / step + 1) * step;
    for (uint64_t from = 0; from < size && !(self->what->stops_early && self->pattern.count);
         from += stretch) {
        uint64_t to = size - from < stretch ? size : from + stretch;
        if (memcmp(self->reference + start + from, self->actual + start + from, to - from) == 0) {
            continue;
        }
        for (uint64_t at = from; at < to; at += step) {
            compare_element(self, element + at / step, start + at, size - at);
        }
    }
}

static void compare_all(comparer *self)
{
    const twin_comparison *what = self->what;
    const twin_image_layout *image = what->image;
    uint64_t step = self->layout->size;
    if (!image || (image->row_pitch == image->width * step &&
                   (image->depth * image->layers == 1 ||
                    image->slice_pitch == image->row_pitch * image->height))) {
        compare_row(self, what->first, 0, what->size);
        return;
    }
    for (uint64_t row = 0; row < image->height * image->depth * image->layers; row++) {
        uint64_t start =
            row / image->height * image->slice_pitch + row % image->height * image->row_pitch;
        compare_row(self, row * image->width, start, image->width * step);
    }
}

static void describe(const comparer *self)
{
    const twin_comparison *what = self->what;
    twin_difference *out = self->out;
    out->buffer = twin_result_format(self->result, "%s", what->name);
    out->reference_side = twin_result_format(self->result, "%s", what->reference_side);
    out->actual_side = twin_result_format(self->result, "%s", what->actual_side);
    out->differing = self->pattern.count;
    out->first = self->pattern.first;
    out->last = self->pattern.last;
    if (self->has_worst) {
        out->worst = sample_at(self, &self->worst);
    }
    twin_text text = {0};
    twin_pattern_describe(&self->pattern, what->first, what->first + out->compared,
                          twin_side_phrase(self->result, what->actual_side), &text);
    if (self->one_component && self->shape.scalar_count > 1 && out->differing > 1) {
        twin_text_add(&text, ", always in ");
        add_component(self, &self->first, &text);
    }
    out->pattern = keep(self->result, &text);
}

static twin_agreement compare_typed(comparer *self, twin_arena *scratch)
{
    const twin_comparison *what = self->what;
    const twin_image_layout *image = what->image;
    self->layout = image ? twin_layout_make(scratch, twin_image_channel_scalar(image->channel_type),
                                            twin_image_channel_count(image->channel_order))
                         : twin_layout_or_byte(what->layout);
    uint64_t count = (what->size + self->layout->size - 1) / self->layout->size;
    uint64_t texels = image ? image->width * image->height * image->depth * image->layers : count;
    self->out->compared = count < texels ? count : texels;
    if (self->reference == self->actual) {
        return TWIN_OUTPUTS_IDENTICAL;
    }
    self->shape = twin_shape_significant(scratch, self->layout);
    compare_all(self);
    if (self->pattern.count) {
        describe(self);
        return TWIN_OUTPUTS_DIFFERENT;
    }
    return self->tolerated ? TWIN_OUTPUTS_CLOSE : TWIN_OUTPUTS_IDENTICAL;
}

static twin_agreement compare_guarded(comparer *self, twin_arena *scratch)
{
    jmp_buf escape;
    scratch->escape = &escape;
    if (setjmp(escape)) {
        scratch->escape = NULL;
        self->result->failed = true;
        return TWIN_OUTPUTS_UNKNOWN;
    }
    twin_agreement agreement = compare_typed(self, scratch);
    scratch->escape = NULL;
    return agreement;
}

twin_agreement twin_compare(const twin_comparison *comparison, twin_result *result,
                            twin_difference *out)
{
    *out = (twin_difference){0};
    comparer self = {.what = comparison,
                     .reference = comparison->reference,
                     .actual = comparison->actual,
                     .initial = comparison->initial,
                     .result = result,
                     .out = out};
    twin_arena scratch = {0};
    twin_agreement agreement = compare_guarded(&self, &scratch);
    twin_arena_release(&scratch);
    return agreement;
}
