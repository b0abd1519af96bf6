/* A launch on both sides, under a policy. The twin runs first, on copies of what it writes. Equal
 * bits end the matter. Otherwise the twin's result stands at once, and the verdict comes later.
 *
 * A sample of a trusted kernel leaves the journal as it is, so that a fault can still be undone. */
#include "api/runtime/runtime.h"

#include "core/os/machine.h"

#include <stdlib.h>
#include <string.h>

/* The arrays are by buffer. */
typedef struct verification {
    twin_guarded_launch *guarded;
    twin_bound_call *bound;
    twin_sampling *sampling;
    twin_advice advice;
    twin_journal_entry *draft; /* if the device's result may stay there */

    twin_storage **inputs;     /* the buffer's own storage, or one of `downloaded` */
    twin_storage **downloaded; /* the input, where only the device had it */
    twin_storage **outputs;    /* the twin's; the input itself where that is only read */
    bool *differs;
    bool has_difference;

    twin_launch_output twin;
    twin_difference_note note;
    double compile_seconds; /* of the twin, which are no part of a check's cost */
} verification;

static twin_status inputs_get(verification *self)
{
    twin_bound_call *bound = self->bound;
    bool has_stranded = false;
    for (size_t i = 0; i < bound->buffer_count; i++) {
        has_stranded |= !bound->buffers[i]->current[TWIN_SIDE_HOST];
    }
    /* Where the bits are going to differ and the twin's are to stand, the host needs the inputs. */
    bool keeps_journal = self->advice != TWIN_ADVICE_VERIFY ||
                         (has_stranded && self->sampling->has_run && !self->sampling->bits_differ);
    twin_status status =
        keeps_journal && !self->guarded->kernel->views[TWIN_SIDE_DEVICE].facts->unsupported
            ? twin_guarded_launch_draft(self->guarded, &self->draft)
            : twin_bound_call_bring(bound, TWIN_SIDE_HOST);
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer *buffer = bound->buffers[i];
        if (status == TWIN_OK && !self->guarded->cause.reason && !buffer->current[TWIN_SIDE_HOST]) {
            status = twin_guarded_launch_transferred(
                self->guarded, twin_buffer_download(buffer, &self->downloaded[i]));
        }
        self->inputs[i] = self->downloaded[i] ? self->downloaded[i] : buffer->storage;
    }
    return status;
}

static twin_status output_reset(verification *self, size_t index)
{
    twin_storage *input = self->inputs[index], **output = &self->outputs[index];
    if (!self->bound->written[index]) {
        *output = input;
        return TWIN_OK;
    }
    twin_storage_release(*output);
    return twin_buffer_new_storage(self->bound->buffers[index], input->bytes, output);
}

static twin_status run_on_twin(verification *self)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_bound_call *bound = self->bound;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        status = output_reset(self, i);
    }
    if (status != TWIN_OK) {
        return status;
    }
    const double place = erand48(self->sampling->random), start = twin_clock_now();
    twin_host_run how = {.hand_written = guarded->kernel->hand_written};
    if (self->advice == TWIN_ADVICE_SPOT_CHECK) {
        how.few = &place;
    } else if (guarded->branches &&
               twin_branches_open(guarded->branches, &self->sampling->coverage)) {
        how.taken = &self->note.taken;
    }
    twin_text_release(&self->twin.printed);
    status = twin_program_run(guarded->kernel->program, how, &bound->call, self->outputs,
                              bound->buffer_count, &self->twin);
    self->compile_seconds += twin_clock_now() - start - self->twin.seconds;
    guarded->twin_seconds = how.few ? 0 : self->twin.seconds;
    return status;
}

/* A device may also write to a buffer that the kernel only reads. That matters at once under
 * `sample`; otherwise it shows as a difference in a later launch, and is looked for then. */
