/* From a launch as the layer saw it to a request for the checker that every door uses. */
#include "api/layer/checker/checker.h"
#include "core/range.h"
#include "core/shape.h"

#include <string.h>

static bool is_null(const twin_arg *arg)
{
    static const char zeros[sizeof(void *)];
    return arg->kind == TWIN_PARAM_LOCAL ||
           (arg->kind == TWIN_PARAM_VALUE && arg->size == sizeof zeros &&
            memcmp(arg->value, zeros, sizeof zeros) == 0);
}

/* Holds the layer's guess against the parameter. Gives what is wrong, or NULL. */
static const char *settle_argument(twin_arg *arg, const twin_param *param)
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

static bool settle_arguments(twin_hearing *self)
{
    const twin_signature *signature = self->request.signature;
    twin_call *call = &self->launch.call;
    if (call->arg_count != signature->param_count) {
        twin_result_skip(&self->result, "the driver counts other parameters than the twin does");
        return false;
    }
    twin_arg *args = TWIN_NEW_ARRAY(&self->arena, twin_arg, call->arg_count + 1);
    for (size_t i = 0; i < call->arg_count; i++) {
        args[i] = call->args[i];
        const char *wrong = settle_argument(&args[i], &signature->params[i]);
        if (wrong) {
            twin_result_skip(&self->result, "`%s` %s", signature->params[i].name, wrong);
            return false;
        }
    }
    call->args = args;
    return true;
}

static void list_memories(twin_hearing *self)
{
    const twin_flight *flight = self->flight;
    const twin_call *call = &self->launch.call;
    size_t count = flight->snapshot_count;
    twin_memory *memories = TWIN_NEW_ARRAY(&self->arena, twin_memory, count + 1);
    self->after = TWIN_NEW_ARRAY(&self->arena, void *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const twin_snapshot *snapshot = &flight->snapshots[i];
        memories[i] = (twin_memory){"", (char *)self->checker->space.bytes + snapshot->before,
                                    snapshot->size, NULL};
        self->after[i] = (char *)self->checker->space.bytes + snapshot->after;
        if (!flight->is_overtaken && !self->checker->is_bypassed) {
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
static void settle_range(twin_hearing *self)
{
    twin_range *range = &self->launch.call.range;
    const twin_check_request *request = &self->request;
    bool is_open = !twin_range_has_local(range) && !request->signature->required_local[0];
    if (is_open && request->facts->observes_groups &&
        self->flight->notice.role == TWIN_LAUNCH_OBSERVED) {
        twin_checked_device_choose(self->checker, self->kernel->program->device, range);
        self->doubt = "the driver may have chosen another local size for it than for a probe";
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

bool twin_hearing_open(twin_hearing *self)
{
    twin_checker *checker = self->checker;
    const twin_flight *flight = self->flight;
    twin_checked_program *program =
        twin_checker_program(checker, flight->notice.device, &flight->notice.program);
    size_t index = 0;
    const char *obstacle = find_obstacle(program, flight->call->kernel, &index);
    if (obstacle) {
        twin_result_skip(&self->result, "%s", obstacle);
        return false;
    }
    self->kernel = twin_checker_kernel(checker, program, flight->call->kernel);
    self->kernel->launches++;
    self->launch = (twin_launch){program->source, .call = *flight->call};
    self->request = (twin_check_request){.launch = &self->launch,
                                         .target = program->target,
                                         .module = program->module,
                                         .signature = twin_module_signature(program->module, index),
                                         .facts = twin_module_facts(program->module, index),
                                         .macros_unknown = program->macros_unknown,
                                         .options = checker->options};
    const twin_range_rules rules = {.required_local = self->request.signature->required_local,
                                    .non_uniform_groups = self->request.facts->non_uniform_groups};
    if (self->request.facts->unsupported) {
        twin_result_skip(&self->result, "%s", self->request.facts->unsupported);
        return false;
    }
    if (twin_range_check(&flight->call->range, &rules) != TWIN_OK) {
        twin_result_skip(&self->result, "its range is not valid: %s", twin_last_error());
        return false;
    }
    if (!settle_arguments(self)) {
        return false;
    }
    list_memories(self);
    settle_range(self);
    if (flight->done.is_contended) {
        self->doubt =
            "another command, or another buffer over the same memory, may have changed them";
    } else if (flight->has_lost_unset) {
        self->doubt = "that may be in bytes that nobody has set";
    }
    return true;
}

void twin_hearing_check(twin_hearing *self, const twin_outcome *observed, bool quick)
{
    twin_result_release(&self->result);
    twin_check_outputs_release(&self->outputs);
    self->request.observed = observed;
    self->request.options.quick = quick;
    twin_status status = twin_check(self->kernel->program->device->runner, &self->request,
                                    &self->result, &self->outputs);
    self->request.observed = NULL;
    if (status != TWIN_OK) {
        twin_result_skip(&self->result, "%s", twin_last_error());
    }
}

void twin_hearing_release(twin_hearing *self)
{
    twin_result_release(&self->result);
    twin_check_outputs_release(&self->outputs);
    twin_text_release(&self->patches);
    twin_text_release(&self->printed);
    twin_arena_release(&self->arena);
}
