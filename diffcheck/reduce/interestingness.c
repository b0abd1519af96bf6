/* Tests a candidate by screening it, and only then on the device. */
#include "diffcheck/reduce/interestingness.h"

#include "core/os/machine.h"
#include "diffcheck/check/screening.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    STEADY_RUNS = 3, /* a failure that is not flaky must show in each */
    FLAKY_RUNS = 12, /* one that is must show twice in these, and once in the first half */
    FLAKY_HITS = 2
};

/* A flattened source tests no macro of the device's. */
twin_check_request twin_goal_request(const twin_goal *goal, const twin_candidate *candidate)
{
    const twin_check_request *given = &goal->request->check;
    twin_check_request request = {
        &candidate->launch,       given->target,
        candidate->module,        candidate->signature,
        candidate->facts,         .macros_unknown = given->macros_unknown && !candidate->is_flat,
        .options = given->options};
    request.options.quick = false;
    request.options.progress = NULL;
    return request;
}

twin_status twin_goal_check(const twin_goal *goal, twin_runner *runner,
                            const twin_candidate *candidate, twin_result *result,
                            twin_check_outputs *outputs)
{
    const twin_check_request request = twin_goal_request(goal, candidate);
    twin_runner_close_device(runner);
    return twin_check(runner, &request, result, outputs);
}

/* Appends a line's words, without the numbers, paths and quoted names that change as it shrinks. */
static void add_gist(char out[TWIN_SYMPTOM_BYTES], const char *line)
{
    size_t used = strlen(out);
    for (size_t length = 0; *line && *line != '\n'; line += length + (line[length] == ' ')) {
        length = strcspn(line, " \n");
        bool is_steady = length > 0 && used + length + 2 < TWIN_SYMPTOM_BYTES;
        for (size_t i = 0; i < length; i++) {
            is_steady &= !isdigit((unsigned char)line[i]) && !strchr("/\\'`\"%@", line[i]);
        }
        if (is_steady) {
            used += (size_t)snprintf(out + used, length + 2, "%.*s ", (int)length, line);
        }
    }
}

/* A driver has no other way to tell one crash from another than its own output. */
static void describe_failure(const twin_outcome *device, char out[TWIN_SYMPTOM_BYTES])
{
    static const char *const signs[] = {"Assertion", "UNREACHABLE", "error", "Error", "ERROR"};
    const char *error = twin_text_string(&device->error);
    const char *more = device->status == TWIN_ERR_BUILD ? twin_text_string(&device->build_log)
                                                        : error + strcspn(error, "\n");
    out[0] = '\0';
    add_gist(out, error);
    for (size_t i = 0; i < TWIN_COUNT(signs); i++) {
        const char *sign = strstr(more, signs[i]);
        if (sign) {
            add_gist(out, sign);
            return;
        }
    }
}

static bool fails_alike(const twin_goal *goal, const twin_outcome *device)
{
    char symptom[TWIN_SYMPTOM_BYTES];
    describe_failure(device, symptom);
    return device->step != TWIN_STEP_DONE && strcmp(symptom, goal->symptom) == 0;
}

static uint64_t kinds_of(const twin_result *result)
{
    uint64_t kinds = 0;
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_finding *finding = &result->findings[i];
        kinds |= twin_finding_severity(finding) == TWIN_SEVERITY_ERROR
                     ? UINT64_C(1) << finding->kind
                     : 0;
    }
    return kinds;
}

/* Whether the device does not get to the end of the launch. */
static bool is_breakdown(const twin_goal *goal)
{
    return goal->kind == TWIN_FINDING_CRASH || goal->kind == TWIN_FINDING_BUILD_FAILURE ||
           (goal->kind == TWIN_FINDING_HANG && goal->verdict != TWIN_VERDICT_KERNEL_BUG);
}

/* Any output may be the wrong one, but a kernel's fault stays with its variable. */
static const char *variable_of(const twin_finding *finding)
{
    return finding->variable && finding->kind != TWIN_FINDING_WRONG_RESULT ? finding->variable : "";
}