static twin_status outputs_compare(verification *self)
{
    const twin_bound_call *bound = self->bound;
    const twin_run_record *record = &self->guarded->kernel->last;
    const twin_policy_settings *settings = &self->guarded->context->settings;
    self->has_difference =
        !record->printed_elsewhere && !self->guarded->kernel->hand_written.function &&
        strcmp(twin_text_string(&record->printed), twin_text_string(&self->twin.printed)) != 0;
    const bool is_wary = settings->policy != TWIN_POLICY_VERIFY || self->guarded->on_demand ||
                         !self->sampling->is_checked;
    twin_status status = TWIN_OK;
    for (int inputs = 0; inputs <= (is_wary || self->has_difference); inputs++) {
        for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
            if (bound->written[i] != inputs) {
                status =
                    twin_buffer_differs(bound->buffers[i], self->outputs[i], &self->differs[i]);
                self->has_difference |= self->differs[i];
            }
        }
    }
    return status;
}

/* The twin may be the one that is wrong, in a kernel whose earlier launches needed no lock-step. */
static twin_status lockstep_reconsider(verification *self, bool *has_changed)
{
    const twin_kernel *kernel = self->guarded->kernel;
    twin_derived *derived;
    *has_changed = false;
    if (kernel->hand_written.function) {
        return TWIN_OK;
    }
    twin_status status =
        twin_program_find_derived(kernel->program, self->bound->call.kernel, &derived);
    if (status != TWIN_OK || derived->in_lockstep) {
        return status;
    }
    status = twin_derived_examine(derived, kernel->program, &self->bound->call, self->inputs,
                                  self->bound->buffer_count, true);
    *has_changed = derived->in_lockstep != NULL;
    return status;
}

/* After the device has run. A spot check that fails becomes a whole sample. */
static twin_status sides_compare(verification *self)
{
    twin_status status = TWIN_OK;
    bool runs_again = false;
    if (self->advice == TWIN_ADVICE_SPOT_CHECK) {
        status =
            twin_guarded_launch_spot_check(self->guarded, self->inputs, self->outputs, &runs_again);
        self->advice = runs_again ? TWIN_ADVICE_SAMPLE : self->advice;
    } else {
        status = outputs_compare(self);
        if (status == TWIN_OK && self->has_difference) {
            status = lockstep_reconsider(self, &runs_again);
        }
    }
    if (status == TWIN_OK && runs_again) {
        status = run_on_twin(self);
        status = status == TWIN_OK ? outputs_compare(self) : status;
    }
    return status;
}

/* Gives the launch, with what the device left, to the observer, or to a judge if it differs. */
static twin_status launch_hand_over(verification *self)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_context *context = guarded->context;
    twin_kernel *kernel = guarded->kernel;
    twin_bound_call *bound = self->bound;
    twin_launch launch;
    twin_check_request request;
    twin_status status =
        twin_kernel_request(kernel, TWIN_SIDE_DEVICE, bound, self->inputs, &launch, &request);
    if (status != TWIN_OK || !(context->observer || guarded->on_demand ||
                               twin_context_can_judge(context, kernel->trust, &launch))) {
        return status;
    }
    twin_outcome observed = {.step = TWIN_STEP_DONE,
                             .printed = kernel->last.printed,
                             .printed_elsewhere = kernel->last.printed_elsewhere,
                             .seconds = kernel->last.run.device_seconds,
                             .changed = TWIN_NEW_ARRAY(&bound->arena, void *, bound->buffer_count),
                             .memory_count = bound->buffer_count};
    request.observed = &observed;
    request.options = guarded->checks;
    status = observed.changed ? TWIN_OK : twin_fail_memory();
    for (size_t i = 0; i < bound->buffer_count && status == TWIN_OK; i++) {
        twin_buffer *buffer = bound->buffers[i];
        status = self->differs[i] ? twin_buffer_download(buffer, &buffer->incoming) : TWIN_OK;
        observed.changed[i] = (buffer->incoming ? buffer->incoming : self->outputs[i])->bytes;
    }
    /* A hand-written twin cannot leave this process. */
    const bool judges_here = request.hand_written || !context->device.worker.command;
    if (status == TWIN_OK && context->observer) {
        context->observer(context->observer_user, &request);
    } else if (status == TWIN_OK && (judges_here || guarded->on_demand)) {
        twin_context_judge(context, kernel->program,
                           judges_here ? twin_kernel_runner(kernel) : NULL, &request, &self->note,
                           &kernel->last, &guarded->cause);
    } else if (status == TWIN_OK) {
        status = twin_context_defer_verdict(context, kernel->program, &request, &self->note);
    }
    for (size_t i = 0; i < bound->buffer_count; i++) {
        twin_buffer_receive(bound->buffers[i], false);
    }
    return status;
}

