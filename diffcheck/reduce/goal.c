/* Tests a specimen with the checker's own stages, the cheap ones first, and with no compiled twin.
 */
#include "diffcheck/reduce/goal.h"

#include "core/os.h"
#include "diffcheck/check/verdict/verdict.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A step may make an endless loop, so a specimen gets a multiple of its parent's time. */
static const double least_inspect_seconds = 0.5;
static const double inspect_margin = 4;
static const double parse_margin = 10; /* which shows how busy the machine is now */

/* A launch has hung when it takes this much longer than any that finished. */
static const double least_launch_seconds = 1.5;
static const double launch_margin = 2;
static const double least_build_seconds = 30;
static const double build_over_launch = 10;
static const double launch_over_inspection = 50;

enum {
    STEADY_RUNS = 3, /* a failure that is not flaky must show in each */
    FLAKY_RUNS = 12, /* one that is must show twice in these, and once in the first half */
    FLAKY_HITS = 2
};

static twin_check_request request_for(const twin_goal *goal, const twin_specimen *specimen)
{
    twin_check_request request = {.launch = &specimen->launch,
                                  .target = goal->target,
                                  .module = specimen->module,
                                  .signature = specimen->signature,
                                  .facts = specimen->facts,
                                  .options = *goal->options};
    request.options.quick = false;
    return request;
}

