/* A launch under a policy: on the device where that can be relied on, and else on the twin.
 *
 * A step that finds the device of no use sets the launch's cause, and the twin then runs. A step
 * fails only for the caller's own mistake, or where the twin could not restore the buffers. */
#include "api/runtime/runtime.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/range.h"

#include <string.h>

enum {
    MOST_FAILURES = 3 /* in a row, before a kernel or program is kept from the device */
};

/* How much slower than a device the twin is taken to be, until that has been measured. */
static const double guessed_gpu_ratio = 50, guessed_cpu_ratio = 2;

static void decline(twin_guarded_launch *guarded, twin_reason reason, const char *message)
{
    twin_cause_set(&guarded->cause, reason, message);
}

static bool is_refused(twin_guarded_launch *guarded, const twin_cause *standing)
{
    if (standing->reason) {
        decline(guarded, standing->reason, twin_text_string(&standing->message));
    }
    return standing->reason != TWIN_REASON_NONE;
}

/* Takes the latest error as the cause, and holds it against a kernel or program. An error may pass;
 * a crash or a hang is too dear to risk again. */
static twin_status failure_note(twin_guarded_launch *guarded, twin_status failure,
                                twin_reason reason, twin_refusal *refusal)
{
    bool is_fatal = failure == TWIN_ERR_CRASH || failure == TWIN_ERR_TIMEOUT;
    decline(guarded, twin_reason_of(failure, reason), twin_last_error());
    if (is_fatal || failure == TWIN_ERR_BUILD || ++refusal->failures == MOST_FAILURES) {
        twin_cause_set(&refusal->cause, guarded->cause.reason, twin_last_error());
    }
    return is_fatal ? twin_context_lose_device(guarded->context, failure) : TWIN_OK;
}

/* A device that is only full is still of use for other launches. */
static twin_status transfer_failed(twin_guarded_launch *guarded, twin_status failure)
{
    decline(guarded, twin_reason_of(failure, TWIN_REASON_DEVICE_LOST), twin_last_error());
    return failure == TWIN_ERR_MEMORY ? TWIN_OK
                                      : twin_context_lose_device(guarded->context, failure);
}

/* What was verified on other terms, such as a wider tolerance, does not count. */
static twin_status trust_find(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    const twin_program *program = kernel->program;
    twin_text terms = {0};
    twin_check_options_write(&guarded->checks, &terms);
    if (kernel->hand_written.function) {
        twin_text_add(&terms, "\nhand-written");
    }
    twin_status status = twin_text_status(&terms);
    if (status == TWIN_OK && (!kernel->trust || strcmp(twin_text_string(&terms),
                                                       twin_text_string(&kernel->terms)) != 0)) {
        twin_trust_subject subject = {program->key, kernel->signature->name, terms.data,
                                      twin_path_name(program->source.units[0].files[0].name),
                                      &program->views[TWIN_SIDE_DEVICE].target};
        status = twin_trust_find(guarded->context->trust, &subject, &kernel->trust);
    }
    twin_text_release(&kernel->terms);
    kernel->terms = terms;
    return status;
}

static twin_status program_ready(twin_guarded_launch *guarded)
{
    twin_program *program = guarded->kernel->program;
    twin_kernel_view *view = &guarded->kernel->views[TWIN_SIDE_DEVICE];
    twin_backend *device = guarded->context->backends[TWIN_SIDE_DEVICE];
    twin_context_limit_calls(guarded->context, TWIN_CALL_BUILD);
    twin_status status = twin_program_build(program, TWIN_SIDE_DEVICE);
    if (status == TWIN_OK && !view->has_limits) {
        status = device->ops->kernel_limits(device, program->views[TWIN_SIDE_DEVICE].built,
                                            view->signature->name, &view->limits);
        view->has_limits = status == TWIN_OK;
    }
    twin_context_limit_calls(guarded->context, TWIN_CALL_BRIEF);
    if (status == TWIN_OK) {
        program->refusal.failures = 0;
        return TWIN_OK;
    }
    bool is_built = program->views[TWIN_SIDE_DEVICE].built != NULL;
    return failure_note(guarded, status, TWIN_REASON_BUILD_FAILED,
                        is_built ? &guarded->kernel->refusal : &program->refusal);
}