/* Gives the buffers the twin's results. */
static void outputs_adopt(verification *self)
{
    for (size_t i = 0; i < self->bound->buffer_count; i++) {
        twin_buffer *buffer = self->bound->buffers[i];
        if (self->bound->written[i]) {
            twin_buffer_adopt(buffer, self->outputs[i], !self->differs[i]);
            self->outputs[i] = NULL;
        } else if (self->differs[i]) {
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
    }
}

static bool has_changed_nothing(const verification *self)
{
    for (size_t i = 0; i < self->bound->buffer_count; i++) {
        const twin_storage *input = self->inputs[i];
        if (self->bound->written[i] &&
            memcmp(input->bytes, self->outputs[i]->bytes, input->size) != 0) {
            return false;
        }
    }
    return !self->twin.printed.length;
}

static uint64_t elements_compared(const verification *self)
{
    const twin_call *call = &self->bound->call;
    uint64_t count = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        const twin_image_layout *image = &arg->image;
        const twin_layout *layout = self->guarded->kernel->signature->params[i].layout;
        if (arg->kind == TWIN_PARAM_IMAGE) {
            count += image->width * image->height * image->depth * image->layers;
        } else if (twin_arg_has_memory(arg)) {
            count += arg->size / (layout && layout->size ? layout->size : 1);
        }
    }
    return count;
}

static twin_status conclude_equal(verification *self)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_context *context = guarded->context;
    twin_run *run = &guarded->kernel->last.run;
    if (context->observer) {
        launch_hand_over(self);
    }
    const twin_verification pass = {.changed_nothing =
                                        !self->sampling->passes && has_changed_nothing(self)};
    twin_trust_learn(self->note.trust, self->note.class, &self->note.taken, &pass);
    context->counts.verified++;
    run->kept = TWIN_MODE_DEVICE;
    run->verdict = TWIN_VERDICT_MATCH;
    run->outputs = TWIN_OUTPUTS_IDENTICAL;
    run->evidence = TWIN_EVIDENCE_BITS;
    run->compared = elements_compared(self);
    run->reason = NULL;
    if (!self->draft) {
        outputs_adopt(self);
        return TWIN_OK;
    }
    /* Just after a pass is the safest time to give up the means of undoing a fault. */
    twin_guarded_launch_enter(guarded, self->draft);
    return twin_journal_is_half_full(&context->journal) ? twin_context_checkpoint(context)
                                                        : TWIN_OK;
}

/* What the device left in an input is never kept, whatever its verdict. */
static bool has_spoilt_input(const verification *self)
{
    for (size_t i = 0; i < self->bound->buffer_count; i++) {
        if (self->differs[i] && !self->bound->written[i]) {
            return true;
        }
    }
    return false;
}

/* The twin has run on inputs that came from the device, which may have been wrong already. */
static twin_status run_again_from_journal(verification *self)
{
    twin_status status = twin_context_recover(self->guarded->context);
    for (size_t i = 0; i < self->bound->buffer_count && status == TWIN_OK; i++) {
        twin_buffer_changed(self->bound->buffers[i], TWIN_SIDE_HOST);
        self->inputs[i] = self->bound->buffers[i]->storage;
        self->differs[i] = true;
    }
    return status == TWIN_OK ? run_on_twin(self) : status;
}

static twin_status conclude_different(verification *self)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_context *context = guarded->context;
    twin_kernel *kernel = guarded->kernel;
    twin_run *run = &kernel->last.run;
    const bool is_expected = self->sampling->bits_differ && !has_spoilt_input(self);
    const bool keeps_device = is_expected && self->draft;
    run->verdict = TWIN_VERDICT_INCONCLUSIVE;
    run->outputs = TWIN_OUTPUTS_DIFFERENT;
    run->reason = "the results differ, and have no verdict yet";
    run->kept = self->note.kept = keeps_device ? TWIN_MODE_DEVICE : TWIN_MODE_HOST;
    ++*(keeps_device ? &context->counts.unverified : &context->counts.unjudged);
    if (!is_expected) {
        twin_sampling_revoke(self->sampling);
    }
    /* If the device fails in this, the launch stays without a verdict, and the next one finds out.
     */
    launch_hand_over(self);
    if (keeps_device && !guarded->cause.reason) {
        twin_guarded_launch_enter(guarded, self->draft);
        return TWIN_OK;
    }
    if (!is_expected) {
        twin_context_repair(context, kernel->trust);
    }
    twin_status status = self->draft ? run_again_from_journal(self) : TWIN_OK;
    if (status == TWIN_OK) {
        outputs_adopt(self);
        twin_text_release(&kernel->last.printed);
        kernel->last.printed = self->twin.printed;
        self->twin.printed = (twin_text){0};
    }
    run->kept = status == TWIN_OK ? TWIN_MODE_HOST : TWIN_MODE_DEFAULT;
    return status;
}

