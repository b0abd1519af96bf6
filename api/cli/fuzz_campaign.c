/* One kernel of a campaign, from the twin's own test to what is saved. */
#include "api/cli/fuzz_campaign.h"

#include "core/file.h"
#include "core/os/interrupt.h"
#include "diffcheck/case/store.h"
#include "diffcheck/check/self_test.h"
#include "diffcheck/fuzz/fuzz.h"
#include "diffcheck/reduce/reduce.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_REDUCE_SECONDS = 10,
    KERNELS_PER_WORKER = 64, /* which bounds the caches, and what a driver leaks */
    MOST_LINES_SHOWN = 40
};

static void stop_workers(twin_campaign *campaign)
{
    for (size_t i = 0; i < campaign->session->target_count; i++) {
        twin_runner_destroy(campaign->runners[i]);
        campaign->runners[i] = NULL;
    }
    twin_runner_destroy(campaign->twin_runner);
    campaign->twin_runner = NULL;
    if (campaign->scratch) {
        twin_folder_remove(campaign->scratch);
    }
    campaign->scratch = NULL;
    campaign->served = 0;
}

void twin_campaign_start(twin_campaign *campaign, twin_session *session)
{
    const twin_command_line *line = session->line;
    *campaign = (twin_campaign){.session = session,
                                .reduce_seconds =
                                    twin_flag_value(line, "--no-reduce")
                                        ? 0
                                        : twin_flag_real(line, "--reduce", DEFAULT_REDUCE_SECONDS),
                                .folder = twin_flag_value(line, "--save"),
                                .saves_all = twin_flag_value(line, "--save-all") != NULL};
    if (campaign->folder) {
        twin_cli_require(line, twin_folder_create(campaign->folder, TWIN_FOLDER_PRIVATE));
    } else if (campaign->saves_all) {
        twin_cli_fail(line, "--save-all needs --save DIR");
    }
    twin_session_start(session);
    session->seed = session->has_seed ? session->seed : TWIN_DEFAULT_SEED;
    session->has_seed = true;
    session->shows_only_failures = true;
    session->options.quick = false;
    campaign->runners = TWIN_NEW_ARRAY(line->arena, twin_runner *, session->target_count);
    campaign->twin = twin_cli_own_target(line);
    if (line->operand_count) {
        campaign->twin.entry.profile = session->targets->entry.profile;
    }
}

/* `trial` is zeroed or holds an earlier attempt. */
static twin_status attempt(twin_campaign *campaign, twin_cli_target *target, twin_runner **runner,
                           const twin_case *self, twin_trial *trial)
{
    twin_trial_release(trial);
    twin_status status =
        campaign->scratch
            ? TWIN_OK
            : twin_cli_use_scratch_caches(campaign->session->line->arena, &campaign->scratch);
    if (status == TWIN_OK && !*runner) {
        status = twin_cli_runner_create(runner, target);
    }
    return status == TWIN_OK
               ? twin_session_run_trial(campaign->session, target, *runner, self, trial)
               : status;
}

/* After a crash or a hang, the check has run the launch again on a new worker. */
static bool was_confirmed_afresh(const twin_result *result)
{
    const twin_finding_kind kind = result->findings[0].kind;
    return twin_result_verdict(result) == TWIN_VERDICT_DEVICE_BUG &&
           (kind == TWIN_FINDING_CRASH || kind == TWIN_FINDING_HANG);
}

/* An earlier kernel may have damaged a worker, so only a failure on a fresh one counts. */
static twin_status try_on(twin_campaign *campaign, twin_cli_target *target, twin_runner **runner,
                          const twin_case *self, twin_trial *trial)
{
    const bool is_fresh = !*runner;
    twin_status status = attempt(campaign, target, runner, self, trial);
    if (status == TWIN_OK && twin_result_is_failure(&trial->result) && !is_fresh &&
        !was_confirmed_afresh(&trial->result)) {
        twin_runner_destroy(*runner);
        *runner = NULL;
        status = attempt(campaign, target, runner, self, trial);
        if (status == TWIN_OK && !twin_result_is_failure(&trial->result)) {
            twin_result_note(&trial->result,
                             "it failed once, on a worker that had run other kernels");
        }
    }
    return status;
}

static twin_status try_on_twin(twin_campaign *campaign, const twin_case *self, twin_trial *trial)
{
    return try_on(campaign, &campaign->twin, &campaign->twin_runner, self, trial);
}

