/* Running cases on targets, and showing and reporting what comes of it. */
#include "api/cli/session.h"

#include "core/file.h"
#include "diffcheck/exhibits.h"
#include "diffcheck/save.h"
#include "diffcheck/suppress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const twin_flag twin_check_flags[] = {
    {"--device", "TEXT", "use the devices whose name contains TEXT; may be repeated", false},
    {"--profile", "NAME|FILE", "run the twin as this kind of device; may be repeated", false},
    {"--simulate", "FAULT", "use a simulated faulty device; may be repeated", false},
    {"--quick", NULL, "check the kernel itself only after a difference", true},
    {"--seed", "N", "the seed of random data (default: the case's, or 1)", false},
    {"--save-outputs", "DIR", "save both sides' buffers and images as .npy files", false},
    {0},
};

const twin_flag twin_judging_flags[] = {
    {"--timeout", "SECONDS", "the limit of a launch (default: scaled from the twin's time)", true},
    {"--build-timeout", "SECONDS", "the limit of a build (default: 120)", true},
    {"--rtol", "X", "accept this relative difference in floating-point values", true},
    {"--atol", "X", "accept this absolute difference", true},
    {"--ulps", "N", "accept a difference of N ULPs", true},
    {"--suppress", "RULE", "set findings aside, as \"data-race variable=flag\"; may be repeated",
     true},
    {"--suppressions", "FILE", "the same for each line of FILE", true},
    {"--assume-lockstep", "N", "declare that N work-items run in lock-step", true},
    {"--assume-sub-group", "N", "declare that sub-groups have N work-items", true},
    {"--assume-address-bits", "N", "declare that addresses have 32, or 64, bits", true},
    {0},
};

const twin_flag twin_report_flags[] = {
    {"--json", "FILE", "write the report as JSON; - is standard output", false},
    {"--junit", "FILE", "write the report as JUnit XML", false},
    {"--html", "FILE", "write the report as one web page, with source and pictures", false},
    {"--sarif", "FILE", "write the report as SARIF, for code review", false},
    {0},
};

static const struct {
    const char *flag;
    void (*write)(const twin_report *report, twin_text *out);
} formats[] = {{"--json", twin_report_write_json},
               {"--junit", twin_report_write_junit},
               {"--html", twin_report_write_html},
               {"--sarif", twin_report_write_sarif}};

static twin_status read_seconds(const twin_command_line *line, const char *flag, double *out)
{
    if (twin_flag_value(line, flag) && (twin_flag_real(line, flag, out) != TWIN_OK || *out == 0)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a number of seconds above 0, not \"%s\"",
                         flag, twin_flag_value(line, flag));
    }
    return TWIN_OK;
}

static twin_status read_assumptions(const twin_command_line *line, twin_assumptions *out)
{
    uint64_t lockstep = 0, sub_group = 0, bits = 0;
    bool valid = twin_flag_integer(line, "--assume-lockstep", &lockstep) == TWIN_OK &&
                 twin_flag_integer(line, "--assume-sub-group", &sub_group) == TWIN_OK &&
                 twin_flag_integer(line, "--assume-address-bits", &bits) == TWIN_OK;
    return valid ? twin_assumptions_check(lockstep, sub_group, bits, out) : TWIN_ERR_ARGUMENT;
}

static twin_status add_rules(twin_arena *arena, const char *origin, const char *rules,
                             const char **out)
{
    if (twin_suppressions_check(rules) != TWIN_OK) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s: %s", origin, twin_last_error());
    }
    *out = twin_arena_format(arena, "%s%s\n", *out, rules);
    return TWIN_OK;
}

static twin_status read_suppressions(const twin_command_line *line, const char **out)
{
    *out = "";
    twin_status status = TWIN_OK;
    for (const char *const *rule = twin_flag_values(line, "--suppress"); *rule && status == TWIN_OK;
         rule++) {
        status = add_rules(line->arena, "--suppress", *rule, out);
    }
    for (const char *const *path = twin_flag_values(line, "--suppressions");
         *path && status == TWIN_OK; path++) {
        const char *text = NULL;
        size_t length = 0;
        status = twin_file_load(line->arena, *path, TWIN_MAX_TEXT_BYTES, &text, &length);
        status = status == TWIN_OK
                     ? add_rules(line->arena, *path, text + twin_byte_order_mark(text, length), out)
                     : status;
    }
    return status;
}

