/* Decides which launches the instrumented twin, which is some hundred times slower than the
 * compiled one, is spent on. What it has found at some cost is noted in the cache for later runs.
 */
#include "api/layer/checker/checker.h"
#include "core/os.h"
#include "core/range.h"

#include <math.h>

#define LOOK_TOPIC "look 2"

enum {
    FIRST_LAUNCHES = 2
};

/* Looks may take the grant, and the share of all other time. */
static const double grant_seconds = 0.25;
static const double share = 0.25;

/* A kernel's first launches get this long whatever has been spent. One that meets unset bytes may
 * overdraw by as much. */
static const double look_seconds = 1;

static double credit(const twin_checker *checker)
{
    double other = twin_clock_now() - checker->start - checker->spent;
    return grant_seconds + share * other - checker->spent;
}

double twin_hearing_items(const twin_hearing *self)
{
    return (double)twin_range_items(&self->launch.call.range);
}

bool twin_hearing_can_afford(const twin_hearing *self, double seconds)
{
    return seconds <= fmax(credit(self->checker), TWIN_CHEAP_SECONDS);
}

twin_cache_key twin_hearing_key(const twin_hearing *self, twin_text *traits)
{
    const twin_checked_kernel *kernel = self->kernel;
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
    return twin_hearing_key(self, &traits);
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
