/* One case of a session: claiming it, running it on each target, and recording the results. */
#include "api/cli/session.h"

#include "api/cli/sources.h"
#include "core/file.h"
#include "core/os/interrupt.h"
#include "core/os/machine.h"
#include "diffcheck/report/exhibits.h"

#include <inttypes.h>
#include <string.h>

static const char *again_command(const twin_session *session, const twin_cli_target *target,
                                 const char *operands, uint64_t seed)
{
    const twin_command_line *line = session->line;
    twin_arena *arena = line->arena;
    const char *command = twin_arena_format(arena, "cltwin %s %s --seed %" PRIu64,
                                            line->command->name, operands, seed);
    if (target->profile_flag) {
        command = twin_arena_format(arena, "%s --profile %s", command,
                                    twin_shell_quote(arena, target->profile_flag));
    } else if (target->simulate_flag) {
        command = twin_arena_format(arena, "%s --simulate %s", command, target->simulate_flag);
    } else if (target->is_device &&
               (session->target_count > 1 || twin_flag_value(line, "--device"))) {
        command = twin_arena_format(arena, "%s --device %s", command,
                                    twin_shell_quote(arena, target->entry.profile.name));
    }
    for (size_t i = 0; i < line->flag_count; i++) {
        const twin_setting *flag = line->flags[i].setting;
        if (flag->decides) {
            command =
                twin_arena_format(arena, "%s %s%s%s", command, flag->flag, flag->value ? " " : "",
                                  flag->value ? twin_shell_quote(arena, line->flags[i].value) : "");
        }
    }
    return command;
}

const char *twin_unique_name(twin_map *used, twin_arena *arena, const char *name)
{
    const char *unique = name;
    for (unsigned copy = 2; twin_map_get(used, unique, strlen(unique)); copy++) {
        unique = twin_arena_format(arena, "%s_%u", name, copy);
    }
    return *twin_map_slot(used, arena, unique, strlen(unique)) =
               twin_arena_format(arena, "%s", unique);
}

const char *twin_array_stem(twin_map *used, twin_arena *arena, const twin_case *self)
{
    return twin_unique_name(used, arena,
                            strcmp(self->name, self->kernel) == 0
                                ? self->name
                                : twin_arena_format(arena, "%s.%s", self->name, self->kernel));
}

static twin_status save_outputs(const twin_session *session, const twin_trial *trial, size_t target)
{
    twin_arena *arena = session->line->arena;
    const twin_files *files = session->line->files;
    const char *folder = twin_flag_value(session->line, "--save-outputs");
    if (!folder) {
        return TWIN_OK;
    }
    const char *stem = twin_path_join(arena, folder, session->array_stem);
    const char *number =
        session->target_count > 1 ? twin_arena_format(arena, "%zu", target + 1) : "";
    twin_status status = twin_trial_save(trial, &trial->outputs.twin, files,
                                         twin_arena_format(arena, "%s.twin%s", stem, number));
    return status == TWIN_OK
               ? twin_trial_save(trial, &trial->outputs.device, files,
                                 twin_arena_format(arena, "%s.device%s", stem, number))
               : status;
}

static twin_check_options options_for(const twin_session *session, const twin_case *self)
{
    twin_check_options options = session->options;
    if (!session->has_tolerance) {
        options.tolerance = self->tolerance;
    }
    return options;
}

twin_status twin_session_prepare(const twin_session *session, const twin_cli_target *target,
                                 twin_runner *runner, const twin_case *self, twin_trial *trial)
{
    const twin_check_options options = options_for(session, self);
    twin_status status =
        twin_trial_prepare(trial, runner, &target->entry.profile, self,
                           session->has_seed ? session->seed : self->seed, &options);
    return status == TWIN_ERR_SOURCE && trial->log.length ? twin_fail(status, "%s", trial->log.data)
                                                          : status;
}

typedef struct progress_line {
    const char *start;
    double next;
} progress_line;

static void show_progress(void *context, uint64_t done, uint64_t groups)
{
    progress_line *line = context;
    if (twin_clock_now() >= line->next) {
        fprintf(stderr, "\r%s: %" PRIu64 " of %" PRIu64 " groups\033[K", line->start, done, groups);
        line->next = twin_clock_deadline(0.25);
    }
}

twin_status twin_session_run_trial(const twin_session *session, const twin_cli_target *target,
                                   twin_runner *runner, const twin_case *self, twin_trial *trial)
{
    twin_check_options options = options_for(session, self);
    progress_line line = {.next = twin_clock_deadline(1)};
    if (session->shows_progress) {
        line.start = twin_arena_format(session->line->arena, "[%zu/%zu] %.18s on %.20s",
                                       session->inputs_done + 1, session->input_count, self->kernel,
                                       target->entry.profile.name);
        fputs(line.start, stderr);
        options.progress = show_progress;
        options.progress_context = &line;
    }
    twin_status status = twin_trial_run(trial, runner, &target->entry.profile, self,
                                        session->has_seed ? session->seed : self->seed, &options);
    trial->request.options.progress = NULL;
    if (session->shows_progress) {
        fputs("\r\033[K", stderr);
    }
    return twin_unless_cancelled(status);
}