/* Some drivers state a lower limit than they keep, so it is believed only once a launch has failed.
 * A kernel that can see its groups gets their size from us, so that the twin can repeat it. */
static void range_settle(twin_guarded_launch *guarded)
{
    const twin_kernel *kernel = guarded->kernel;
    const twin_kernel_view *view = &kernel->views[TWIN_SIDE_DEVICE];
    twin_range *range = &guarded->bound.call.range;
    twin_range_rules rules = {&kernel->program->views[TWIN_SIDE_DEVICE].target, &view->limits,
                              view->signature->required_local, view->facts->non_uniform_groups};
    if (view->facts->observes_groups) {
        twin_range_choose_local(range, &rules);
    }
    if (kernel->keeps_its_limit && twin_range_check(range, &rules) != TWIN_OK) {
        decline(guarded, TWIN_REASON_UNSUPPORTED, twin_last_error());
    }
}

static twin_status call_admit(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    const twin_program_view *view = &kernel->program->views[TWIN_SIDE_DEVICE];
    twin_kernel_facts facts = guarded->bound.facts;
    facts.unsupported = NULL;
    twin_status status =
        twin_call_fits(&guarded->bound.call, kernel->signature, &facts, &view->target);
    if (status == TWIN_OK && twin_module_global_bytes(view->module) &&
        twin_guarded_launch_has_twin(guarded)) {
        status = twin_fail(TWIN_ERR_UNSUPPORTED, "the program has global variables, which could be "
                                                 "neither verified nor restored on a device");
    }
    if (status == TWIN_ERR_UNSUPPORTED) {
        decline(guarded, TWIN_REASON_UNSUPPORTED, twin_last_error());
        return TWIN_OK;
    }
    status = status == TWIN_OK ? trust_find(guarded) : status;
    const char *objection = status == TWIN_OK ? twin_trust_objection(kernel->trust) : NULL;
    if (objection) {
        decline(guarded, TWIN_REASON_DISTRUSTED, objection);
    }
    return status;
}

/* The twin's time for the launch, on copies of what it writes; 0 if it fails. */
static double twin_seconds(twin_guarded_launch *guarded)
{
    twin_bound_call *bound = &guarded->bound;
    twin_storage **storages = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, bound->buffer_count);
    bool is_ready = storages && twin_guarded_launch_has_twin(guarded) &&
                    twin_journal_replay(&guarded->context->journal) == TWIN_OK;
    for (size_t i = 0; is_ready && i < bound->buffer_count; i++) {
        const twin_buffer *buffer = bound->buffers[i];
        is_ready = twin_buffer_new_storage(buffer, buffer->storage->bytes, &storages[i]) == TWIN_OK;
    }
    twin_launch_output output = {0};
    is_ready = is_ready &&
               twin_program_run(guarded->kernel->program, &guarded->kernel->hand_written,
                                &bound->call, storages, bound->buffer_count, &output) == TWIN_OK;
    for (size_t i = 0; storages && i < bound->buffer_count; i++) {
        twin_storage_release(storages[i]);
    }
    twin_text_release(&output.printed);
    return is_ready ? output.seconds : 0;
}

/* Asked while the device is still at a launch, past the least time limit. */
static double patience(void *context)
{
    twin_guarded_launch *guarded = context;
    return twin_guarded_launch_extension(
        guarded->context->settings.hang_seconds, guarded->kernel->program->build_seconds,
        twin_seconds(guarded), twin_trust_twin_ratio(guarded->kernel->trust));
}

