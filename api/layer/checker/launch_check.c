/* From a launch as the layer saw it to a request for the checker that every door uses. */
#include "api/layer/checker/checker.h"
#include "core/os/machine.h"
#include "core/range.h"
#include "core/shape.h"

#include <inttypes.h>
#include <string.h>

enum {
    PROGRESS_SECONDS = 1
};

static bool is_null(const twin_arg *arg)
{
    static const char zeros[sizeof(void *)];
    return arg->kind == TWIN_PARAM_LOCAL ||
           (arg->kind == TWIN_PARAM_VALUE && arg->size == sizeof zeros &&
            memcmp(arg->value, zeros, sizeof zeros) == 0);
}

/* Holds the layer's guess against the parameter. Gives what is wrong, or NULL. */
static const char *resolve_argument(twin_arg *arg, const twin_param *param)
{
    if (param->kind == TWIN_PARAM_BUFFER && is_null(arg)) {
        *arg = (twin_arg){.kind = TWIN_PARAM_BUFFER, .memory = TWIN_NO_MEMORY};
    }
    if (arg->kind != param->kind) {
        return arg->kind == TWIN_PARAM_VALUE && param->kind != TWIN_PARAM_LOCAL
                   ? "is an object that cltwin cannot follow, such as one that is shared with "
                     "another API or an image of a format that the twin lacks"
                   : "is not of the kind that the source declares";
    }
    if (arg->kind == TWIN_PARAM_IMAGE && arg->image.kind != param->image) {
        return "is another kind of image than the source declares";
    }
    if (arg->kind == TWIN_PARAM_VALUE && arg->size != param->layout->size &&
        !twin_layout_is_record(param->layout)) {
        return "is not of the size that the source declares";
    }
    return NULL;
}

static bool resolve_arguments(twin_launch_check *self)
{
    const twin_signature *signature = self->request.signature;
    twin_call *call = &self->launch.call;
    if (call->arg_count != signature->param_count) {
        twin_result_give_up(&self->result, TWIN_GAP_UNSUPPORTED,
                            "the driver counts other parameters than the twin does");
        return false;
    }
    twin_arg *args = TWIN_NEW_ARRAY(&self->arena, twin_arg, call->arg_count + 1);
    for (size_t i = 0; i < call->arg_count; i++) {
        args[i] = call->args[i];
        const char *wrong = resolve_argument(&args[i], &signature->params[i]);
        if (wrong) {
            twin_result_give_up(&self->result, TWIN_GAP_UNSUPPORTED, "`%s` %s",
                                signature->params[i].name, wrong);
            return false;
        }
    }
    call->args = args;
    return true;
}

static void list_memories(twin_launch_check *self)
{
    const twin_pending_launch *pending = self->pending;
    const twin_call *call = &self->launch.call;
    size_t count = pending->snapshot_count;
    twin_memory *memories = TWIN_NEW_ARRAY(&self->arena, twin_memory, count + 1);
    self->after = TWIN_NEW_ARRAY(&self->arena, void *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const twin_snapshot *snapshot = &pending->snapshots[i];
        memories[i] = (twin_memory){"", (char *)self->checker->space.bytes + snapshot->before,
                                    snapshot->size, NULL};
        self->after[i] = (char *)self->checker->space.bytes + snapshot->after;
        if (!pending->is_unordered && !self->checker->is_bypassed) {
            memories[i].unset = twin_unset_get(self->checker, snapshot, &self->arena);
        }
    }
    for (size_t i = call->arg_count; i-- > 0;) {
        if (call->args[i].memory != TWIN_NO_MEMORY) {
            memories[call->args[i].memory].name = self->request.signature->params[i].name;
        }
    }
    self->launch.memories = memories;
    self->launch.memory_count = count;
}

/* A driver may choose for each kernel, so what it does for a probe is only the best guess. */
static void resolve_range(twin_launch_check *self)
{
    twin_range *range = &self->launch.call.range;
    const twin_check_request *request = &self->request;
    bool is_open = !twin_range_has_local(range) && !request->signature->required_local[0];
    if (is_open && request->facts->observes_groups) {
        twin_checked_device_choose(self->checker, self->program->device, range);
        self->request.interference =
            "the driver may have chosen another local size for it than for a probe";
    }
    twin_range_choose_local(
        range, &(twin_range_rules){.profile = request->target,
                                   .required_local = request->signature->required_local,
                                   .non_uniform_groups = request->facts->non_uniform_groups});
    self->result.range = *range;
}

static const char *find_obstacle(const twin_checked_program *program, const char *kernel,
                                 size_t *index)
{
    if (program->problem) {
        return program->problem;
    }
    if (!twin_module_find(program->module, kernel, index)) {
        return "the source, as the twin sees it, has no such kernel";
    }
    if (twin_module_global_bytes(program->module)) {
        return "the program has variables in global memory, whose values cannot be read";
    }
    return NULL;
}

