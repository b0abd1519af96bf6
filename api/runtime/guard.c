/* A launch under a policy: whether the device may have it, whether it is verified, and what the
 * application is told. */
#include "api/runtime/runtime.h"

#include "core/file.h"

#include <string.h>

static bool is_refused(twin_guarded_launch *guarded, const twin_cause *standing)
{
    if (standing->reason) {
        twin_cause_set(&guarded->cause, standing->reason, twin_text_string(&standing->message));
    }
    return standing->reason != TWIN_REASON_NONE;
}

static twin_status entry_find(const twin_program *program, const char *name, const char *terms,
                              twin_trust_entry **out)
{
    twin_trust_subject subject = {program->key, name, terms,
                                  twin_path_name(program->source.units[0].files[0].name),
                                  &program->views[TWIN_SIDE_DEVICE].target};
    return twin_trust_find(program->context->trust, &subject, out);
}

static twin_status program_trust_find(twin_program *program)
{
    return program->trust ? TWIN_OK : entry_find(program, "(build)", NULL, &program->trust);
}

/* Builds on the device, and asks for the limits of `kernel` unless that is NULL. An error is left
 * for the first launch to meet and to tell. */
static void build_early(twin_program *program, twin_kernel_view *kernel)
{
    twin_context *context = program->context;
    if (!program->refusal.cause.reason && program_trust_find(program) == TWIN_OK &&
        !program->trust->record.objection && twin_context_finish(context) == TWIN_OK &&
        twin_context_ready_device(context)) {
        twin_status status = twin_program_build_on_device(program, kernel);
        twin_context_note_fatal(context, status, &program->refusal, program->trust);
    }
}

void twin_program_build_early(twin_program *program)
{
    build_early(program, NULL);
}

uint64_t twin_kernel_device_group_limit(twin_kernel *kernel)
{
    twin_kernel_view *view = &kernel->views[TWIN_SIDE_DEVICE];
    if (view->signature && !view->has_limits) {
        build_early(kernel->program, view);
    }
    return view->has_limits ? view->limits.max_group_size : 0;
}

/* What was verified on other terms, such as a wider tolerance, does not count. */
static twin_status trust_find(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_program *program = kernel->program;
    twin_text terms = {0};
    twin_check_options_write(&guarded->checks, &terms);
    if (kernel->hand_written.function) {
        twin_text_add(&terms, "\nhand-written");
    }
    twin_status status = twin_text_status(&terms);
    status = status == TWIN_OK ? program_trust_find(program) : status;
    if (status == TWIN_OK && (!kernel->trust || strcmp(twin_text_string(&terms),
                                                       twin_text_string(&kernel->terms)) != 0)) {
        status = entry_find(program, kernel->signature->name, terms.data, &kernel->trust);
    }
    twin_text_release(&kernel->terms);
    kernel->terms = terms;
    return status;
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
        twin_cause_set(&guarded->cause, TWIN_REASON_UNSUPPORTED, twin_last_error());
        return TWIN_OK;
    }
    status = status == TWIN_OK ? trust_find(guarded) : status;
    if (status != TWIN_OK) {
        return status;
    }
    const char *objection = kernel->program->trust->record.objection;
    objection = objection ? objection : kernel->trust->record.objection;
    if (objection) {
        twin_cause_set(&guarded->cause, TWIN_REASON_DISTRUSTED, objection);
    }
    return TWIN_OK;
}

/* Under `sample`, a launch's class depends on the kernel's branches. */
static twin_status classify(twin_guarded_launch *guarded)
{
    twin_kernel *kernel = guarded->kernel;
    twin_program *program = kernel->program;
    const twin_call *call = &guarded->bound.call;
    twin_derived *derived = NULL;
    twin_status status = TWIN_OK;
    if (guarded->context->settings.policy == TWIN_POLICY_SAMPLE &&
        !kernel->views[TWIN_SIDE_DEVICE].facts->unsupported) {
        status = twin_program_find_derived(program, call->kernel, &derived);
    }
    if (status == TWIN_OK && derived && !derived->covering) {
        status = twin_emu_derive_covering(&derived->covering, &derived->branches,
                                          program->views[TWIN_SIDE_HOST].built, call->kernel);
    }
    guarded->branches = derived ? derived->branches : NULL;
    guarded->class =
        twin_sampling_classify(&kernel->trust->record.sampling, call, guarded->branches, NULL);
    return status;
}

