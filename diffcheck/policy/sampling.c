/* Classes of launches, and the schedule of checks. */
#include "diffcheck/policy/sampling.h"

#include "core/range.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    EXACT_PATHS = 32,    /* after so many, arguments that leave a branch open count by magnitude */
    PATIENT_PASSES = 16, /* with no new coverage, before a branch on data is left to the samples */
    LONGEST_GAP = 1024,  /* after which only their cost spaces the checks */
    SPOT_CHECKS_IN_A_ROW = 7
};

/* Results whose bits differ take the instrumented twin to judge, which can be this slow. */
static const double costly_seconds = 5;

void twin_sampling_start(twin_sampling *self, uint64_t seed)
{
    uint64_t mixed = XXH3_64bits(&seed, sizeof seed);
    memcpy(self->random, &mixed, sizeof self->random);
}

/* PoCL, for one, compiles for each local size, for a zero offset, and for ids below 2^16 - 1. */
static uint32_t shape_of(const twin_range *range)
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

/* Whether the sum has grown. */
static bool coverage_add(twin_branch_coverage *sum, const twin_branch_coverage *part)
{
    bool grows = false;
    for (size_t i = 0; i < TWIN_MOST_BRANCHES; i++) {
        grows |= (part->ways[i] & ~sum->ways[i]) != 0;
        sum->ways[i] |= part->ways[i];
    }
    return grows;
}

twin_launch_class twin_sampling_classify(const twin_sampling *self, const twin_call *call,
                                         const twin_branches *branches,
                                         const twin_branch_coverage *taken)
{
    twin_launch_class class = {.shape = shape_of(&call->range)};
    if (branches) {
        twin_branch_coverage coverage = self->coverage;
        if (taken) {
            coverage_add(&coverage, taken);
        }
        uint64_t open = twin_branches_open(branches, &coverage);
        class.path = twin_branches_path(branches, call, open, self->paths.count < EXACT_PATHS);
        class.data_may_lead_elsewhere = open & TWIN_STEERED_BY_DATA;
    }
    return class;
}

static bool set_has(const twin_key_set *set, uint32_t key)
{
    for (size_t i = set->count; i > 0; i--) {
        if (set->keys[i - 1] == key) {
            return true;
        }
    }
    return set->count == TWIN_MOST_KEYS;
}

static bool set_add(twin_key_set *set, uint32_t key)
{
    bool is_new = !set_has(set, key);
    if (is_new) {
        set->keys[set->count++] = key;
    }
    return is_new;
}

static bool has_enough_passes(const twin_sampling *self, const twin_policy_settings *settings,
                              twin_launch_class class)
{
    return self->is_costly || (self->passes >= settings->verify_first &&
                               (!class.data_may_lead_elsewhere ||
                                self->passes - self->passes_at_coverage >= PATIENT_PASSES));
}

static bool is_trusted(const twin_sampling *self, const twin_policy_settings *settings,
                       twin_launch_class class)
{
    return self->is_checked && (!self->awaits_verdict || self->bits_differ) &&
           has_enough_passes(self, settings, class) && set_has(&self->shapes, class.shape) &&
           set_has(&self->paths, class.path);
}

static bool is_gap_over(const twin_sampling *self)
{
    return self->gap <= LONGEST_GAP && self->waited > self->gap;
}

twin_advice twin_sampling_advise(const twin_sampling *self, const twin_policy_settings *settings,
                                 twin_launch_class class, bool has_independent_groups)
{
    if (settings->policy != TWIN_POLICY_SAMPLE) {
        return settings->policy == TWIN_POLICY_FALLBACK ? TWIN_ADVICE_RUN : TWIN_ADVICE_VERIFY;
    }
    if (!is_trusted(self, settings, class)) {
        return TWIN_ADVICE_VERIFY;
    }
    /* A spot check saves only the twin's time, and misses a fault in the other groups. */
    bool is_spot = has_independent_groups && self->spot_checks < SPOT_CHECKS_IN_A_ROW &&
                   self->twin_seconds > self->check_seconds / 2;
    double cost = is_spot && self->spot_seconds > 0 ? self->spot_seconds : self->check_seconds;
    if (settings->sample_percent > 0 && (is_gap_over(self) || self->credit > self->next * cost)) {
        return is_spot ? TWIN_ADVICE_SPOT_CHECK : TWIN_ADVICE_SAMPLE;
    }
    return TWIN_ADVICE_RUN;
}

void twin_sampling_ran(twin_sampling *self, const twin_policy_settings *settings, double seconds)
{
    self->credit += seconds * settings->sample_percent / 100;
    self->waited++;
    self->has_run = true;
}

bool twin_sampling_compared(twin_sampling *self, const twin_policy_settings *settings,
                            twin_launch_class class, twin_advice advice, double seconds)
{
    bool is_sample = advice != TWIN_ADVICE_VERIFY, backs_off = is_sample && is_gap_over(self);
    if (backs_off) {
        self->gap += 1 + (class.data_may_lead_elsewhere ? self->gap / 4 : self->gap);
        self->gap *= 1 + (uint64_t)(seconds / settings->slow_check_seconds);
    } else if (is_sample) {
        /* A sample that cost more than was expected leaves a debt. */
        self->credit = fmin(self->credit - seconds, 0);
    }
    bool is_spot = advice == TWIN_ADVICE_SPOT_CHECK;
    *(is_spot ? &self->spot_seconds : &self->check_seconds) = seconds;
    self->spot_checks = is_spot ? self->spot_checks + 1 : 0;
    self->next = 0.5 + erand48(self->random);
    self->waited = 0;
    self->is_checked = true;
    return backs_off;
}

bool twin_sampling_passed(twin_sampling *self, const twin_policy_settings *settings,
                          twin_launch_class class, const twin_branch_coverage *taken,
                          const twin_verification *check)
{
    /* A launch that repeats an earlier one changes nothing, and so can only add to a real pass. */
    if (check->changed_nothing && !self->passes) {
        return false;
    }
    bool is_news =
        !has_enough_passes(self, settings, class) || (check->bits_differ && !self->bits_differ);
    self->passes++;
    self->bits_differ |= check->bits_differ;
    self->is_costly |= check->bits_differ && check->seconds > costly_seconds;
    /* Other policies measure no coverage, so their passes say nothing of the branches. */
    if (settings->policy != TWIN_POLICY_SAMPLE) {
        self->passes_at_coverage++;
        return is_news;
    }
    if (coverage_add(&self->coverage, taken)) {
        self->passes_at_coverage = self->passes;
        self->gap = 0;
        is_news = true;
    }
    is_news |= set_add(&self->shapes, class.shape);
    return set_add(&self->paths, class.path) || is_news;
}

void twin_sampling_revoke(twin_sampling *self)
{
    self->passes = self->passes_at_coverage = self->gap = 0;
    self->is_costly = self->bits_differ = false;
    self->shapes.count = self->paths.count = 0;
    self->coverage = (twin_branch_coverage){0};
}