/* `cltwin run` shows the file on a terminal. */
static void show_progress(void *context, uint64_t done, uint64_t groups)
{
    twin_launch_check *self = context;
    if (twin_clock_now() < self->next_progress) {
        return;
    }
    twin_text line = {0};
    twin_text_format(&line, "launch %" PRIu64 ", %.32s: %" PRIu64 " of %" PRIu64 " groups examined",
                     self->pending->notice.number, self->pending->call->kernel, done, groups);
    twin_checker_write_file(self->checker, TWIN_RUN_PROGRESS, &line);
    twin_text_release(&line);
    self->next_progress = twin_clock_deadline(PROGRESS_SECONDS);
    self->shows_progress = true;
}

bool twin_launch_check_open(twin_launch_check *self)
{
    twin_checker *checker = self->checker;
    const twin_pending_launch *pending = self->pending;
    twin_checked_program *program =
        twin_checker_program(checker, pending->notice.device, &pending->notice.program);
    size_t index = 0;
    const char *obstacle = find_obstacle(program, pending->call->kernel, &index);
    if (obstacle) {
        twin_result_give_up(&self->result, TWIN_GAP_UNSUPPORTED, "%s", obstacle);
        return false;
    }
    self->program = program;
    self->launch = (twin_launch){program->source, .call = *pending->call};
    self->request = (twin_check_request){.launch = &self->launch,
                                         .target = program->target,
                                         .module = program->module,
                                         .signature = twin_module_signature(program->module, index),
                                         .facts = twin_module_facts(program->module, index),
                                         .macros_unknown = program->macros_unknown,
                                         .options = checker->options};
    self->request.options.progress = checker->is_watched ? show_progress : NULL;
    self->request.options.progress_context = self;
    const twin_range_rules rules = {.required_local = self->request.signature->required_local,
                                    .non_uniform_groups = self->request.facts->non_uniform_groups};
    if (self->request.facts->unsupported) {
        twin_result_give_up(&self->result, TWIN_GAP_UNSUPPORTED, "%s",
                            self->request.facts->unsupported);
        return false;
    }
    if (twin_range_check(&pending->call->range, &rules) != TWIN_OK) {
        twin_result_give_up(&self->result, TWIN_GAP_UNSUPPORTED, "its range is not valid: %s",
                            twin_last_error());
        return false;
    }
    if (!resolve_arguments(self)) {
        return false;
    }
    list_memories(self);
    resolve_range(self);
    if (pending->done.is_contended) {
        self->request.interference =
            "another command, or another buffer over the same memory, may have changed them";
    } else if (pending->has_lost_unset) {
        self->request.interference = "that may be in bytes that nobody has set";
    }
    return true;
}

void twin_launch_check_run(twin_launch_check *self, const twin_outcome *observed, bool quick)
{
    twin_result_release(&self->result);
    twin_check_outputs_release(&self->outputs);
    self->request.observed = observed;
    self->request.options.quick = quick;
    self->next_progress = twin_clock_deadline(PROGRESS_SECONDS);
    twin_status status =
        twin_check(self->program->device->runner, &self->request, &self->result, &self->outputs);
    self->request.observed = NULL;
    if (status != TWIN_OK) {
        twin_result_give_up(&self->result, twin_gap_of(status), "%s", twin_last_error());
    }
    if (self->shows_progress) {
        twin_checker_write_file(self->checker, TWIN_RUN_PROGRESS, NULL);
    }
}

static bool is_untouched_input(const twin_launch_check *self, size_t memory)
{
    const twin_call *call = &self->launch.call;
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i].memory == memory && !twin_facts_only_read(self->request.facts, i)) {
            return false;
        }
    }
    const twin_memory *before = &self->launch.memories[memory];
    return memcmp(before->bytes, self->after[memory], before->size) == 0;
}

/* What a kernel that was not followed to its end may have written counts as set. */
static void update_unset(twin_launch_check *self)
{
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        bool is_known = i < self->outputs.unset_count;
        if (self->launch.memories[i].unset && is_known) {
            twin_unset_put(self->checker, &self->pending->snapshots[i], self->outputs.unset[i]);
        }
        self->is_unset_updated[i] =
            self->launch.memories[i].unset && (is_known || is_untouched_input(self, i));
    }
}

void twin_launch_check_run_observed(twin_launch_check *self)
{
    const twin_outcome observed = {.step = TWIN_STEP_DONE,
                                   .printed_elsewhere = true,
                                   .changed = self->after,
                                   .memory_count = self->launch.memory_count};
    twin_launch_check_run(self, &observed, self->checker->options.quick);
    update_unset(self);
}

void twin_launch_check_run_twin(twin_launch_check *self, double seconds, twin_outcome *out)
{
    twin_emu_options options;
    memset(&options, 0, sizeof options);
    memcpy(&options.profile, self->request.target, sizeof options.profile);
    twin_runner_run(self->program->device->runner, &options, &self->launch,
                    (twin_time_limits){twin_check_build_seconds(&self->request.options), seconds},
                    out);
}

void twin_launch_check_release(twin_launch_check *self)
{
    twin_result_release(&self->result);
    twin_check_outputs_release(&self->outputs);
    twin_arena_release(&self->arena);
}