twin_status twin_goal_check(const twin_goal *goal, twin_runner *runner,
                            const twin_specimen *specimen, twin_result *result,
                            twin_check_outputs *outputs)
{
    const twin_check_request request = request_for(goal, specimen);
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
        kinds |= finding->verdict != TWIN_VERDICT_MATCH ? UINT64_C(1) << finding->kind : 0;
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

bool twin_goal_is_met(const twin_goal *goal, const twin_result *result, const twin_outcome *device)
{
    /* A smaller kernel may show whose fault a mismatch is. */
    const bool is_settled = goal->verdict == TWIN_VERDICT_MISMATCH &&
                            twin_result_verdict(result) == TWIN_VERDICT_DEVICE_BUG;
    if ((twin_result_verdict(result) != goal->verdict && !is_settled) ||
        (kinds_of(result) & ~goal->kinds)) {
        return false;
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_finding *finding = &result->findings[i];
        if (finding->kind == goal->kind && finding->verdict == twin_result_verdict(result) &&
            (is_breakdown(goal)
                 ? fails_alike(goal, device)
                 : strncmp(variable_of(finding), goal->symptom, TWIN_SYMPTOM_BYTES - 1) == 0)) {
            return true;
        }
    }
    return false;
}

/* One specimen's test. */
typedef struct trial {
    const twin_goal *goal;
    twin_bench *bench;
    twin_specimen *specimen;
    twin_inquiry inquiry;
} trial;

/* Whether the launch ends in its time, or has a fault that stops it. */
static bool inspect(trial *t)
{
    const twin_specimen *parent = t->specimen->parent;
    twin_inspect_options options = {.seconds = TWIN_DEFAULT_BUILD_SECONDS};
    if (parent) {
        options.seconds = least_inspect_seconds + (inspect_margin * parent->inspect_seconds) +
                          (parse_margin * t->specimen->parse_seconds);
    }
    twin_view *view = &t->inquiry.view;
    if (twin_view_inspect(view, options) != TWIN_OK) {
        return false;
    }
    t->specimen->inspect_seconds = view->report->seconds;
    return view->report->complete ||
           (view->report->fault_count && view->report->seconds < options.seconds);
}

static twin_tried try_kernel(trial *t)
{
    const twin_inspect_report *report = t->inquiry.view.report;
    bool hangs = false;
    for (size_t i = 0; i < report->fault_count; i++) {
        hangs |= report->faults[i].kind == TWIN_FINDING_HANG;
    }
    /* The full check gives an endless loop far longer, and is left for the end. */
    if (hangs || t->goal->kind == TWIN_FINDING_HANG) {
        return hangs && t->goal->kind == TWIN_FINDING_HANG && report->fault_count == 1
                   ? TWIN_TRIED_FAILS
                   : TWIN_TRIED_INVALID;
    }
    twin_inquiry_examine(&t->inquiry);
    return twin_goal_is_met(t->goal, t->inquiry.result, &t->inquiry.own_device)
               ? TWIN_TRIED_FAILS
               : TWIN_TRIED_INVALID;
}

static void run_device(trial *t, twin_outcome *out)
{
    const double usual = least_launch_seconds + (launch_margin * t->bench->slowest);
    const twin_time_limits limits = {fmin(twin_check_build_seconds(t->goal->options),
                                          fmax(least_build_seconds, build_over_launch * usual)),
                                     usual +
                                         (launch_over_inspection * t->specimen->inspect_seconds)};
    const double start = twin_clock_now();
    if (t->goal->recurrence == TWIN_RECURS_AFRESH) {
        twin_runner_close_device(t->bench->runner);
    }
    twin_runner_run(t->bench->runner, NULL, &t->inquiry.launch, limits, out);
    if (out->status != TWIN_ERR_TIMEOUT) {
        t->bench->slowest = fmax(t->bench->slowest, twin_clock_now() - start);
    }
}

/* The checks that are too dear for every specimen: other address widths and sub-group sizes. */
static bool is_blameless(trial *t)
{
    twin_inquiry_examine(&t->inquiry);
    return t->inquiry.standing == TWIN_KERNEL_CLEAN && !twin_result_is_failure(t->inquiry.result) &&
           (t->goal->verdict != TWIN_VERDICT_DEVICE_BUG || !twin_inquiry_excuse(&t->inquiry));
}

static bool is_wrong(trial *t, const twin_outcome *device)
{
    twin_inquiry *inquiry = &t->inquiry;
    const twin_party actual = {device, "device"};
    const twin_outcome *twin = inquiry->view.has_bound ? NULL : twin_view_outcome(&inquiry->view);
    if (device->step != TWIN_STEP_DONE || (twin && !twin_inquiry_differ(inquiry, twin, device))) {
        return false;
    }
    const char *doubt = NULL;
    return is_blameless(t) &&
           twin_inquiry_rule(inquiry, &inquiry->view, actual).kind == TWIN_RULING_OUTSIDE &&
           !twin_inquiry_find_sub_group(inquiry, actual, &doubt) && !doubt;
}

static bool shows_failure(trial *t)
{
    twin_outcome device;
    run_device(t, &device);
    const bool shows = is_breakdown(t->goal) ? fails_alike(t->goal, &device) && is_blameless(t)
                                             : is_wrong(t, &device);
    twin_outcome_release(&device);
    return shows;
}

/* A second run needs no second build, and keeps the reduction from drifting to a rare failure. */
static bool keeps_failing(trial *t)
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

static twin_tried try_check(trial *t)
{
    twin_result result = {0};
    twin_check_outputs outputs = {0};
    const bool met =
        twin_goal_check(t->goal, t->bench->runner, t->specimen, &result, &outputs) == TWIN_OK &&
        twin_goal_is_met(t->goal, &result, &outputs.device);
    twin_check_outputs_release(&outputs);
    twin_result_release(&result);
    return met ? TWIN_TRIED_FAILS : TWIN_TRIED_CURED;
}

/* A kernel that no longer stores anything is not worth a build. */
static bool has_lost_output(trial *t)
{
    const twin_outcome *twin = twin_view_outcome(&t->inquiry.view);
    twin_specimen *specimen = t->specimen;
    for (size_t i = 0; twin && i < twin->memory_count; i++) {
        specimen->has_output |= twin->changed[i] != NULL;
    }
    return !is_breakdown(t->goal) && specimen->parent && specimen->parent->has_output &&
           !specimen->has_output;
}

static twin_tried run_stages(trial *t)
{
    const twin_goal *goal = t->goal;
    if (twin_stage_fit(&t->inquiry) != TWIN_OK || t->inquiry.closed) {
        return TWIN_TRIED_INVALID;
    }
    twin_stage_layout(&t->inquiry);
    if (t->inquiry.closed) {
        return twin_goal_is_met(goal, t->inquiry.result, &t->inquiry.own_device)
                   ? TWIN_TRIED_FAILS
                   : TWIN_TRIED_INVALID;
    }
    if (!inspect(t)) {
        return TWIN_TRIED_INVALID;
    }
    if (goal->test == TWIN_TEST_KERNEL) {
        return try_kernel(t);
    }
    const bool must_be_clean = !goal->has_suppressed && !goal->options->assumed.lockstep &&
                               goal->verdict != TWIN_VERDICT_KERNEL_BUG;
    if (must_be_clean && !twin_view_is_clean(&t->inquiry.view)) {
        return TWIN_TRIED_INVALID;
    }
    if (goal->test == TWIN_TEST_CHECK) {
        return try_check(t);
    }
    if (!twin_view_is_complete(&t->inquiry.view) || has_lost_output(t)) {
        return TWIN_TRIED_INVALID;
    }
    return keeps_failing(t) ? TWIN_TRIED_FAILS : TWIN_TRIED_CURED;
}

twin_tried twin_goal_try(const twin_goal *goal, twin_bench *bench, twin_specimen *specimen)
{
    const twin_check_request request = request_for(goal, specimen);
    twin_result result = {0};
    trial t = {
        goal, bench, specimen, {bench->runner, &request, &result, .launch = specimen->launch}};
    const twin_tried tried = run_stages(&t);
    twin_view_release(&t.inquiry.view);
    twin_outcome_release(&t.inquiry.own_device);
    twin_result_release(&result);
    return tried;
}

static bool test_works(twin_goal *goal, twin_bench *bench, twin_specimen *specimen,
                       twin_goal_test test, twin_recurrence recurrence)
{
    goal->test = test;
    goal->recurrence = recurrence;
    return twin_goal_try(goal, bench, specimen) == TWIN_TRIED_FAILS;
}

void twin_goal_set(twin_goal *goal, twin_bench *bench, twin_specimen *specimen,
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
    const bool is_devices = is_breakdown(goal) || goal->kind == TWIN_FINDING_WRONG_RESULT;
    if (!is_devices && test_works(goal, bench, specimen, TWIN_TEST_KERNEL, TWIN_RECURS_ALWAYS)) {
        return;
    }
    for (twin_recurrence when = TWIN_RECURS_ALWAYS;
         when <= TWIN_RECURS_SOMETIMES && is_devices && twin_runner_has_device(bench->runner);
         when++) {
        /* Twice where that is cheap, since a wrong answer here misleads all that follows. */
        if (test_works(goal, bench, specimen, TWIN_TEST_DEVICE, when) &&
            (is_breakdown(goal) || when == TWIN_RECURS_SOMETIMES ||
             test_works(goal, bench, specimen, TWIN_TEST_DEVICE, when))) {
            return;
        }
    }
    goal->test = TWIN_TEST_CHECK;
}