/* A failed launch may have written a part of its buffers. */
static twin_status buffers_restore(twin_guarded_launch *guarded)
{
    const twin_bound_call *bound = &guarded->bound;
    bool has_spoilt_only_copy = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer *buffer = bound->buffers[i];
        if (bound->written[i] && buffer->current[TWIN_SIDE_HOST]) {
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
        has_spoilt_only_copy |= bound->written[i] && !buffer->current[TWIN_SIDE_HOST];
    }
    twin_status status = has_spoilt_only_copy ? twin_context_recover(guarded->context) : TWIN_OK;
    return status != TWIN_OK && guarded->context->backends[TWIN_SIDE_DEVICE]
               ? twin_context_lose_device(guarded->context, status)
               : status;
}

/* After some errors, a driver fails every later call. */
static bool device_answers(const twin_guarded_launch *guarded)
{
    twin_backend *device = guarded->context->backends[TWIN_SIDE_DEVICE];
    const twin_bound_call *bound = &guarded->bound;
    char byte;
    return !bound->buffer_count ||
           device->ops->buffer_read(device, bound->buffers[0]->on_device, 0, 1, &byte) == TWIN_OK;
}

static twin_status launch_failed(twin_guarded_launch *guarded, twin_status failure)
{
    twin_kernel *kernel = guarded->kernel;
    uint64_t most = kernel->views[TWIN_SIDE_DEVICE].limits.max_group_size;
    twin_status status = TWIN_OK;
    if (failure == TWIN_ERR_DEVICE && most &&
        twin_range_group_items(&guarded->bound.call.range) > most) {
        kernel->keeps_its_limit = true;
        range_settle(guarded);
    }
    if (!guarded->cause.reason) {
        status = failure_note(guarded, failure, TWIN_REASON_LAUNCH_FAILED, &kernel->refusal);
    }
    if (failure == TWIN_ERR_DEVICE && !device_answers(guarded)) {
        guarded->cause.reason = TWIN_REASON_DEVICE_LOST;
        status = twin_context_lose_device(guarded->context, failure);
    }
    return status == TWIN_OK ? buffers_restore(guarded) : status;
}

/* `seconds` is what the launch took, without moving buffers. */
static twin_status device_run(twin_guarded_launch *guarded, double *seconds)
{
    twin_backend *device = guarded->context->backends[TWIN_SIDE_DEVICE];
    bool isolates = guarded->context->settings.isolates;
    twin_status status = twin_bound_call_bring(&guarded->bound, TWIN_SIDE_DEVICE);
    if (status != TWIN_OK) {
        return transfer_failed(guarded, status);
    }
    if (isolates) {
        twin_worker_set_extension(device, patience, guarded);
    }
    double start = twin_clock_now();
    status = twin_kernel_run_on_device(guarded->kernel, &guarded->bound);
    *seconds = twin_clock_now() - start;
    if (isolates) {
        twin_worker_set_extension(device, NULL, NULL);
    }
    if (status != TWIN_OK) {
        return launch_failed(guarded, status);
    }
    guarded->kernel->refusal.failures = 0;
    return TWIN_OK;
}

/* The measured ratio is of the time in the kernel alone, which a driver may not tell. */
static double replay_estimate(const twin_guarded_launch *guarded, double launch_seconds)
{
    double in_kernel = guarded->kernel->last.run.device_seconds;
    double measured = twin_trust_twin_ratio(guarded->kernel->trust);
    bool is_cpu = guarded->context->device.entry.profile.type == TWIN_DEVICE_CPU;
    double guessed = is_cpu ? guessed_cpu_ratio : guessed_gpu_ratio;
    return (in_kernel > 0 ? in_kernel : launch_seconds) * (measured > 0 ? measured : guessed);
}