static twin_status conclude(verification *self, double start)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_trust_entry *trust = self->note.trust;
    twin_run *run = &guarded->kernel->last.run;
    const double cost = twin_clock_now() - start - guarded->device_seconds - self->compile_seconds;
    if (twin_sampling_compared(self->sampling, &guarded->context->settings, guarded->class,
                               self->advice, cost)) {
        twin_trust_save(trust);
    }
    run->device = twin_context_device_name(guarded->context);
    run->engine = self->twin.engine;
    run->engine_note = self->twin.engine_note;
    run->host_seconds = self->twin.seconds;
    if (self->advice == TWIN_ADVICE_SPOT_CHECK) {
        twin_guarded_launch_enter(guarded, self->draft);
        guarded->context->counts.unverified++;
        run->reason = "only a few of its groups were compared";
        return TWIN_OK;
    }
    self->sampling->twin_seconds = run->host_seconds;
    if (run->host_seconds > 0 && run->device_seconds > 0) {
        trust->record.twin_ratio = run->host_seconds / run->device_seconds;
    }
    self->note.class = twin_sampling_classify(self->sampling, &self->bound->call, guarded->branches,
                                              &self->note.taken);
    return self->has_difference ? conclude_different(self) : conclude_equal(self);
}

static twin_status verify(verification *self)
{
    twin_guarded_launch *guarded = self->guarded;
    twin_status status = twin_guarded_launch_finish_queue(guarded);
    const double start = twin_clock_now();
    if (status == TWIN_OK && !guarded->cause.reason) {
        status = inputs_get(self);
    }
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    status = run_on_twin(self);
    if (status == TWIN_ERR_MEMORY) {
        /* By itself, the twin needs no copies. */
        twin_cause_set(&guarded->cause, TWIN_REASON_NO_MEMORY, twin_last_error());
        return TWIN_OK;
    }
    if (status != TWIN_OK) {
        twin_error_set("the twin failed: %s", twin_last_error());
        return twin_guarded_launch_watch(guarded, twin_last_error());
    }
    status = twin_guarded_launch_run(guarded, false);
    if (status != TWIN_OK || guarded->cause.reason) {
        return status;
    }
    status = twin_guarded_launch_transferred(guarded, sides_compare(self));
    if (status != TWIN_OK || guarded->cause.reason) {
        return status == TWIN_OK ? twin_guarded_launch_restore(guarded) : status;
    }
    return conclude(self, start);
}

twin_status twin_guarded_launch_verify(twin_guarded_launch *guarded, twin_advice advice)
{
    twin_bound_call *bound = &guarded->bound;
    twin_trust_entry *trust = guarded->kernel->trust;
    const size_t count = bound->buffer_count;
    verification self = {guarded,
                         bound,
                         &trust->record.sampling,
                         advice,
                         .inputs = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, count),
                         .downloaded = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, count),
                         .outputs = TWIN_NEW_ARRAY(&bound->arena, twin_storage *, count),
                         .differs = TWIN_NEW_ARRAY(&bound->arena, bool, count),
                         .note.trust = trust};
    if (!self.inputs || !self.downloaded || !self.outputs || !self.differs) {
        return twin_fail_memory();
    }
    twin_status status = verify(&self);
    for (size_t i = 0; i < count; i++) {
        twin_storage_release(self.downloaded[i]);
        twin_storage_release(bound->written[i] ? self.outputs[i] : NULL);
    }
    twin_text_release(&self.twin.printed);
    return status;
}