/* The kernel is clean by construction, so whatever the twin alone finds is our own doing. */
static twin_status test_cltwin(twin_campaign *campaign, const twin_baseline *baseline,
                               const twin_case *self, twin_trial *trial)
{
    twin_status status = try_on_twin(campaign, self, trial);
    if (status == TWIN_OK && baseline &&
        twin_result_verdict(&trial->result) == TWIN_VERDICT_MATCH) {
        status = twin_self_test_compare(campaign->twin_runner, &trial->request,
                                        &baseline->trial.outputs.twin, &trial->result);
    }
    return twin_self_test_conclude(&trial->result, twin_unless_cancelled(status));
}

static void show_reduction(twin_result *result, const twin_reduction *reduction, const char *path)
{
    const twin_reduce_progress *progress = &reduction->progress;
    twin_finding note = {
        .kind = TWIN_FINDING_NOTE,
        .message = twin_result_format(result, "reduced from %zu lines to %zu%s%s%s",
                                      progress->start.lines, progress->size.lines,
                                      reduction->exhausted ? "" : " before the time ran out",
                                      path ? ": " : "", path ? path : "")};
    if (progress->size.lines <= MOST_LINES_SHOWN) {
        const twin_source_file *file = reduction->best.launch->source.units->files;
        note.detail = twin_result_format(result, "%.*s", (int)file->length, file->text);
    }
    twin_result_add(result, &note);
}

static twin_status keep_reduction(const twin_campaign *campaign, const char *name,
                                  twin_result *result, const twin_reduction *reduction)
{
    twin_arena *arena = campaign->session->line->arena;
    twin_status status = TWIN_OK;
    const char *path = NULL;
    if (campaign->folder) {
        const char *folder = twin_path_join(arena, campaign->folder, "reduced");
        path = twin_arena_format(arena, "%s/%s.json", folder, name);
        status =
            twin_reduction_write(reduction, &(twin_store_target){folder, name, TWIN_OUTPUT_TRACKED,
                                                                 campaign->session->line->files});
    }
    show_reduction(result, reduction, path);
    return status;
}

/* Reduces a device's failure, and notes its likely cause. */
static twin_status investigate(twin_campaign *campaign, size_t target, const twin_case *self,
                               twin_trial *trial)
{
    twin_result *result = &trial->result;
    const char *name = campaign->session->target_count > 1
                           ? twin_result_format(result, "%s-device%zu", self->name, target + 1)
                           : self->name;
    twin_reduction reduction = {0};
    twin_reduce_request request = {.check = trial->request,
                                   .runners = &campaign->runners[target],
                                   .runner_count = 1,
                                   .source_name = twin_result_format(result, "%s.cl", name),
                                   .seconds = campaign->reduce_seconds,
                                   .stop = &twin_interrupted};
    if (campaign->reduce_seconds > 0 && twin_reduce(&reduction, &request) != TWIN_OK) {
        twin_result_note(result, "it could not be reduced: %s", twin_last_error());
    }
    twin_status status = TWIN_OK;
    if (reduction.best.launch) {
        status = keep_reduction(campaign, name, result, &reduction);
        twin_fuzz_cause_set(result, &reduction.result, &reduction.outputs.device,
                            &reduction.best.launch->source, &trial->target);
    } else {
        twin_fuzz_cause_set(result, result, &trial->outputs.device, &self->source, &trial->target);
    }
    twin_reduction_release(&reduction);
    return status;
}

/* One kernel while it is tested on each target. */
typedef struct kernel_test {
    twin_campaign *campaign;
    const twin_case *self;
    const char *operands;
    bool has_failed;
} kernel_test;

static twin_status record(kernel_test *t, size_t target, twin_trial *trial)
{
    t->has_failed |= twin_result_is_failure(&trial->result);
    return twin_session_record(t->campaign->session, trial, target, t->self, t->operands);
}

/* Reports the kernel as skipped on each target. */
static twin_status skip_targets(kernel_test *t, bool only_devices, const char *reason)
{
    const twin_session *session = t->campaign->session;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < session->target_count && status == TWIN_OK; i++) {
        const twin_cli_target *target = &session->targets[i];
        twin_trial trial = {.result = {.has_seed = true, .seed = session->seed}};
        trial.result.case_name = twin_result_format(&trial.result, "%s", t->self->name);
        trial.result.kernel = twin_result_format(&trial.result, "%s", t->self->kernel);
        twin_result_set_target(&trial.result, &target->entry.profile, target->is_device);
        twin_result_skip(&trial.result, "%s", reason);
        status = target->is_device || !only_devices ? record(t, i, &trial) : TWIN_OK;
        twin_trial_release(&trial);
    }
    return status;
}

