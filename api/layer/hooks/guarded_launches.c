/* Reports of repairs: passes each launch of the guarded driver's to the checker, once it has ended.
 * What the program gets has been settled by then. */
#include "api/icd/guard/guard.h"
#include "api/layer/hooks/capture.h"
#include "api/layer/recipe.h"

#include <stdlib.h>

/* The launch that this thread is in, from when the device has been asked to run it. */
static _Thread_local struct {
    twin_capture *capture;
    const char *reason, *build_log; /* in the capture's arena */
} current;

/* NULL for want of memory. The launch is UNCHECKED if the user has left it out. */
static twin_capture *begin(cl_device_id device, const char *kernel, const twin_source *source)
{
    twin_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        return NULL;
    }
    twin_build build = {0};
    for (size_t i = 0; source && i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        const twin_text text = {(char *)unit->files->text, .length = unit->files->length};
        twin_recipe_add_unit(&build.recipe, &text, unit->options, NULL, 0);
    }
    capture->notice.program = build.key = twin_cache_key_of(build.recipe.data, build.recipe.length);
    capture->call.kernel = kernel;
    current.reason = twin_capture_number(capture);
    current.build_log = "";
    capture->notice.role = current.reason ? TWIN_LAUNCH_UNCHECKED : TWIN_LAUNCH_OBSERVED;
    if (build.recipe.failed ||
        !twin_link_register(device, device->real ? &device->real->profile : &device->profile,
                            source ? &build : NULL, &capture->notice.device)) {
        twin_capture_destroy(capture);
        capture = NULL;
    }
    twin_text_release(&build.recipe);
    return capture;
}

/* The request's call does not outlive the observation. */
static bool copy_call(twin_capture *capture, const twin_call *call)
{
    twin_arg *args = twin_arena_copy(&capture->arena, call->args, call->arg_count * sizeof *args);
    bool is_whole = args != NULL;
    for (size_t i = 0; is_whole && i < call->arg_count; i++) {
        if (args[i].kind == TWIN_PARAM_VALUE) {
            args[i].value = twin_arena_copy(&capture->arena, args[i].value, args[i].size);
            is_whole = args[i].value != NULL;
        }
    }
    capture->call = (twin_call){call->kernel, call->range, args, is_whole ? call->arg_count : 0};
    return is_whole;
}

static bool take_snapshots(twin_capture *capture, const twin_launch *launch,
                           const twin_outcome *observed)
{
    capture->parts = TWIN_NEW_ARRAY(&capture->arena, twin_part, launch->memory_count);
    capture->snapshots = TWIN_NEW_ARRAY(&capture->arena, twin_snapshot, launch->memory_count);
    if (!capture->parts || !capture->snapshots || !copy_call(capture, &launch->call)) {
        return false;
    }
    capture->part_count = launch->memory_count;
    for (size_t i = 0; i < launch->memory_count; i++) {
        capture->parts[i].size = capture->snapshots[i].size = launch->memories[i].size;
    }
    if (!twin_capture_reserve(capture)) {
        return false;
    }
    for (size_t i = 0; i < launch->memory_count; i++) {
        const twin_snapshot *snapshot = &capture->snapshots[i];
        memcpy(capture->space + snapshot->before, launch->memories[i].bytes, snapshot->size);
        if (observed->step == TWIN_STEP_DONE) {
            memcpy(capture->space + snapshot->after, twin_outcome_bytes(observed, launch, i),
                   snapshot->size);
        }
    }
    return true;
}

static void observe(void *device, const twin_check_request *request)
{
    const twin_launch *launch = request->launch;
    const twin_outcome *observed = request->observed;
    twin_capture *capture = current.capture = begin(device, launch->call.kernel, &launch->source);
    if (!capture || current.reason) {
        return;
    }
    if (!take_snapshots(capture, launch, observed)) {
        capture->notice.role = TWIN_LAUNCH_UNCHECKED;
        capture->notice.gap = TWIN_GAP_RESOURCES;
        current.reason = TWIN_NO_ROOM_FOR_SNAPSHOTS;
    } else if (observed->step != TWIN_STEP_DONE) {
        capture->notice.failed_step = observed->step;
        capture->notice.failure = observed->status;
        current.reason =
            twin_arena_format(&capture->arena, "%s", twin_text_string(&observed->error));
        current.build_log =
            twin_arena_format(&capture->arena, "%s", twin_text_string(&observed->build_log));
    }
}

/* For a launch that the device was not asked to run, or that nothing was compared for. */
static void explain(twin_capture *capture, const twin_run *run, const char *why)
{
    twin_launch_notice *notice = &capture->notice;
    const bool is_unverified = !run || run->fallback == TWIN_REASON_UNVERIFIED;
    if (run && run->kept != TWIN_MODE_DEVICE) {
        notice->role = TWIN_LAUNCH_SKIPPED;
        current.reason = twin_arena_format(&capture->arena, "%s: %s",
                                           run->kept ? "the twin ran it" : "it failed", why);
    } else {
        notice->role = TWIN_LAUNCH_UNCHECKED;
        notice->gap = is_unverified ? TWIN_GAP_UNSUPPORTED : TWIN_GAP_NONE;
        current.reason = is_unverified ? why : "left out by the policy";
    }
}

static void conclude(cl_device_id device, const char *kernel, const twin_run *run, const char *why)
{
    twin_binaries_note_source();
    twin_capture *capture = current.capture ? current.capture : begin(device, kernel, NULL);
    if (capture && !current.capture && !current.reason) {
        explain(capture, run, why);
    }
    current.capture = NULL;
    if (!capture) {
        return;
    }
    capture->call.kernel = kernel;
    capture->notice.is_repaired = run && run->kept == TWIN_MODE_HOST;
    const bool is_observed = capture->notice.role == TWIN_LAUNCH_OBSERVED;
    if (!is_observed) {
        capture->call.arg_count = capture->part_count = 0;
    }
    twin_capture_announce(capture, current.reason ? current.reason : "",
                          current.build_log ? current.build_log : "");
    if (is_observed) {
        twin_capture_end(capture);
    } else {
        twin_capture_destroy(capture);
    }
}

void twin_layer_report_guarded_launches(void)
{
    twin_guard_layer.observe = observe;
    twin_guard_layer.conclude = conclude;
}
