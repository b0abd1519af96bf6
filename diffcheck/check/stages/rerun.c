/* Runs the device again, to learn what its fault depends on. */
#include "core/option.h"
#include "core/os/machine.h"
#include "diffcheck/check/stages/stages.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const maths_options[] = {
    "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
    "-cl-mad-enable",        "-cl-no-signed-zeros",           "-cl-denorms-are-zero",
};

bool twin_check_can_rerun(const twin_check_state *check)
{
    return check->device && twin_runner_has_device(check->runner);
}

/* Appends the options other than those in the list `dropped`, which may be NULL. Whether it left
 * any out. */
static bool write_without(twin_text *out, const char *options, const char *dropped)
{
    char *store = malloc(strlen(options) + 1);
    out->failed |= !store;
    twin_option_reader reader = {.next = options, .store = store};
    bool found = false;
    for (const char *word = NULL; store && (word = twin_option_read(&reader));) {
        const char *at = dropped && word[0] == '-' ? strstr(dropped, word) : NULL;
        if (at && (at == dropped || at[-1] == ' ') && strcspn(at, " ") == strlen(word)) {
            found = true;
        } else {
            twin_option_write(out, word);
            twin_text_add(out, " ");
        }
    }
    free(store);
    return found;
}

static bool has_option(const twin_source *source, const char *option)
{
    twin_text unused = {0};
    bool found = false;
    for (size_t i = 0; i < source->unit_count; i++) {
        found |= write_without(&unused, source->units[i].options, option);
    }
    twin_text_release(&unused);
    return found;
}

void twin_check_rerun(twin_check_state *check, const char *added, const char *dropped,
                      twin_time_limits limits, twin_outcome *out)
{
    twin_result *result = check->result;
    twin_launch launch = check->launch;
    twin_source_unit *units = twin_arena_copy(&result->arena, launch.source.units,
                                              launch.source.unit_count * sizeof *units);
    for (size_t i = 0; units && (added || dropped) && i < launch.source.unit_count; i++) {
        twin_text text = {0};
        write_without(&text, units[i].options, dropped);
        units[i].options =
            twin_result_format(result, "%s%s", twin_text_string(&text), added ? added : "");
        result->failed |= text.failed;
        twin_text_release(&text);
    }
    result->failed |= !units;
    launch.source.units = units ? units : launch.source.units;
    twin_runner_run(check->runner, NULL, &launch, limits, out);
}

static twin_rerun classify(twin_check_state *check, const twin_outcome *outcome)
{
    if (outcome->step != TWIN_STEP_DONE) {
        return outcome->status == TWIN_ERR_TIMEOUT ? TWIN_RERUN_HANGS : TWIN_RERUN_FAILS;
    }
    if (check->device->step == TWIN_STEP_DONE &&
        !twin_check_differ(check, check->device, outcome)) {
        return TWIN_RERUN_SAME;
    }
    if (!twin_check_differ(check, check->twin, outcome)) {
        return TWIN_RERUN_RIGHT;
    }
    static const twin_rerun by_answer[] = {[TWIN_BOUNDS_ALLOWED] = TWIN_RERUN_RIGHT,
                                           [TWIN_BOUNDS_UNDECIDED] = TWIN_RERUN_UNDECIDED,
                                           [TWIN_BOUNDS_OUTSIDE] = TWIN_RERUN_DIFFERENT};
    return by_answer
        [twin_check_test_bounds(check, &check->exam, (twin_named_outcome){outcome, "device"}).kind];
}

/* Gives the answer in words, and as a value in `answer`. */
static const char *ask(twin_check_state *check, const char *added, const char *dropped,
                       twin_time_limits limits, twin_rerun *answer)
{
    static const char *const phrases[] = {[TWIN_RERUN_SAME] = "the same wrong result",
                                          [TWIN_RERUN_DIFFERENT] = "a different wrong result",
                                          [TWIN_RERUN_RIGHT] = "the result is right",
                                          [TWIN_RERUN_UNDECIDED] =
                                              "another result, which cannot be judged",
                                          [TWIN_RERUN_FAILS] = "it fails",
                                          [TWIN_RERUN_HANGS] = "it does not finish"};
    twin_outcome outcome;
    twin_check_rerun(check, added, dropped, limits, &outcome);
    *answer = classify(check, &outcome);
    twin_outcome_release(&outcome);
    return phrases[*answer];
}

static bool is_cured_without(twin_check_state *check, const twin_bounds_test *before,
                             const char *options)
{
    twin_outcome outcome;
    twin_check_rerun(check, NULL, options, twin_check_device_limits(check), &outcome);
    bool is_cured = outcome.step == TWIN_STEP_DONE;
    if (is_cured) {
        twin_bounds_test after =
            twin_check_test_bounds(check, &check->exam, (twin_named_outcome){&outcome, "device"});
        is_cured = after.status == TWIN_OK && after.kind != TWIN_BOUNDS_OUTSIDE &&
                   (before->kind == TWIN_BOUNDS_OUTSIDE || !after.total.differing_far);
    }
    twin_outcome_release(&outcome);
    return is_cured;
}