/* False if the launch wrote nothing, and so leaves nothing to be computed again. */
static bool buffers_strand(twin_guarded_launch *guarded)
{
    const twin_bound_call *bound = &guarded->bound;
    bool is_unrepeatable = bound->facts.uses_old_values || bound->facts.asks_for_sub_groups ||
                           guarded->kernel->has_fault;
    bool writes = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        is_unrepeatable |= bound->buffers[i]->is_unrepeatable;
    }
    for (size_t i = 0; i < bound->buffer_count; i++) {
        if (bound->written[i]) {
            twin_buffer_changed(bound->buffers[i], TWIN_SIDE_DEVICE);
            bound->buffers[i]->is_unrepeatable = is_unrepeatable;
            writes = true;
        }
    }
    return writes;
}

/* The results stay on the device. */
static twin_status run_trusted(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_journal *journal = &guarded->context->journal;
    twin_bound_call *bound = &guarded->bound;
    twin_journal_entry *entry = NULL;
    double seconds = 0;
    twin_status status =
        twin_journal_draft_launch(journal, kernel->program, &bound->call,
                                  twin_bound_call_storages(bound), bound->buffer_count, &entry);
    status = status == TWIN_OK ? device_run(guarded, &seconds) : status;
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    if (buffers_strand(guarded)) {
        twin_journal_enter_launch(journal, entry, replay_estimate(guarded, seconds));
    }
    twin_trust_ran(kernel->trust, seconds);
    kernel->last.run.kept = TWIN_MODE_DEVICE;
    kernel->last.run.reason = "it ran on the device alone";
    return TWIN_OK;
}

/* A faulty device may also write to a buffer that the kernel only reads. */
static twin_status results_download(twin_guarded_launch *guarded, bool with_inputs,
                                    twin_storage **results)
{
    const twin_bound_call *bound = &guarded->bound;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        if (bound->written[i] || with_inputs) {
            status = twin_buffer_download(bound->buffers[i], &results[i]);
        }
    }
    status = status == TWIN_OK ? status : transfer_failed(guarded, status);
    return status == TWIN_OK && guarded->cause.reason ? buffers_restore(guarded) : status;
}

static void keep_unverified(twin_guarded_launch *guarded, twin_storage **results, double seconds)
{
    twin_kernel *kernel = guarded->kernel;
    const char *unsupported = kernel->views[TWIN_SIDE_DEVICE].facts->unsupported;
    twin_guarded_launch_keep_device(guarded, results);
    twin_trust_ran(kernel->trust, seconds);
    kernel->last.run.reason = "it ran on the device alone";
    if (!twin_guarded_launch_has_twin(guarded) || kernel->twin_fails) {
        decline(guarded, TWIN_REASON_UNVERIFIED,
                kernel->twin_fails ? "the twin failed in the latest check" : unsupported);
    }
}

/* The host has the launch's inputs, and gets its results at once: to verify them, or because the
 * twin could not compute them again. */
static twin_status run_watched(twin_guarded_launch *guarded, bool verifies)
{
    twin_bound_call *bound = &guarded->bound;
    double start = twin_clock_now(), seconds = 0;
    twin_storage **results = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, bound->buffer_count);
    twin_status status =
        results ? twin_bound_call_bring(bound, TWIN_SIDE_HOST) : twin_fail_memory();
    if (status == TWIN_OK && !guarded->context->backends[TWIN_SIDE_DEVICE]) {
        decline(guarded, TWIN_REASON_DEVICE_LOST, "the device was lost before the launch");
    } else if (status == TWIN_OK) {
        status = device_run(guarded, &seconds);
    }
    if (status == TWIN_OK && !guarded->cause.reason) {
        status = results_download(guarded, verifies, results);
    }
    if (status == TWIN_OK && !guarded->cause.reason && verifies) {
        status = twin_guarded_launch_verify(guarded, results, start + seconds);
    } else if (status == TWIN_OK && !guarded->cause.reason) {
        keep_unverified(guarded, results, seconds);
    }
    for (size_t i = 0; results && i < bound->buffer_count; i++) {
        twin_storage_release(results[i]);
    }
    return status;
}