/* Whether the failure is the device's, so that the kernel has to stay clean. */
static bool is_of_device(const twin_goal *goal)
{
    return is_breakdown(goal) || goal->kind == TWIN_FINDING_WRONG_RESULT;
}

bool twin_goal_is_met(const twin_goal *goal, const twin_result *result, const twin_outcome *device)
{
    /* A smaller kernel may show whose fault a mismatch is. */
    const twin_verdict verdict = twin_result_verdict(result);
    const bool is_settled =
        goal->verdict == TWIN_VERDICT_MISMATCH && verdict == TWIN_VERDICT_DEVICE_BUG;
    if ((verdict != goal->verdict && !is_settled) || (kinds_of(result) & ~goal->kinds) ||
        (is_of_device(goal) && !result->coverage.examined)) {
        return false;
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_finding *finding = &result->findings[i];
        if (finding->kind == goal->kind && finding->verdict == verdict &&
            (is_breakdown(goal)
                 ? fails_alike(goal, device)
                 : strncmp(variable_of(finding), goal->symptom, TWIN_SYMPTOM_BYTES - 1) == 0)) {
            return true;
        }
    }
    return false;
}

typedef struct candidate_test {
    const twin_goal *goal;
    twin_tester *tester;
    twin_candidate *candidate;
    twin_screening screening;
} candidate_test;

static bool shows_failure(candidate_test *t)
{
    twin_tester *tester = t->tester;
    const twin_time_limits limits = twin_candidate_limits(
        &t->goal->request->check.options, t->candidate->operations, tester->slowest);
    const double start = twin_clock_now();
    if (t->goal->recurrence == TWIN_RECURS_AFRESH) {
        twin_runner_close_device(tester->runner);
    }
    twin_outcome device;
    twin_runner_run(tester->runner, NULL, t->screening.exam->launch, limits, &device);
    if (device.status != TWIN_ERR_TIMEOUT) {
        tester->slowest = fmax(tester->slowest, twin_clock_now() - start);
    }
    const bool shows = is_breakdown(t->goal) ? fails_alike(t->goal, &device)
                                             : twin_screening_is_wrong(&t->screening, &device);
    twin_outcome_release(&device);
    return shows;
}

/* A second run needs no second build, and keeps the reduction from drifting to a rare failure. */
static bool keeps_failing(candidate_test *t)
{
    const twin_goal *goal = t->goal;
    int hits = 0;
    if (goal->recurrence == TWIN_RECURS_SOMETIMES) {
        for (int run = 0; run < (hits ? FLAKY_RUNS : FLAKY_RUNS / 2) && hits < FLAKY_HITS; run++) {
            hits += shows_failure(t);
        }
        return hits == FLAKY_HITS;
    }
    /* A crash takes its worker with it, and a hang a whole time limit. */
    const bool restarts =
        goal->kind == TWIN_FINDING_CRASH || goal->recurrence == TWIN_RECURS_AFRESH;
    const int runs = restarts ? 2 : (is_breakdown(goal) ? 1 : STEADY_RUNS);
    while (hits < runs && shows_failure(t)) {
        hits++;
    }
    return hits == runs;
}

static bool fails_full_check(candidate_test *t)
{
    twin_result result = {0};
    twin_check_outputs outputs = {0};
    const bool met =
        twin_goal_check(t->goal, t->tester->runner, t->candidate, &result, &outputs) == TWIN_OK &&
        twin_goal_is_met(t->goal, &result, &outputs.device);
    twin_check_outputs_release(&outputs);
    twin_result_release(&result);
    return met;
}

/* A kernel that no longer stores anything is not worth a build. */
static bool has_lost_output(candidate_test *t)
{
    const twin_outcome *twin = twin_examination_outcome(t->screening.exam);
    twin_candidate *candidate = t->candidate;
    for (size_t i = 0; twin && i < twin->memory_count; i++) {
        candidate->has_output |= twin->changed[i] != NULL;
    }
    return !is_breakdown(t->goal) && candidate->parent && candidate->parent->has_output &&
           !candidate->has_output;
}

