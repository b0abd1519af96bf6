/* Decides which launches the instrumented twin, which is some hundred times slower than the
 * compiled one, is spent on. What it has found at some cost is noted in the cache for later runs.
 */
#include "api/layer/checker/checker.h"
#include "core/image.h"
#include "core/os.h"
#include "core/range.h"
#include "diffcheck/data/datum.h"

#include <math.h>
#include <string.h>

#define LOOK_TOPIC "look 2"
#define PRECEDENT_TOPIC "precedent 1"

enum {
    FIRST_LAUNCHES = 2
};

/* Looks may take the grant, and the share of all other time. */
static const double grant_seconds = 0.25;
static const double share = 0.25;

/* A kernel's first launches get this long whatever has been spent. One that meets unset bytes may
 * overdraw by as much. */
static const double look_seconds = 1;

/* A gap may be this many times a precedent's, which is never wider than this. */
static const double gap_margin = 4;
static const double widest_gap = 1e-3;

static double credit(const twin_checker *checker)
{
    double other = twin_clock_now() - checker->start - checker->spent;
    return grant_seconds + share * other - checker->spent;
}

double twin_hearing_items(const twin_hearing *self)
{
    return (double)twin_range_items(&self->launch.call.range);
}

static twin_cache_key finish_key(const twin_checked_kernel *kernel, twin_text *traits)
{
    twin_text_format(traits, "%s %s", kernel->program->key.digits, kernel->name);
    twin_cache_key key = twin_cache_key_of(traits->data, traits->length);
    twin_text_release(traits);
    return key;
}

/* Stands for all of a launch but the contents of its memory. */
static twin_cache_key shape_key(const twin_hearing *self)
{
    const twin_call *call = &self->launch.call;
    twin_text traits = {0};
    twin_text_append(&traits, call->range.global, sizeof call->range.global);
    twin_text_append(&traits, call->range.local, sizeof call->range.local);
    twin_text_append(&traits, call->range.offset, sizeof call->range.offset);
    for (const twin_arg *arg = call->args; arg < call->args + call->arg_count; arg++) {
        const uint64_t numbers[] = {arg->size, arg->memory, arg->offset, arg->image.width};
        twin_text_append(&traits, numbers, sizeof numbers);
        twin_text_append(&traits, arg->value, arg->value ? arg->size : 0);
    }
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        const twin_memory *memory = &self->launch.memories[i];
        if (memory->unset) {
            twin_text_format(&traits, "%zu %s", i,
                             twin_cache_key_of(memory->unset, memory->size / 8).digits);
        }
    }
    return finish_key(self->kernel, &traits);
}

static bool meets_unset(const twin_launch *launch)
{
    for (size_t i = 0; i < launch->memory_count; i++) {
        if (launch->memories[i].unset) {
            return true;
        }
    }
    return false;
}

double twin_hearing_allowance(twin_hearing *self)
{
    twin_checked_kernel *kernel = self->kernel;
    twin_run_depth depth = self->checker->settings.depth;
    if (depth != TWIN_DEPTH_AFFORDABLE) {
        return depth == TWIN_DEPTH_THOROUGH ? (double)INFINITY : 0;
    }
    double cost = kernel->seconds_per_item * twin_hearing_items(self);
    double left = credit(self->checker);
    bool is_urgent = kernel->launches <= FIRST_LAUNCHES ||
                     (meets_unset(&self->launch) && left + look_seconds > 0);
    if (!is_urgent) {
        return kernel->seconds_per_item > 0 && cost < left ? fmax(left, TWIN_CHEAP_SECONDS) : 0;
    }
    if (kernel->seconds_per_item == 0 || cost >= TWIN_CHEAP_SECONDS) {
        twin_cache_key key = shape_key(self);
        if (twin_cache_note_load(LOOK_TOPIC, &key, &kernel->seconds_per_item, sizeof(double))) {
            return 0;
        }
    }
    return look_seconds;
}

static void note_look(twin_hearing *self)
{
    twin_cache_key key = shape_key(self);
    twin_cache_note_write(LOOK_TOPIC, &key, &self->kernel->seconds_per_item, sizeof(double));
}

void twin_hearing_charge(twin_hearing *self, double seconds, double done, bool is_final)
{
    self->checker->spent += seconds;
    self->kernel->seconds_per_item = seconds / done / twin_hearing_items(self);
    if (is_final && seconds >= TWIN_CHEAP_SECONDS) {
        note_look(self);
    }
}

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

double twin_hearing_gap(const twin_hearing *self)
{
    if (!self->twin) {
        return (double)INFINITY;
    }
    double gap = 0;
    for (size_t i = 0; i < self->launch.call.arg_count && !isinf(gap); i++) {
        const twin_arg *arg = &self->launch.call.args[i];
        if (arg->memory == TWIN_NO_MEMORY) {
            continue;
        }
        const char *ours = (const char *)self->twin[arg->memory] + arg->offset;
        const char *theirs = (const char *)self->after[arg->memory] + arg->offset;
        twin_scalar type = real_type(arg, self->request.signature->params[i].layout);
        if (memcmp(ours, theirs, arg->size) != 0) {
            gap = type == TWIN_SCALAR_COUNT ? (double)INFINITY
                                            : fmax(gap, gap_between(type, ours, theirs, arg->size));
        }
    }
    return gap;
}

bool twin_hearing_has_precedent(twin_hearing *self, double gap)
{
    twin_checked_kernel *kernel = self->kernel;
    twin_precedent *precedent = &kernel->precedent;
    if (!kernel->has_precedent) {
        twin_cache_key key = finish_key(kernel, &(twin_text){0});
        twin_cache_note_load(PRECEDENT_TOPIC, &key, precedent, sizeof *precedent);
        kernel->has_precedent = true;
    }
    double cost = precedent->seconds_per_item * twin_hearing_items(self);
    return self->checker->settings.depth != TWIN_DEPTH_THOROUGH && precedent->gap > 0 &&
           gap <= gap_margin * precedent->gap &&
           cost > fmax(credit(self->checker), TWIN_CHEAP_SECONDS);
}

void twin_hearing_set_precedent(twin_hearing *self, double gap, double seconds)
{
    twin_checked_kernel *kernel = self->kernel;
    twin_precedent *precedent = &kernel->precedent;
    precedent->seconds_per_item = seconds / twin_hearing_items(self);
    bool is_final = true;
    for (size_t i = 0; i < self->outputs.unset_count; i++) {
        is_final &= !self->outputs.unset[i];
    }
    twin_hearing_charge(self, seconds, 1, is_final);
    if (gap <= widest_gap && !self->result.says_little) {
        precedent->gap = fmax(precedent->gap, gap);
    }
    if (precedent->gap > 0 && seconds >= TWIN_CHEAP_SECONDS) {
        twin_cache_key key = finish_key(kernel, &(twin_text){0});
        twin_cache_note_write(PRECEDENT_TOPIC, &key, precedent, sizeof *precedent);
    }
}
