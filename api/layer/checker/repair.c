/* Repairs: the policy's advice, and the twin's results in place of the device's. */
#include "api/layer/checker/checker.h"
#include "api/layer/recipe.h"
#include "core/os/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

twin_status twin_repair_start(twin_checker *checker)
{
    if (!checker->settings.repairs) {
        return TWIN_OK;
    }
    checker->policy = twin_policy_defaults();
    if (checker->is_watched) {
        /* Someone who is looking for a fault wants every launch checked, and afresh. */
        checker->policy.policy = TWIN_POLICY_VERIFY;
        checker->policy.keeps_records = false;
    }
    checker->last_advice = twin_clock_now();
    twin_status status = twin_policy_read_environment(&checker->policy);
    return status == TWIN_OK ? twin_trust_create(&checker->trust, &checker->policy) : status;
}

static twin_trust_entry *trust_of(twin_checker *checker, twin_checked_kernel *kernel)
{
    twin_checked_program *program = kernel->program;
    if (kernel->trust) {
        return kernel->trust;
    }
    twin_status status =
        program->trust_key.digits[0]
            ? TWIN_OK
            : twin_trust_program_key(&program->source, program->target, &program->trust_key);
    twin_text terms = {0};
    twin_check_options_write(&checker->options, &terms);
    const twin_trust_subject subject = {program->trust_key, kernel->name, terms.data,
                                        program->source.units[0].files[0].name,
                                        &program->device->profile};
    status = status == TWIN_OK ? twin_text_status(&terms) : status;
    status = status == TWIN_OK ? twin_trust_find(checker->trust, &subject, &kernel->trust) : status;
    twin_text_release(&terms);
    if (status != TWIN_OK) {
        program->trust_key = (twin_cache_key){0};
        twin_arena_escape(&checker->arena, status);
    }
    return kernel->trust;
}

/* Whether the twin gives what a device would. */
static bool can_stand_in(const twin_checked_program *program, size_t kernel)
{
    return !twin_module_facts(program->module, kernel)->unsupported &&
           !twin_module_global_bytes(program->module);
}

static twin_launch_role advise(twin_checker *checker, twin_checked_program *program,
                               const char *name, const twin_range *range)
{
    size_t index = 0;
    if (program->problem || !twin_module_find(program->module, name, &index) ||
        !can_stand_in(program, index)) {
        return TWIN_LAUNCH_OBSERVED;
    }
    twin_checked_kernel *kernel = twin_checker_kernel(checker, program, name);
    twin_trust_entry *entry = trust_of(checker, kernel);
    bool avoids = kernel->is_unjudged || entry->record.objection ||
                  checker->policy.policy == TWIN_POLICY_HOST;
    (void)range;
    return avoids                                           ? TWIN_LAUNCH_AVOIDED
           : checker->policy.policy == TWIN_POLICY_FALLBACK ? TWIN_LAUNCH_UNCHECKED
                                                            : TWIN_LAUNCH_OBSERVED;
}

static void outline_kernels(const twin_checked_program *program, twin_text *answer)
{
    for (size_t i = 0; !program->problem && i < twin_module_kernel_count(program->module); i++) {
        const twin_signature *signature = twin_module_signature(program->module, i);
        const twin_kernel_facts *facts = twin_module_facts(program->module, i);
        twin_kernel_outline outline = {.param_count = signature->param_count,
                                       .local_bytes = facts->local_bytes,
                                       .private_bytes = facts->private_bytes};
        snprintf(outline.name, sizeof outline.name, "%s", signature->name);
        memcpy(outline.required_local, signature->required_local, sizeof outline.required_local);
        if (can_stand_in(program, i)) {
            twin_text_append(answer, &outline, sizeof outline);
        }
    }
}

static bool compiles(twin_checker *checker, const twin_question *question)
{
    twin_arena arena = {.escape = checker->arena.escape};
    twin_source source = twin_recipe_read(
        twin_map_get(&checker->recipes, &question->program, sizeof question->program), &arena);
    twin_profile own;
    twin_emu_profile(&own);
    const twin_profile *device = &checker->devices[question->device]->profile;
    bool all = true;
    for (size_t i = 0; i < source.unit_count && all; i++) {
        all = twin_unit_check(&source.units[i], device, NULL, NULL) == TWIN_OK ||
              twin_unit_check(&source.units[i], &own, NULL, NULL) == TWIN_OK;
    }
    twin_arena_release(&arena);
    return all;
}

void twin_repair_answer(twin_checker *checker, const twin_question *question, const char *kernel,
                        twin_text *answer)
{
    if (question->kind == TWIN_QUESTION_COMPILE) {
        twin_text_append(answer, "", compiles(checker, question));
        return;
    }
    twin_checked_program *program =
        twin_checker_program(checker, question->device, &question->program);
    if (question->kind == TWIN_QUESTION_BUILD) {
        outline_kernels(program, answer);
    } else {
        twin_launch_role role = advise(checker, program, kernel, &question->range);
        twin_text_append(answer, &role, sizeof role);
    }
}