twin_status twin_session_read_options(twin_session *session)
{
    const twin_command_line *line = session->line;
    twin_check_options *options = &session->options;
    options->quick = twin_flag_value(line, "--quick") != NULL;
    session->has_seed = twin_flag_value(line, "--seed") != NULL;
    session->has_tolerance = twin_flag_value(line, "--rtol") || twin_flag_value(line, "--atol") ||
                             twin_flag_value(line, "--ulps");
    bool valid = twin_flag_integer(line, "--seed", &session->seed) == TWIN_OK &&
                 read_seconds(line, "--timeout", &options->timeout) == TWIN_OK &&
                 read_seconds(line, "--build-timeout", &options->build_timeout) == TWIN_OK &&
                 twin_flag_real(line, "--rtol", &options->tolerance.relative) == TWIN_OK &&
                 twin_flag_real(line, "--atol", &options->tolerance.absolute) == TWIN_OK &&
                 twin_flag_integer(line, "--ulps", &options->tolerance.ulps) == TWIN_OK &&
                 read_assumptions(line, &options->assumed) == TWIN_OK &&
                 read_suppressions(line, &options->suppressions) == TWIN_OK;
    return valid ? TWIN_OK : TWIN_ERR_ARGUMENT;
}

static twin_status prepare_outputs(twin_session *session)
{
    const twin_command_line *line = session->line;
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        const char *path = twin_flag_value(line, formats[i].flag);
        twin_status status = twin_cli_check_output(line, formats[i].flag);
        if (status != TWIN_OK) {
            return status;
        }
        if (path && strcmp(path, "-") == 0) {
            session->stream = stderr;
        }
    }
    const char *folder = twin_flag_value(line, "--save-outputs");
    return folder ? twin_folder_create(folder, 0777) : TWIN_OK;
}

static bool is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

static void introduce_targets(twin_session *session)
{
    twin_text text = {0};
    for (size_t i = 0; i < session->target_count; i++) {
        const twin_cli_target *target = &session->targets[i];
        const twin_profile *profile = &target->entry.profile;
        if (target->is_device) {
            twin_text_format(&text, "device: %s (%s; driver %s)\n", profile->name, profile->version,
                             profile->driver_version);
        } else if (!target->profile_flag) {
            twin_text_add(&text,
                          "There is no independent OpenCL device, so the twin's own variants "
                          "are compared.\n");
        }
    }
    twin_session_print(session, &text);
}

static bool takes_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(stream) && !(no_colour && *no_colour);
}

void twin_session_use_errors(twin_session *session)
{
    session->stream = stderr;
    session->colour = takes_colour(stderr);
}

twin_status twin_session_start_reporting(twin_session *session, const twin_command_line *line)
{
    *session = (twin_session){.line = line, .stream = stdout};
    twin_status status = prepare_outputs(session);
    session->colour = takes_colour(session->stream);
    return status;
}

twin_status twin_session_start(twin_session *session, const twin_command_line *line)
{
    twin_status status = twin_session_start_reporting(session, line);
    status = status == TWIN_OK ? twin_session_read_options(session) : status;
    status = status == TWIN_OK ? twin_batch_read(&session->batch, line) : status;
    if (status == TWIN_OK) {
        status = twin_cli_find_targets(line, &session->targets, &session->target_count);
    }
    if (status == TWIN_OK && !session->batch.is_job) {
        session->shows_progress = is_terminal(stderr);
        introduce_targets(session);
        status = twin_batch_run_jobs(&session->batch);
    }
    if (status != TWIN_OK) {
        twin_batch_release(&session->batch);
    }
    return status;
}

void twin_session_print(twin_session *session, twin_text *text)
{
    fputs(twin_text_string(text), session->stream);
    fflush(session->stream);
    twin_text_release(text);
}

void twin_session_refuse(twin_session *session, const char *input, const char *message)
{
    /* What is wrong outside a case is met by every job, and again by the command itself. */
    if (session->batch.is_job && !session->batch.is_open) {
        return;
    }
    session->bad_input = true;
    twin_cli_warn("%s", message);
    twin_report_add_error(&session->report, input, message);
}

const char **twin_session_expand_folders(twin_session *session, const char *noun)
{
    const twin_command_line *line = session->line;
    const char **paths = NULL;
    for (size_t i = 0; i < line->operand_count; i++) {
        const char *operand = line->operands[i];
        const char **found = &operand;
        size_t count = 1;
        if (twin_folder_exists(operand) &&
            twin_folder_list(line->arena, operand, ".json", &found, &count) != TWIN_OK) {
            twin_session_refuse(session, operand, twin_last_error());
            continue;
        }
        if (count == 0) {
            twin_session_refuse(
                session, operand,
                twin_arena_format(line->arena, "%s holds no %s (*.json)", operand, noun));
        }
        for (size_t j = 0; j < count; j++) {
            TWIN_PUSH(line->arena, paths, session->input_count, found[j]);
        }
    }
    return paths;
}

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
        const twin_flag *flag = line->flags[i].flag;
        if (flag->decides) {
            command =
                twin_arena_format(arena, "%s %s%s%s", command, flag->name, flag->value ? " " : "",
                                  flag->value ? twin_shell_quote(arena, line->flags[i].value) : "");
        }
    }
    return command;
}