/* `own` is the kernel's trial on the twin alone, which did not fail; or NULL. */
static twin_status test_targets(kernel_test *t, twin_trial *own)
{
    twin_campaign *campaign = t->campaign;
    const twin_session *session = campaign->session;
    if (own && session->target_count == 1 && !session->targets->is_device &&
        strcmp(session->targets->entry.profile.name, own->target.name) == 0) {
        return record(t, 0, own);
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < session->target_count && status == TWIN_OK; i++) {
        twin_trial trial = {0};
        status = try_on(campaign, &session->targets[i], &campaign->runners[i], t->self, &trial);
        const twin_verdict verdict = twin_result_verdict(&trial.result);
        if (status == TWIN_OK && twin_result_is_failure(&trial.result) &&
            session->targets[i].is_device && (own || verdict == TWIN_VERDICT_DEVICE_BUG)) {
            /* A finding is worth finishing: an interrupt only cuts its reduction short. */
            twin_interrupt_defer(true);
            status = investigate(campaign, i, t->self, &trial);
            twin_interrupt_defer(false);
        }
        status = status == TWIN_OK ? record(t, i, &trial) : status;
        twin_trial_release(&trial);
    }
    return status;
}

/* A generated kernel has its two files at hand, and so is saved even if nothing can build it. */
static twin_status save(const kernel_test *t, const twin_baseline *baseline, const twin_trial *own)
{
    const twin_campaign *campaign = t->campaign;
    const twin_case *self = t->self;
    const twin_command_line *line = campaign->session->line;
    const twin_store_target target = {campaign->folder, self->name, TWIN_OUTPUT_TRACKED,
                                      line->files};
    if (baseline) {
        return own->signature ? twin_launch_store(&own->request, NULL, &target) : TWIN_OK;
    }
    const twin_embedded_file *source = &self->files[0], *document = &self->files[1];
    const twin_source_file files[] = {{source->name, source->text, source->length},
                                      {document->name, document->text, document->length}};
    return twin_store_write(line->arena, &target, files, TWIN_COUNT(files));
}

static bool is_fit_to_vary(twin_campaign *campaign, twin_baseline *baseline)
{
    if (!baseline->is_known) {
        baseline->status = try_on_twin(campaign, baseline->original, &baseline->trial);
        baseline->is_known = true;
    }
    return baseline->status == TWIN_OK &&
           twin_result_verdict(&baseline->trial.result) == TWIN_VERDICT_MATCH;
}

static twin_status test_kernel(kernel_test *t, twin_baseline *baseline)
{
    twin_campaign *campaign = t->campaign;
    if (baseline && t->self == baseline->original) {
        return test_targets(t, NULL);
    }
    if (baseline && !is_fit_to_vary(campaign, baseline)) {
        return skip_targets(t, false, "the original does not pass on the twin alone");
    }
    twin_trial own = {0};
    twin_status status = test_cltwin(campaign, baseline, t->self, &own);
    if (status == TWIN_OK && twin_result_is_failure(&own.result)) {
        status = record(t, 0, &own);
        status = status == TWIN_OK ? skip_targets(t, true, "it shows a bug in cltwin") : status;
    } else if (status == TWIN_OK) {
        status = test_targets(t, &own);
    }
    if (status == TWIN_OK && campaign->folder && (t->has_failed || campaign->saves_all)) {
        status = save(t, baseline, &own);
    }
    twin_trial_release(&own);
    return status;
}

void twin_campaign_run(twin_campaign *campaign, const twin_case *self, const char *operands,
                       twin_baseline *baseline)
{
    twin_session *session = campaign->session;
    if (!twin_session_claim(session, self, operands)) {
        return;
    }
    kernel_test t = {campaign, self, operands, false};
    if (test_kernel(&t, baseline) != TWIN_OK) {
        twin_session_refuse(session, self->path, twin_last_error());
    }
    twin_session_end_case(session);
    if (++campaign->served == KERNELS_PER_WORKER) {
        stop_workers(campaign);
    }
}

int twin_campaign_finish(twin_campaign *campaign)
{
    twin_session *session = campaign->session;
    stop_workers(campaign);
    if (!session->batch.is_job) {
        twin_text text = {0};
        twin_report_write_causes(&session->report, &text);
        twin_session_print(session, &text);
    }
    return twin_session_finish(session);
}
