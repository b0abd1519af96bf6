/* Recognising and describing the pattern of a difference. */
#include "diffcheck/check/pattern.h"

#include <inttypes.h>

static uint64_t current_run_length(const twin_pattern *pattern)
{
    return pattern->last + 1 - pattern->run_start;
}

static void start_run(twin_pattern *pattern, uint64_t element)
{
    uint64_t period = element - pattern->run_start;
    if (pattern->runs == 0) {
        pattern->first = element;
    } else if (pattern->runs == 1) {
        pattern->run_length = current_run_length(pattern);
        pattern->period = period;
    } else if (current_run_length(pattern) != pattern->run_length || period != pattern->period) {
        pattern->irregular = true;
    }
    pattern->runs++;
    pattern->run_start = element;
}

void twin_pattern_add(twin_pattern *pattern, uint64_t element, unsigned traits)
{
    pattern->broken_traits |= ~traits;
    if (pattern->count && element == pattern->last) {
        return;
    }
    if (!pattern->count || element != pattern->last + 1) {
        start_run(pattern, element);
    }
    pattern->last = element;
    pattern->count++;
}

static void describe_places(const twin_pattern *pattern, uint64_t begin, uint64_t end,
                            twin_text *out)
{
    bool periodic = pattern->runs > 2 && !pattern->irregular &&
                    current_run_length(pattern) == pattern->run_length;
    if (pattern->count == 1) {
        twin_text_format(out, "only element %" PRIu64, pattern->first);
    } else if (pattern->count == end - begin) {
        twin_text_add(out, "all of them");
    } else if (pattern->runs == 1 && pattern->last + 1 == end) {
        twin_text_format(out, "the tail from %" PRIu64 " on", pattern->first);
    } else if (pattern->runs == 1) {
        twin_text_format(out, "one run from %" PRIu64 " to %" PRIu64, pattern->first,
                         pattern->last);
    } else if (periodic) {
        twin_text_format(out, "%" PRIu64 " in every %" PRIu64 " from %" PRIu64 " to %" PRIu64,
                         pattern->run_length, pattern->period, pattern->first, pattern->last);
    } else {
        twin_text_format(out, "scattered from %" PRIu64 " to %" PRIu64, pattern->first,
                         pattern->last);
    }
}

void twin_pattern_describe(const twin_pattern *pattern, uint64_t begin, uint64_t end,
                           const char *phrase, twin_text *out)
{
    describe_places(pattern, begin, end, out);
    unsigned traits = ~pattern->broken_traits;
    const char *all = pattern->count > 1 ? "all " : "";
    if (traits & (TWIN_TRAIT_ZERO | TWIN_TRAIT_NAN)) {
        twin_text_format(out, ", %s%s %s%s", all, traits & TWIN_TRAIT_ZERO ? "zero" : "NaN", phrase,
                         traits & TWIN_TRAIT_UNCHANGED ? ", as before the run" : "");
    } else if (traits & TWIN_TRAIT_UNCHANGED) {
        twin_text_format(out, ", left unchanged %s", phrase);
    } else if (traits & TWIN_TRAIT_STRAY) {
        twin_text_format(out, ", changed only %s", phrase);
    }
}