const char *twin_check_find_ruinous_options(twin_check_state *check, const twin_bounds_test *test)
{
    const char *all = NULL;
    size_t count = 0;
    for (size_t i = 0; twin_check_can_rerun(check) && i < TWIN_COUNT(maths_options); i++) {
        const char *option = maths_options[i];
        if (!has_option(&check->launch.source, option)) {
            continue;
        }
        if (is_cured_without(check, test, option)) {
            return option;
        }
        all = count++ ? twin_result_format(check->result, "%s %s", all, option) : option;
    }
    return count > 1 && is_cured_without(check, test, all) ? all : NULL;
}

const char *twin_check_describe_reruns(twin_check_state *check, twin_time_limits limits)
{
    twin_result *result = check->result;
    const twin_source *source = &check->launch.source;
    const char *lines = result->suppressed ? "the kernel is clean, but for what is suppressed\n"
                                           : "the kernel is clean\n";
    bool asks = twin_check_can_rerun(check);
    if (asks && check->device->step == TWIN_STEP_DONE) {
        lines = twin_result_format(result, "%srun again: %s\n", lines,
                                   ask(check, NULL, NULL, limits, &result->repeated));
    }
    if (asks && !has_option(source, "-cl-opt-disable")) {
        lines =
            twin_result_format(result, "%swith -cl-opt-disable: %s\n", lines,
                               ask(check, "-cl-opt-disable", NULL, limits, &result->unoptimised));
    }
    for (size_t i = 0; asks && i < TWIN_COUNT(maths_options); i++) {
        if (has_option(source, maths_options[i])) {
            lines =
                twin_result_format(result, "%swithout %s: %s\n", lines, maths_options[i],
                                   ask(check, NULL, maths_options[i], limits, &(twin_rerun){0}));
        }
    }
    return twin_result_format(result, "%sdevice: %s; driver: %s", lines, result->device_version,
                              result->driver_version);
}

/* A launch's time, with the driver's overhead. If it fails, the result is skipped and that is -1.
 */
static double time_device(twin_check_state *check, const twin_launch *launch)
{
    const twin_check_options limits = {.build_timeout = check->request->options.build_timeout};
    double start = twin_clock_now();
    twin_outcome outcome;
    twin_runner_run(check->runner, NULL, launch, twin_device_limits(&limits, (twin_launch_cost){0}),
                    &outcome);
    bool has_run = outcome.step == TWIN_STEP_DONE;
    if (!has_run) {
        check->result->is_device_unusable = true;
        const char *error = twin_text_string(&outcome.error);
        twin_result_skip(check->result,
                         "the device is unusable, as it cannot run a trivial kernel either: %.*s",
                         (int)strcspn(error, "\n"), error);
    }
    twin_outcome_release(&outcome);
    return has_run ? twin_clock_now() - start : -1;
}

bool twin_check_device_is_usable(twin_check_state *check, double *slowness)
{
    enum {
        ITEMS = 16,
        ITERATIONS = 8192
    };
    /* The constant is new each time, so that the driver's cache cannot hide a broken compiler. */
    const char *text = twin_result_format(check->result,
                                          "__kernel void " TWIN_TRIVIAL_KERNEL
                                          "(__global uint *values, uint iterations)\n"
                                          "{\n"
                                          "    uint x = values[get_global_id(0)];\n"
                                          "    for (uint i = 0; i < iterations; i++)\n"
                                          "        x = x * 5 + (x >> 3) + i;\n"
                                          "    values[get_global_id(0)] = x + %" PRIu32 "u;\n"
                                          "}\n",
                                          (uint32_t)(uint64_t)(twin_clock_now() * 1e6));
    uint32_t values[ITEMS] = {0}, iterations = 0;
    twin_source_file file = {TWIN_TRIVIAL_KERNEL, text, strlen(text)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_memory memory = {"values", values, sizeof values, NULL};
    twin_arg args[] = {
        {.kind = TWIN_PARAM_BUFFER, .size = sizeof values},
        {TWIN_PARAM_VALUE, &iterations, sizeof iterations, .memory = TWIN_NO_MEMORY}};
    twin_range range = {.dims = 1, .global = {ITEMS, 1, 1}, .local = {1, 1, 1}};
    twin_launch launch = {
        {&unit, 1}, {TWIN_TRIVIAL_KERNEL, range, args, TWIN_COUNT(args)}, &memory, 1};

    /* The first run does no work, and has the build in it. */
    double seconds = time_device(check, &launch);
    if (seconds < 0 || !slowness) {
        return seconds >= 0;
    }
    iterations = ITERATIONS;
    seconds = time_device(check, &launch);
    twin_examination exam;
    if (twin_examination_open(&exam, &launch, &check->exam.target, NULL) == TWIN_OK &&
        twin_examination_run(&exam, (twin_inspect_options){0}) == TWIN_OK) {
        *slowness = seconds / exam.report->seconds;
    }
    twin_examination_release(&exam);
    return seconds >= 0;
}