static bool has_independent_groups(const twin_guarded_launch *guarded)
{
    const twin_kernel_facts *facts = &guarded->bound.facts;
    return !facts->uses_atomics && !facts->may_need_lockstep && !facts->uses_printf &&
           !guarded->kernel->hand_written.function;
}

static twin_status route(twin_guarded_launch *guarded)
{
    const twin_kernel *kernel = guarded->kernel;
    const char *untranslated = kernel->views[TWIN_SIDE_DEVICE].facts->unsupported;
    if (!twin_guarded_launch_has_twin(guarded)) {
        return twin_guarded_launch_watch(guarded, untranslated);
    }
    twin_status status = classify(guarded);
    if (status != TWIN_OK) {
        return status;
    }
    twin_advice advice =
        guarded->on_demand
            ? TWIN_ADVICE_VERIFY
            : twin_sampling_advise(&kernel->trust->record.sampling, &guarded->context->settings,
                                   guarded->class, has_independent_groups(guarded));
    if (advice != TWIN_ADVICE_RUN) {
        return twin_guarded_launch_verify(guarded, advice);
    }
    return untranslated ? twin_guarded_launch_watch(guarded, NULL)
                        : twin_guarded_launch_trust(guarded);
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
    status = twin_guarded_launch_prepare(guarded);
    return status == TWIN_OK && !guarded->cause.reason ? route(guarded) : status;
}

/* Shows the observer a launch that the device has failed. */
static void failure_show(twin_guarded_launch *guarded)
{
    twin_context *context = guarded->context;
    twin_bound_call *bound = &guarded->bound;
    twin_launch launch;
    twin_check_request request;
    if (twin_bound_call_bring(bound, TWIN_SIDE_HOST) == TWIN_OK &&
        twin_kernel_request(guarded->kernel, TWIN_SIDE_DEVICE, bound,
                            twin_bound_call_storages(bound), &launch, &request) == TWIN_OK) {
        guarded->failure.error = guarded->cause.message;
        guarded->failure.build_log = guarded->kernel->program->log;
        request.observed = &guarded->failure;
        request.options = guarded->checks;
        context->observer(context->observer_user, &request);
    }
}

static twin_status fall_back(twin_guarded_launch *guarded, const twin_range *range)
{
    twin_kernel *kernel = guarded->kernel;
    if (guarded->context->observer && guarded->failure.step) {
        failure_show(guarded);
    }
    twin_text_release(&kernel->last.printed);
    kernel->last.run.device_seconds = 0;
    twin_status status = twin_kernel_launch_on(kernel, TWIN_SIDE_HOST, range);
    if (status != TWIN_OK && status != TWIN_ERR_ARGUMENT) {
        return twin_fail(status, "%s; and the device is of no use: %s", twin_last_error(),
                         twin_text_string(&guarded->cause.message));
    }
    guarded->context->counts.fallen_back += status == TWIN_OK;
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
    twin_context_collect_verdicts(context, 0);
    status = status == TWIN_OK ? device_try(&guarded, range) : status;
    if (status == TWIN_OK && kernel->last.run.kept == TWIN_MODE_DEFAULT) {
        status = fall_back(&guarded, range);
    }
    if (status == TWIN_OK) {
        cause_tell(&guarded);
        twin_context_collect_verdicts(context, 0);
    }
    /* A draft that was never entered still takes room. */
    if (!context->stranded) {
        twin_journal_clear(&context->journal);
    }
    twin_text_release(&guarded.cause.message);
    twin_arena_release(&guarded.bound.arena);
    return status;
}
