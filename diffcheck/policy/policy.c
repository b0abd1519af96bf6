/* The policies' names and settings, and the schedule of checks. */
#include "diffcheck/policy/policy.h"

#include "core/os/machine.h"
#include "core/range.h"
#include "core/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Results whose bits differ take the instrumented twin to judge, which can be this slow. */
static const double costly_seconds = 5;

static const char *const policy_names[] = {
    [TWIN_POLICY_DEFAULT] = "verify",    [TWIN_POLICY_HOST] = "host",
    [TWIN_POLICY_FALLBACK] = "fallback", [TWIN_POLICY_VERIFY] = "verify",
    [TWIN_POLICY_SAMPLE] = "sample",
};

const char *twin_policy_name(twin_policy policy)
{
    return (size_t)policy < TWIN_COUNT(policy_names) ? policy_names[policy] : "unknown";
}

twin_policy_settings twin_policy_defaults(void)
{
    return (twin_policy_settings){.policy = TWIN_POLICY_VERIFY,
                                  .isolates = true,
                                  .verify_first = 3,
                                  .sample_percent = 0.2,
                                  .keeps_records = true,
                                  .hang_seconds = 30};
}

twin_status twin_policy_read_environment(twin_policy_settings *settings)
{
    const char *folder = twin_environment_get("CLTWIN_TRUST_DIR");
    settings->trust_folder = folder ? folder : settings->trust_folder;
    const double choice = twin_variable_number("CLTWIN_POLICY", -1);
    settings->policy = choice < 0 ? settings->policy : (twin_policy)(TWIN_POLICY_HOST + choice);
    settings->keeps_records = twin_variable_number("CLTWIN_TRUST", settings->keeps_records) != 0;
    settings->isolates = twin_variable_number("CLTWIN_ISOLATE", settings->isolates) != 0;
    settings->logs = twin_variable_number("CLTWIN_LOG", settings->logs) != 0;
    const double first = twin_variable_number("CLTWIN_VERIFY_FIRST", 0);
    settings->verify_first = first > 0 ? (uint64_t)first : settings->verify_first;
    settings->sample_percent =
        twin_variable_number("CLTWIN_SAMPLE_PERCENT", settings->sample_percent);
    settings->hang_seconds = twin_variable_number("CLTWIN_HANG_SECONDS", settings->hang_seconds);
    return twin_variables_check("Fallback");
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
    if (!twin_sampling_is_trusted(self, settings) || is_new_shape(self, shape)) {
        return true;
    }
    return self->credit > self->next * self->check_seconds;
}

void twin_sampling_ran(twin_sampling *self, const twin_policy_settings *settings, double seconds)
{
    self->credit += seconds * settings->sample_percent / 100;
}

void twin_sampling_checked(twin_sampling *self, uint32_t shape, const twin_verification *check)
{
    /* A sample that cost more than was expected leaves a debt. */
    bool was_sample = self->credit > self->next * self->check_seconds;
    self->credit = was_sample ? fmin(self->credit - check->seconds, 0) : self->credit;
    self->next = 0.5 + erand48(self->random);
    self->check_seconds = check->seconds;

    /* A launch that repeats an earlier one changes nothing, and so can only add to a real pass. */
    if (check->reason || (check->changed_nothing && !self->passes)) {
        return;
    }
    self->passes++;
    self->is_costly |= check->bits_differ && check->seconds > costly_seconds;
    if (is_new_shape(self, shape)) {
        self->shapes[self->shape_count++] = shape;
    }
}