/* Makes `right` a memory's contents. Where `alone` is not NULL, it is what the device does with no
 * other command about, and bytes that neither it nor the twin changes are somebody else's. */
static void patch_memory(twin_launch_check *self, size_t memory, const uint8_t *right,
                         const uint8_t *alone)
{
    const uint8_t *before = self->launch.memories[memory].bytes;
    uint8_t *after = self->after[memory];
    uint64_t size = self->launch.memories[memory].size;
    twin_patch patch = {memory, 0, 0};
    if (memcmp(after, right, size) == 0) {
        return;
    }
    for (uint64_t at = 0; at < size; at++) {
        if (after[at] != right[at] &&
            (!alone || right[at] != before[at] || alone[at] != before[at])) {
            after[at] = right[at];
            patch.offset = patch.size ? patch.offset : at;
            patch.size = at + 1 - patch.offset;
        }
    }
    if (patch.size) {
        twin_text_append(&self->patches, &patch, sizeof patch);
    }
}

static void count_repair(twin_launch_check *self, const char *cause)
{
    self->result.repaired = 1;
    self->failed = self->patches.failed;
    if (self->checker->policy.logs) {
        fprintf(stderr, "cltwin: launch %" PRIu64 " of %s has the twin's result: %s\n",
                self->pending->notice.number, self->kernel->name, cause);
    }
}

void twin_launch_check_repair(twin_launch_check *self, double seconds)
{
    const twin_decision decision = self->outputs.decision;
    if (!self->pending->notice.repairs) {
        return;
    }
    twin_verification check = twin_result_verification(&self->result, seconds);
    twin_trust_learn(trust_of(self->checker, self->kernel), (twin_launch_class){0},
                     &(twin_branch_coverage){0}, &check);
    if (decision.kept != TWIN_KEEP_TWIN || !self->pending->is_done) {
        return;
    }
    /* Pictures of the difference need the device's own result. */
    twin_launch_check_exhibit(self);
    const twin_outcome *twin = &self->outputs.twin, *device = &self->outputs.device;
    bool shares = self->pending->done.is_contended && device->step == TWIN_STEP_DONE;
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        patch_memory(self, i, twin_outcome_bytes(twin, &self->launch, i),
                     shares ? twin_outcome_bytes(device, &self->launch, i) : NULL);
    }
    self->kernel->failed_launch = self->pending->notice.number;
    self->kernel->is_unjudged = decision.reason == TWIN_REASON_UNVERIFIED;
    count_repair(self, twin_reason_name(decision.reason));
}

/* Only a kernel's first failure is checked. Its later launches have nothing to be compared with. */
static void explain(twin_launch_check *self, const twin_outcome *failure)
{
    twin_checked_kernel *kernel = self->kernel;
    const char *objection = trust_of(self->checker, kernel)->record.objection;
    if (kernel->failed_launch) {
        twin_result_skip(&self->result, "the twin ran it, as it had to for launch %" PRIu64,
                         kernel->failed_launch);
    } else if (!failure && objection) {
        twin_result_skip(&self->result, "the twin ran it, as an earlier run found %s", objection);
    } else if (!failure) {
        twin_result_skip(&self->result, "the twin ran it, as the policy is `host`");
    } else if (kernel->program->is_foreign) {
        twin_result_skip(&self->result, "the twin ran it, as it needs what the device lacks");
    } else {
        twin_launch_check_run(self, failure, self->checker->options.quick);
        kernel->failed_launch = self->pending->notice.number;
    }
}

void twin_launch_check_stand_in(twin_launch_check *self, const twin_outcome *failure)
{
    explain(self, failure);
    twin_outcome twin;
    twin_launch_check_run_twin(self, self->request.options.timeout, &twin);
    /* A kernel that was aborted may have written anywhere in its memory. */
    bool has_run = self->pending->done.status != 0;
    for (size_t i = 0; twin.step == TWIN_STEP_DONE && i < self->launch.memory_count; i++) {
        const twin_memory *memory = &self->launch.memories[i];
        const void *right = twin_outcome_bytes(&twin, &self->launch, i);
        memcpy(self->after[i], has_run ? right : memory->bytes, memory->size);
        if (has_run) {
            twin_text_append(&self->patches, &(twin_patch){i, 0, memory->size}, sizeof(twin_patch));
        } else {
            patch_memory(self, i, right, NULL);
        }
    }
    if (twin.step == TWIN_STEP_DONE) {
        twin_text_append(&self->printed, twin.printed.data, twin.printed.length);
        count_repair(self,
                     failure ? twin_text_string(&failure->error) : "the device is not trusted");
    } else {
        twin_result_give_up(&self->result, twin_gap_of(twin.status),
                            "the twin could not stand in: %s", twin_text_string(&twin.error));
    }
    twin_outcome_release(&twin);
}
