/* Lets a costly launch pass where it differs from the twin only as an earlier one did, whose
 * difference was shown to be allowed. Precedents are noted in the cache for later runs. */
#include "api/layer/checker/checker.h"
#include "core/datum.h"
#include "core/image.h"

#include <math.h>
#include <string.h>

#define PRECEDENT_TOPIC "precedent 2"

/* A gap may be this many times a precedent's, which is never wider than this. */
static const double gap_margin = 4;
static const double widest_gap = 1e-3;

static double load_real(twin_scalar type, const char *bytes)
{
    float single;
    if (type != TWIN_SCALAR_FLOAT) {
        return twin_datum_load(type, bytes).real;
    }
    memcpy(&single, bytes, sizeof single);
    return single;
}

/* Each difference counts against its value plus the mean of those that differ, so that a value
 * which has cancelled to nearly nothing does not dominate. */
static double gap_between(twin_scalar type, const char *ours, const char *theirs, uint64_t size)
{
    const unsigned step = twin_scalars[type].size;
    double sum = 0, count = 0, gap = 0;
    for (uint64_t at = 0; at + step <= size; at += step) {
        double a = load_real(type, ours + at), b = load_real(type, theirs + at);
        if (isfinite(a) && isfinite(b)) {
            sum += a != b ? fabs(a) : 0;
            count += a != b;
        } else if (a != b && !(isnan(a) && isnan(b))) {
            return (double)INFINITY;
        }
    }
    for (uint64_t at = 0; count > 0 && at + step <= size; at += step) {
        double a = load_real(type, ours + at), b = load_real(type, theirs + at);
        double own = a != b ? fabs(a - b) / (fabs(a) + sum / count) : 0;
        gap = own > gap ? own : gap;
    }
    return count > 0 && size % step == 0 ? gap : (double)INFINITY;
}

/* TWIN_SCALAR_COUNT unless it holds nothing but floating-point numbers. */
static twin_scalar real_type(const twin_arg *arg, const twin_layout *layout)
{
    twin_scalar type = TWIN_SCALAR_COUNT;
    if (arg->kind == TWIN_PARAM_IMAGE) {
        type = twin_image_channel_scalar(arg->image.channel_type);
    } else if (layout &&
               (layout->kind == TWIN_LAYOUT_SCALAR || layout->kind == TWIN_LAYOUT_VECTOR)) {
        type = layout->scalar;
    }
    return type != TWIN_SCALAR_COUNT && twin_scalars[type].is_float ? type : TWIN_SCALAR_COUNT;
}

twin_gaps twin_hearing_gaps(const twin_hearing *self)
{
    twin_gaps gaps = {{self->twin ? 0 : (double)INFINITY}};
    for (size_t i = 0; self->twin && i < self->launch.call.arg_count; i++) {
        const twin_arg *arg = &self->launch.call.args[i];
        if (arg->memory == TWIN_NO_MEMORY) {
            continue;
        }
        const char *ours = (const char *)self->twin[arg->memory] + arg->offset;
        const char *theirs = (const char *)self->after[arg->memory] + arg->offset;
        twin_scalar type = real_type(arg, self->request.signature->params[i].layout);
        double *gap = &gaps.of[i < TWIN_COUNT(gaps.of) ? i : TWIN_COUNT(gaps.of) - 1];
        if (memcmp(ours, theirs, arg->size) != 0) {
            *gap = type == TWIN_SCALAR_COUNT
                       ? (double)INFINITY
                       : fmax(*gap, gap_between(type, ours, theirs, arg->size));
        }
    }
    return gaps;
}

static double widest_of(const twin_gaps *gaps)
{
    double widest = 0;
    for (size_t i = 0; i < TWIN_COUNT(gaps->of); i++) {
        widest = fmax(widest, gaps->of[i]);
    }
    return widest;
}

bool twin_hearing_has_precedent(twin_hearing *self, const twin_gaps *gaps)
{
    twin_checked_kernel *kernel = self->kernel;
    twin_precedent *precedent = &kernel->precedent;
    if (!kernel->has_precedent) {
        twin_cache_key key = twin_hearing_key(self, &(twin_text){0});
        twin_cache_note_load(PRECEDENT_TOPIC, &key, precedent, sizeof *precedent);
        kernel->has_precedent = true;
    }
    /* With no gap at all, the difference lies outside every argument. */
    bool is_alike = widest_of(gaps) > 0;
    for (size_t i = 0; i < TWIN_COUNT(gaps->of); i++) {
        is_alike &= gaps->of[i] <= gap_margin * precedent->gaps.of[i];
    }
    return is_alike && self->checker->settings.depth != TWIN_DEPTH_THOROUGH &&
           !twin_hearing_can_afford(self, precedent->seconds_per_item * twin_hearing_items(self));
}

void twin_hearing_set_precedent(twin_hearing *self, const twin_gaps *gaps, double seconds)
{
    twin_precedent *precedent = &self->kernel->precedent;
    precedent->seconds_per_item = seconds / twin_hearing_items(self);
    bool is_final = true;
    for (size_t i = 0; i < self->outputs.unset_count; i++) {
        is_final &= !self->outputs.unset[i];
    }
    twin_hearing_charge(self, seconds, 1, is_final);
    if (widest_of(gaps) <= widest_gap && !self->result.says_little) {
        for (size_t i = 0; i < TWIN_COUNT(gaps->of); i++) {
            precedent->gaps.of[i] = fmax(precedent->gaps.of[i], gaps->of[i]);
        }
    }
    if (widest_of(&precedent->gaps) > 0 && seconds >= TWIN_CHEAP_SECONDS) {
        twin_cache_key key = twin_hearing_key(self, &(twin_text){0});
        twin_cache_note_write(PRECEDENT_TOPIC, &key, precedent, sizeof *precedent);
    }
}
