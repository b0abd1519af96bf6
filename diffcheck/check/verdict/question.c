/* Runs the device again, to learn what its fault depends on. */
#include "core/option.h"
#include "core/os.h"
#include "diffcheck/check/verdict/verdict.h"

#include <stdlib.h>
#include <string.h>

static const char *const maths_options[] = {
    "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
    "-cl-mad-enable",        "-cl-no-signed-zeros",           "-cl-denorms-are-zero",
};

bool twin_inquiry_can_question(const twin_inquiry *inquiry)
{
    return inquiry->device && twin_runner_has_device(inquiry->runner);
}

/* Appends the options other than `dropped`, which may be NULL. Whether that was among them. */
static bool write_without(twin_text *out, const char *options, const char *dropped)
{
    char *store = malloc(strlen(options) + 1);
    out->failed |= !store;
    twin_option_reader reader = {.next = options, .store = store};
    bool found = false;
    for (const char *word = NULL; store && (word = twin_option_read(&reader));) {
        if (dropped && strcmp(word, dropped) == 0) {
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

void twin_inquiry_rerun(twin_inquiry *inquiry, const char *added, const char *dropped,
                        twin_time_limits limits, twin_outcome *out)
{
    twin_result *result = inquiry->result;
    twin_launch launch = inquiry->launch;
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
    twin_runner_run(inquiry->runner, NULL, &launch, limits, out);
}

static const char *verdict_on(twin_inquiry *inquiry, const twin_outcome *outcome)
{
    if (outcome->step != TWIN_STEP_DONE) {
        return outcome->status == TWIN_ERR_TIMEOUT ? "it does not finish" : "it fails";
    }
    if (inquiry->device->step == TWIN_STEP_DONE &&
        !twin_inquiry_differ(inquiry, inquiry->device, outcome)) {
        return "the same wrong result";
    }
    bool is_right =
        !twin_inquiry_differ(inquiry, inquiry->twin, outcome) ||
        twin_inquiry_rule(inquiry, &inquiry->view, (twin_party){outcome, "device"}).kind ==
            TWIN_RULING_ALLOWED;
    return is_right ? "the result is right" : "a different wrong result";
}

static const char *ask(twin_inquiry *inquiry, const char *added, const char *dropped,
                       twin_time_limits limits)
{
    twin_outcome outcome;
    twin_inquiry_rerun(inquiry, added, dropped, limits, &outcome);
    const char *answer = verdict_on(inquiry, &outcome);
    twin_outcome_release(&outcome);
    return answer;
}

const char *twin_inquiry_question(twin_inquiry *inquiry, twin_time_limits limits)
{
    twin_result *result = inquiry->result;
    const twin_source *source = &inquiry->launch.source;
    const char *lines = result->suppressed ? "the kernel is clean, but for what is suppressed\n"
                                           : "the kernel is clean\n";
    bool asks = twin_inquiry_can_question(inquiry);
    if (asks && inquiry->device->step == TWIN_STEP_DONE) {
        lines = twin_result_format(result, "%srun again: %s\n", lines,
                                   ask(inquiry, NULL, NULL, limits));
    }
    if (asks && !has_option(source, "-cl-opt-disable")) {
        lines = twin_result_format(result, "%swith -cl-opt-disable: %s\n", lines,
                                   ask(inquiry, "-cl-opt-disable", NULL, limits));
    }
    for (size_t i = 0; asks && i < TWIN_COUNT(maths_options); i++) {
        if (has_option(source, maths_options[i])) {
            lines = twin_result_format(result, "%swithout %s: %s\n", lines, maths_options[i],
                                       ask(inquiry, NULL, maths_options[i], limits));
        }
    }
    return twin_result_format(result, "%sdevice: %s; driver: %s", lines, result->device_version,
                              result->driver_version);
}

static twin_status time_device(twin_inquiry *inquiry, const twin_launch *launch, double limit,
                               double *seconds)
{
    twin_time_limits limits = {twin_check_build_seconds(&inquiry->request->options), limit};
    double start = twin_clock_now();
    twin_outcome outcome;
    twin_runner_run(inquiry->runner, NULL, launch, limits, &outcome);
    *seconds = twin_clock_now() - start;
    twin_status status = outcome.status;
    twin_outcome_release(&outcome);
    return status;
}

twin_status twin_inquiry_calibrate(twin_inquiry *inquiry, double *slowness)
{
    enum {
        ITEMS = 16,
        TURNS = 8192,
        IDLE_SECONDS = 5,
        BUSY_SECONDS = 30
    };
    static const char text[] = "__kernel void twin_pace(__global uint *values, uint turns)\n"
                               "{\n"
                               "    uint x = values[get_global_id(0)];\n"
                               "    for (uint i = 0; i < turns; i++)\n"
                               "        x = x * 5 + (x >> 3) + i;\n"
                               "    values[get_global_id(0)] = x;\n"
                               "}\n";
    uint32_t values[ITEMS] = {0};
    twin_source_file file = {"pace.cl", text, sizeof text - 1};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_memory memory = {"values", values, sizeof values, NULL};
    uint32_t turns = 0;
    twin_arg args[] = {{.kind = TWIN_PARAM_BUFFER, .size = sizeof values},
                       {TWIN_PARAM_VALUE, &turns, sizeof turns, .memory = TWIN_NO_MEMORY}};
    twin_range range = {.dims = 1, .global = {ITEMS, 1, 1}, .local = {1, 1, 1}};
    twin_launch launch = {{&unit, 1}, {"twin_pace", range, args, TWIN_COUNT(args)}, &memory, 1};

    /* The first run does no work, and has the build in it. */
    double seconds = 0;
    twin_status status = time_device(inquiry, &launch, IDLE_SECONDS, &seconds);
    if (status != TWIN_OK || !slowness) {
        return status;
    }
    turns = TURNS;
    time_device(inquiry, &launch, BUSY_SECONDS, &seconds);
    twin_view view;
    status = twin_view_open(&view, &launch, &inquiry->view.target, NULL);
    if (status == TWIN_OK) {
        status = twin_view_inspect(&view, (twin_inspect_options){0});
    }
    if (status == TWIN_OK) {
        *slowness = seconds / view.report->seconds;
    }
    twin_view_release(&view);
    return status;
}