/* Whatever the failure, a candidate must be examined to its end, or to the fault that is kept. */
static bool is_valid(candidate_test *t)
{
    const twin_goal *goal = t->goal;
    const twin_result *screened = &t->screening.result;
    if (screened->gap || screened->is_skipped || (screened->suppressed && !goal->has_suppressed)) {
        return false;
    }
    return !is_of_device(goal) ||
           (twin_screening_is_clean(&t->screening) && !has_lost_output(t) &&
            (goal->verdict != TWIN_VERDICT_DEVICE_BUG || !twin_screening_doubt(&t->screening)));
}

static twin_interest test_screened(candidate_test *t)
{
    const twin_goal *goal = t->goal;
    const twin_inspect_report *report = t->screening.exam->report;
    t->candidate->operations = report ? report->operations : 0;
    if (!is_valid(t)) {
        return TWIN_CANDIDATE_INVALID;
    }
    if (goal->method == TWIN_TEST_KERNEL) {
        return twin_goal_is_met(goal, &t->screening.result, &(twin_outcome){0})
                   ? TWIN_CANDIDATE_INTERESTING
                   : TWIN_CANDIDATE_INVALID;
    }
    const bool fails = goal->method == TWIN_TEST_CHECK ? fails_full_check(t) : keeps_failing(t);
    return fails ? TWIN_CANDIDATE_INTERESTING : TWIN_CANDIDATE_UNINTERESTING;
}

twin_interest twin_goal_test(const twin_goal *goal, twin_tester *tester, twin_candidate *candidate)
{
    twin_check_request request = twin_goal_request(goal, candidate);
    if (candidate->parent) {
        request.options.budget = twin_candidate_budget(candidate->parent->operations);
    }
    candidate_test t = {goal, tester, .candidate = candidate};
    const twin_interest interest =
        twin_screening_start(&t.screening, tester->runner, &request) == TWIN_OK
            ? test_screened(&t)
            : TWIN_CANDIDATE_INVALID;
    twin_screening_release(&t.screening);
    return interest;
}

static bool method_works(twin_goal *goal, twin_tester *tester, twin_candidate *original,
                         twin_test_method method, twin_recurrence recurrence)
{
    goal->method = method;
    goal->recurrence = recurrence;
    return twin_goal_test(goal, tester, original) == TWIN_CANDIDATE_INTERESTING;
}

void twin_goal_set(twin_goal *goal, twin_tester *tester, twin_candidate *original,
                   const twin_result *result, const twin_outcome *device)
{
    const twin_finding *gravest = &result->findings[0];
    goal->verdict = gravest->verdict;
    goal->kind = gravest->kind;
    goal->kinds = kinds_of(result);
    goal->has_suppressed = result->suppressed > 0;
    if (is_breakdown(goal)) {
        describe_failure(device, goal->symptom);
    } else {
        snprintf(goal->symptom, sizeof goal->symptom, "%s", variable_of(gravest));
    }
    /* This also counts the original's operations, on which its children's budget rests. */
    if (method_works(goal, tester, original, TWIN_TEST_KERNEL, TWIN_RECURS_ALWAYS)) {
        return;
    }
    for (twin_recurrence when = TWIN_RECURS_ALWAYS;
         when <= TWIN_RECURS_SOMETIMES && is_of_device(goal) &&
         twin_runner_has_device(tester->runner);
         when++) {
        /* Twice where that is cheap, since a wrong answer here misleads all that follows. */
        if (method_works(goal, tester, original, TWIN_TEST_DEVICE, when) &&
            (is_breakdown(goal) || when == TWIN_RECURS_SOMETIMES ||
             method_works(goal, tester, original, TWIN_TEST_DEVICE, when))) {
            return;
        }
    }
    goal->method = TWIN_TEST_CHECK;
}
