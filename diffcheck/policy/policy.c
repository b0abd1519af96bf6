/* The policies' names and settings, and the schedule of checks. */
#include "diffcheck/policy/policy.h"

#include "core/datum.h"
#include "core/os.h"
#include "core/range.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Results whose bits differ take the instrumented twin to judge, which can be this slow. */
static const double costly_seconds = 5;

static const char *const policy_names[] = {
    [TWIN_POLICY_SAMPLE] = "sample",
    [TWIN_POLICY_HOST] = "host",
    [TWIN_POLICY_FALLBACK] = "fallback",
    [TWIN_POLICY_VERIFY] = "verify",
};

const char *twin_policy_name(twin_policy policy)
{
    return (size_t)policy < TWIN_COUNT(policy_names) ? policy_names[policy] : "unknown";
}

static twin_status parse_policy(const char *name, twin_policy *out)
{
    for (size_t i = 0; i < TWIN_COUNT(policy_names); i++) {
        if (strcmp(name, policy_names[i]) == 0) {
            *out = (twin_policy)i;
            return TWIN_OK;
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT,
                     "\"%s\" is not a policy; there are host, fallback, verify and sample", name);
}

twin_policy_settings twin_policy_defaults(void)
{
    return (twin_policy_settings){
        .verify_first = 3, .sample_percent = 0.2, .keeps_records = true, .hang_seconds = 30};
}

static twin_status read_switch(const char *name, bool *out)
{
    const char *text = twin_environment_get(name);
    if (text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s is \"%s\", not 0 or 1", name, text);
    }
    *out = text ? *text == '1' : *out;
    return TWIN_OK;
}

static twin_status read_number(const char *name, twin_scalar type, double least, double most,
                               double *out)
{
    const char *text = twin_environment_get(name);
    if (!text) {
        return TWIN_OK;
    }
    twin_datum number;
    if (!twin_datum_parse(text, &number) || !twin_datum_fit(&number, type) ||
        !(number.real >= least && number.real <= most)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s is \"%s\", not a %snumber from %g to %g", name,
                         text, twin_scalars[type].is_float ? "" : "whole ", least, most);
    }
    *out = number.real;
    return TWIN_OK;
}

static twin_status read_numbers(twin_policy_settings *settings)
{
    double first = 0;
    twin_status status = read_number("CLTWIN_VERIFY_FIRST", TWIN_SCALAR_LONG, 1, 1e9, &first);
    settings->verify_first = first > 0 ? (uint64_t)first : settings->verify_first;
    if (status == TWIN_OK) {
        status = read_number("CLTWIN_SAMPLE_PERCENT", TWIN_SCALAR_DOUBLE, 0, 1e6,
                             &settings->sample_percent);
    }
    return status == TWIN_OK ? read_number("CLTWIN_HANG_SECONDS", TWIN_SCALAR_DOUBLE, 0.001, 1e6,
                                           &settings->hang_seconds)
                             : status;
}

twin_status twin_policy_read_environment(twin_policy_settings *settings)
{
    const char *policy = twin_environment_get("CLTWIN_POLICY");
    if (policy && parse_policy(policy, &settings->policy) != TWIN_OK) {
        return twin_fail(TWIN_ERR_ARGUMENT, "CLTWIN_POLICY: %s", twin_last_error());
    }
    const char *folder = twin_environment_get("CLTWIN_TRUST_DIR");
    settings->trust_folder = folder ? folder : settings->trust_folder;
    twin_status status = read_switch("CLTWIN_TRUST", &settings->keeps_records);
    status = status == TWIN_OK ? read_switch("CLTWIN_ISOLATE", &settings->isolates) : status;
    status = status == TWIN_OK ? read_switch("CLTWIN_LOG", &settings->logs) : status;
    return status == TWIN_OK ? read_numbers(settings) : status;
}

/* PoCL, for one, compiles for each local size, for a zero offset, and for ids below 2^16 - 1. */
uint32_t twin_range_shape(const twin_range *range)
{
    bool has_local = twin_range_has_local(range), has_offset = false, is_ragged = false;
    uint64_t traits[4] = {0}, reach = 0;
    for (uint32_t i = 0; i < range->dims; i++) {
        uint64_t end = range->offset[i] + range->global[i];
        traits[i] = has_local ? range->local[i] : range->global[i];
        has_offset |= range->offset[i] != 0;
        is_ragged |= range->local[i] && range->global[i] % range->local[i];
        reach = end > reach ? end : reach;
    }
    const bool marks[] = {has_local, has_offset, is_ragged, reach >= UINT16_MAX, reach > INT32_MAX};
    for (size_t i = 0; i < TWIN_COUNT(marks); i++) {
        traits[3] = 2 * traits[3] + marks[i];
    }
    return (uint32_t)XXH3_64bits(traits, sizeof traits);
}

/* With the first sample anywhere in its interval, many short processes sample as one long one does.
 */
void twin_sampling_start(twin_sampling *self, uint64_t seed)
{
    uint64_t mixed = XXH3_64bits(&seed, sizeof seed);
    memcpy(self->random, &mixed, sizeof self->random);
    self->next = erand48(self->random);
}

bool twin_sampling_is_trusted(const twin_sampling *self, const twin_policy_settings *settings)
{
    return self->is_costly || self->passes >= settings->verify_first;
}

/* Once the list is full, further shapes are left to the samples. */
static bool is_new_shape(const twin_sampling *self, uint32_t shape)
{
    for (size_t i = 0; i < self->shape_count; i++) {
        if (self->shapes[i] == shape) {
            return false;
        }
    }
    return self->shape_count < TWIN_MOST_SHAPES;
}

bool twin_sampling_is_due(const twin_sampling *self, const twin_policy_settings *settings,
                          uint32_t shape)
{
    if (settings->policy != TWIN_POLICY_SAMPLE) {
        return settings->policy == TWIN_POLICY_VERIFY;
    }
    /* Checks that keep deciding nothing are spaced out, each twice as far from the last. */
    if (!twin_sampling_is_trusted(self, settings) || is_new_shape(self, shape)) {
        uint64_t excess = self->undecided - settings->verify_first;
        if (self->undecided < settings->verify_first ||
            (excess < 10 && self->waited >> excess > 0)) {
            return true;
        }
    }
    return self->credit > self->next * self->check_seconds;
}

void twin_sampling_ran(twin_sampling *self, const twin_policy_settings *settings, double seconds)
{
    self->credit += seconds * settings->sample_percent / 100;
    self->waited++;
}

void twin_sampling_checked(twin_sampling *self, uint32_t shape, const twin_verification *check)
{
    /* A sample that cost more than was expected leaves a debt. */
    bool was_sample = self->credit > self->next * self->check_seconds;
    self->credit = was_sample ? fmin(self->credit - check->seconds, 0) : self->credit;
    self->next = 0.5 + erand48(self->random);
    self->check_seconds = check->seconds;
    self->waited = 0;

    /* A launch that repeats an earlier one changes nothing, and so can only add to a real pass. */
    if (check->reason || (check->changed_nothing && !self->passes)) {
        self->undecided++;
        return;
    }
    self->undecided = 0;
    self->passes++;
    self->is_costly |= check->bits_differ && check->seconds > costly_seconds;
    if (is_new_shape(self, shape)) {
        self->shapes[self->shape_count++] = shape;
    }
}