/* Each trial gets fresh workers, so that a kernel that tramples one cannot get the next accused. */
static twin_status run_trial(const twin_session *session, twin_cli_target *target,
                             const twin_case *self, twin_trial *trial)
{
    twin_runner *runner = NULL;
    twin_status status = twin_cli_runner_create(&runner, target);
    status =
        status == TWIN_OK ? twin_session_run_trial(session, target, runner, self, trial) : status;
    twin_runner_destroy(runner);
    return status;
}

static twin_status gather_exhibits(const twin_session *session, twin_trial *trial)
{
    bool for_page = twin_flag_value(session->line, "--html") || session->batch.resumes;
    if (!for_page && !twin_flag_value(session->line, "--sarif")) {
        return TWIN_OK;
    }
    twin_scene scene = {&trial->binding.launch, trial->signature, trial->binding.args,
                        for_page ? &trial->outputs : NULL};
    return twin_exhibits_gather(&trial->result, &scene);
}

twin_status twin_session_record(twin_session *session, twin_trial *trial, size_t target,
                                const twin_case *self, const char *operands)
{
    twin_result *result = &trial->result;
    result->again = again_command(session, &session->targets[target], operands, result->seed);
    twin_text text = {0};
    if (!session->shows_only_failures || twin_result_needs_attention(result)) {
        twin_result_write_text(result, &self->source, session->colour, &text);
    }
    twin_session_print(session, &text);
    if (save_outputs(session, trial, target) != TWIN_OK) {
        twin_session_refuse(session, self->path, twin_last_error());
    }
    /* Only this device's macros may have led to a header. */
    if (trial->module) {
        twin_cli_add_headers(session->line, trial->module, self->source.unit_count);
    }
    twin_status status = gather_exhibits(session, trial);
    return status == TWIN_OK ? twin_report_add(&session->report, result) : status;
}

/* Everything but the case itself that its results depend on, as the key of its record. */
static twin_status describe_check(const twin_session *session, const twin_case *self,
                                  const char *operands, twin_text *out)
{
    const char *layers = twin_environment_get("OPENCL_LAYERS");
    twin_text_format(out, TWIN_VERSION_TEXT "\n%s%s", session->options.suppressions,
                     layers ? layers : "");
    for (size_t i = 0; i < session->target_count; i++) {
        const twin_cli_target *target = &session->targets[i];
        uint64_t seed = session->has_seed ? session->seed : self->seed;
        twin_text_format(out, "%s\n%s\n%s\n", again_command(session, target, operands, seed),
                         target->entry.profile.name, target->entry.profile.driver_version);
    }
    return twin_text_status(out);
}

bool twin_session_claim(twin_session *session, const twin_case *self, const char *operands)
{
    twin_report *report = &session->report;
    size_t known = report->result_count;
    twin_claim claim = TWIN_CLAIM_SKIPPED;
    twin_text text = {0};
    if (twin_flag_value(session->line, "--save-outputs")) {
        session->array_stem = twin_array_stem(&session->array_stems, session->line->arena, self);
    }
    if (describe_check(session, self, operands, &text) == TWIN_OK) {
        claim = twin_batch_claim(&session->batch, text.data, self, report);
    } else {
        twin_session_refuse(session, self->path, twin_last_error());
    }
    twin_text_release(&text);
    for (size_t i = known; claim == TWIN_CLAIM_EARLIER && i < report->result_count; i++) {
        if (twin_result_needs_attention(&report->results[i])) {
            twin_result_write_text(&report->results[i], &self->source, session->colour, &text);
        }
    }
    twin_session_print(session, &text);
    return claim == TWIN_CLAIM_TAKEN;
}

void twin_session_end_case(twin_session *session)
{
    if (twin_batch_record_case(&session->batch, &session->report) != TWIN_OK) {
        session->bad_input = true;
        twin_cli_refuse();
    }
}

void twin_session_check(twin_session *session, const twin_case *self, const char *operands)
{
    const char *refusal = "";
    for (size_t i = 0; i < session->target_count && !session->batch.was_cut_short; i++) {
        twin_trial trial = {0};
        twin_status status = run_trial(session, &session->targets[i], self, &trial);
        status =
            status == TWIN_OK ? twin_session_record(session, &trial, i, self, operands) : status;
        const char *message =
            status == TWIN_ERR_SOURCE && trial.log.length ? trial.log.data : twin_last_error();
        if (status != TWIN_OK && strcmp(message, refusal) != 0) {
            refusal = twin_arena_format(session->line->arena, "%s", message);
            twin_session_refuse(session, self->path, refusal);
        }
        twin_trial_release(&trial);
    }
}