static twin_status save_outputs(const twin_session *session, const twin_trial *trial, size_t target)
{
    twin_arena *arena = session->line->arena;
    const char *folder = twin_flag_value(session->line, "--save-outputs");
    if (!folder) {
        return TWIN_OK;
    }
    const twin_result *result = &trial->result;
    const char *stem = twin_path_join(arena, folder, result->case_name);
    if (strcmp(result->case_name, result->kernel) != 0) {
        stem = twin_arena_format(arena, "%s.%s", stem, result->kernel);
    }
    const char *number =
        session->target_count > 1 ? twin_arena_format(arena, "%zu", target + 1) : "";
    twin_status status = twin_trial_save(trial, &trial->outputs.twin,
                                         twin_arena_format(arena, "%s.twin%s", stem, number));
    return status == TWIN_OK
               ? twin_trial_save(trial, &trial->outputs.device,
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

twin_status twin_session_try(const twin_session *session, const twin_cli_target *target,
                             twin_runner *runner, const twin_case *self, twin_trial *trial)
{
    const twin_check_options options = options_for(session, self);
    if (session->shows_progress) {
        fprintf(stderr, "[%zu/%zu] %.24s on %.36s", session->inputs_done + 1, session->input_count,
                self->kernel, target->entry.profile.name);
    }
    twin_status status = twin_trial_run(trial, runner, &target->entry.profile, self,
                                        session->has_seed ? session->seed : self->seed, &options);
    if (session->shows_progress) {
        fputs("\r\033[K", stderr);
    }
    return status;
}

/* Each trial gets fresh workers, so that a kernel that tramples one cannot get the next accused. */
static twin_status run_trial(const twin_session *session, twin_cli_target *target,
                             const twin_case *self, twin_trial *trial)
{
    twin_runner *runner = NULL;
    twin_status status = twin_cli_runner_create(&runner, target);
    status = status == TWIN_OK ? twin_session_try(session, target, runner, self, trial) : status;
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
    if (!session->shows_only_failures || twin_result_is_failure(result)) {
        twin_result_write_text(result, &self->source, session->colour, &text);
    }
    twin_session_print(session, &text);
    if (save_outputs(session, trial, target) != TWIN_OK) {
        twin_session_refuse(session, self->path, twin_last_error());
    }
    twin_status status = gather_exhibits(session, trial);
    return status == TWIN_OK ? twin_report_add(&session->report, result) : status;
}

/* All that decides a case's results but the case itself. */
static twin_status name_check(const twin_session *session, const twin_case *self,
                              const char *operands, twin_text *out)
{
    twin_text_format(out, TWIN_VERSION_TEXT "\n%s", session->options.suppressions);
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
    twin_claim claim = TWIN_CLAIM_ANOTHERS;
    twin_text text = {0};
    if (name_check(session, self, operands, &text) == TWIN_OK) {
        claim = twin_batch_claim(&session->batch, text.data, self, report);
    } else {
        twin_session_refuse(session, self->path, twin_last_error());
    }
    twin_text_release(&text);
    for (size_t i = known; claim == TWIN_CLAIM_EARLIER && i < report->result_count; i++) {
        if (twin_result_is_failure(&report->results[i])) {
            twin_result_write_text(&report->results[i], &self->source, session->colour, &text);
        }
    }
    twin_session_print(session, &text);
    return claim == TWIN_CLAIM_TAKEN;
}

void twin_session_settle(twin_session *session)
{
    if (twin_batch_settle(&session->batch, &session->report) != TWIN_OK) {
        session->bad_input = true;
        twin_cli_refuse();
    }
}

void twin_session_check(twin_session *session, const twin_case *self, const char *operands)
{
    const char *refusal = "";
    for (size_t i = 0; i < session->target_count; i++) {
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

static twin_exit exit_status(const twin_session *session)
{
    if (session->bad_input || session->report.error_count) {
        return TWIN_EXIT_BAD_INPUT;
    }
    if (twin_report_failures(&session->report)) {
        return TWIN_EXIT_FOUND;
    }
    return twin_report_count(&session->report, TWIN_VERDICT_MATCH) ? TWIN_EXIT_OK
                                                                   : TWIN_EXIT_NOTHING_COMPARED;
}

static void write_reports(twin_session *session)
{
    twin_text text = {0};
    uint64_t resumed = session->batch.resumed;
    if (resumed) {
        twin_text_format(&text, "%" PRIu64 " case%s done by an earlier run, as kept in %s\n",
                         resumed, resumed == 1 ? " was" : "s were", session->batch.records);
    }
    twin_report_write_summary(&session->report, &text);
    twin_session_print(session, &text);
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        const char *path = twin_flag_value(session->line, formats[i].flag);
        if (path) {
            formats[i].write(&session->report, &text);
        }
        if (path && twin_cli_write(path, &text) != TWIN_OK) {
            session->bad_input = true;
            twin_cli_refuse();
        }
    }
}

int twin_session_finish(twin_session *session)
{
    if (!session->batch.is_job) {
        write_reports(session);
    }
    twin_exit status = exit_status(session);
    twin_batch_release(&session->batch);
    twin_report_release(&session->report);
    return (int)status;
}