static twin_status device_try(twin_guarded_launch *guarded, const twin_range *range)
{
    twin_kernel *kernel = guarded->kernel;
    if (is_refused(guarded, &kernel->program->refusal.cause) ||
        is_refused(guarded, &kernel->refusal.cause)) {
        return TWIN_OK;
    }
    twin_status status = twin_kernel_bind(kernel, TWIN_SIDE_DEVICE, range, &guarded->bound);
    status = status == TWIN_OK ? call_admit(guarded) : status;
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    if (!twin_context_ready_device(guarded->context)) {
        is_refused(guarded, &guarded->context->device.absence);
        return TWIN_OK;
    }
    status = program_ready(guarded);
    if (status == TWIN_OK && !guarded->cause.reason) {
        range_settle(guarded);
    }
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    bool verifies =
        twin_guarded_launch_has_twin(guarded) &&
        (guarded->on_demand ||
         twin_trust_advise(kernel->trust, &guarded->bound.call.range) == TWIN_ADVICE_VERIFY);
    bool can_replay = !kernel->views[TWIN_SIDE_DEVICE].facts->unsupported && !kernel->twin_fails;
    return verifies || !can_replay ? run_watched(guarded, verifies) : run_trusted(guarded);
}

static twin_status fall_back(twin_guarded_launch *guarded, const twin_range *range)
{
    twin_kernel *kernel = guarded->kernel;
    twin_text_release(&kernel->last.printed);
    kernel->last.run.device_seconds = 0;
    twin_status status = twin_kernel_launch_on(kernel, TWIN_SIDE_HOST, range);
    if (status != TWIN_OK && status != TWIN_ERR_ARGUMENT) {
        return twin_fail(status, "%s; and the device is of no use: %s", twin_last_error(),
                         twin_text_string(&guarded->cause.message));
    }
    return status;
}

static void cause_tell(const twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_run *run = &kernel->last.run;
    run->fallback = guarded->cause.reason;
    run->printed = twin_text_string(&kernel->last.printed);
    kernel->repeats = run->fallback == kernel->last_reason ? kernel->repeats + 1 : 0;
    kernel->last_reason = run->fallback;
    twin_counts *counts = &guarded->context->counts;
    if (run->kept == TWIN_MODE_DEVICE) {
        ++*(run->outputs ? &counts->verified : &counts->unverified);
    } else {
        ++*(run->fallback == TWIN_REASON_UNVERIFIED ? &counts->unjudged : &counts->fallen_back);
    }
    if (run->fallback) {
        twin_context_notify(guarded->context,
                            (twin_fallback){.reason = run->fallback,
                                            .kept = run->kept,
                                            .kernel = kernel->signature->name,
                                            .message = twin_text_string(&guarded->cause.message),
                                            .repeats = kernel->repeats,
                                            .run = run});
    }
}

twin_status twin_kernel_guard(twin_kernel *kernel, const twin_range *range,
                              const twin_launch_options *options)
{
    twin_context *context = kernel->program->context;
    twin_guarded_launch guarded = {
        .context = context, .kernel = kernel, .on_demand = options->verify};
    twin_status status = twin_launch_options_checks(options, context, &guarded.checks);
    guarded.checks.quick = true;
    status = status == TWIN_OK ? device_try(&guarded, range) : status;
    if (status == TWIN_OK && kernel->last.run.kept == TWIN_MODE_DEFAULT) {
        status = fall_back(&guarded, range);
    }
    if (status == TWIN_OK) {
        cause_tell(&guarded);
    }
    /* A draft that was never entered still takes room. */
    if (!context->stranded) {
        twin_journal_clear(&context->journal);
    }
    twin_text_release(&guarded.cause.message);
    twin_arena_release(&guarded.bound.arena);
    return status;
}
