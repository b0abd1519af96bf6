/* A session's start and end: its inputs, the text that it shows, and its reports. */
#include "api/cli/session.h"

#include "core/file.h"
#include "core/os/interrupt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *flag;
    twin_output_kind kind;
    void (*write)(const twin_report *report, twin_text *out);
} formats[] = {{"--json", TWIN_OUTPUT_JSON, twin_report_write_json},
               {"--junit", TWIN_OUTPUT_JUNIT, twin_report_write_junit},
               {"--html", TWIN_OUTPUT_HTML, twin_report_write_html},
               {"--sarif", TWIN_OUTPUT_SARIF, twin_report_write_sarif}};

static bool is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

static void print_targets(twin_session *session)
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

void twin_session_use_stderr(twin_session *session)
{
    session->stream = stderr;
    session->colour = takes_colour(stderr);
}

void twin_session_open(twin_session *session, const twin_command_line *line)
{
    *session = (twin_session){.line = line, .stream = stdout, .colour = takes_colour(stdout)};
    session->report.allows_inconclusive = twin_flag_value(line, "--allow-inconclusive") != NULL;
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        const char *path = twin_flag_value(line, formats[i].flag);
        if (path && twin_output_is_standard(path)) {
            twin_session_use_stderr(session);
        }
    }
}

void twin_session_start(twin_session *session)
{
    const twin_command_line *line = session->line;
    const char *folder = twin_flag_value(line, "--save-outputs");
    twin_session_read_options(session);
    twin_cli_require(line, folder ? twin_folder_create(folder, TWIN_FOLDER_PRIVATE) : TWIN_OK);
    twin_batch_read(&session->batch, line);
    session->targets = twin_cli_find_targets(line, &session->target_count);
    if (!session->batch.is_job && !twin_interrupted) {
        session->shows_progress = is_terminal(stderr);
        print_targets(session);
        twin_batch_run_jobs(&session->batch, session->targets->worker.command[0]);
    }
}

void twin_session_print(twin_session *session, twin_text *text)
{
    fputs(twin_text_string(text), session->stream);
    fflush(session->stream);
    twin_text_release(text);
}

void twin_session_refuse(twin_session *session, const char *input, const char *message)
{
    if (twin_interrupt_cancels()) {
        session->batch.was_cut_short = true;
        return;
    }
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

/* A launch that was repaired has had a right result, unless the kernel itself is wrong. */
static twin_exit exit_status(const twin_session *session)
{
    const twin_report *report = &session->report;
    if (session->bad_input || report->error_count) {
        return TWIN_EXIT_BAD_INPUT;
    }
    bool has_compared = false, is_inconclusive = false;
    for (size_t i = 0; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        twin_verdict verdict = twin_result_verdict(result);
        bool is_repaired = result->repaired && result->repaired == result->launches &&
                           verdict != TWIN_VERDICT_KERNEL_BUG;
        if (twin_result_is_failure(result) && !is_repaired && !result->is_known) {
            return TWIN_EXIT_FOUND;
        }
        is_inconclusive |=
            verdict == TWIN_VERDICT_INCONCLUSIVE && !is_repaired && !result->is_known;
        has_compared |= verdict == TWIN_VERDICT_MATCH || result->agreement || result->repaired ||
                        result->is_known;
    }
    if (is_inconclusive && !report->allows_inconclusive) {
        return TWIN_EXIT_INCONCLUSIVE;
    }
    return has_compared ? TWIN_EXIT_OK : TWIN_EXIT_NOTHING_COMPARED;
}

static void apply_baseline(twin_session *session)
{
    const char *path = twin_flag_value(session->line, "--baseline");
    twin_report baseline = {0};
    if (path && twin_report_read(&baseline, path) != TWIN_OK) {
        twin_session_refuse(session, path, twin_last_error());
    }
    twin_report_mark_known(&session->report, &baseline);
    twin_report_release(&baseline);
}

static void write_reports(twin_session *session)
{
    apply_baseline(session);
    twin_text text = {0};
    uint64_t resumed = session->batch.resumed;
    if (resumed) {
        twin_text_format(&text, "%" PRIu64 " case%s done by an earlier run, as kept in %s\n",
                         resumed, resumed == 1 ? " was" : "s were", session->batch.records);
    }
    twin_report_write_summary(&session->report, &text);
    twin_session_print(session, &text);
    if (twin_interrupted) {
        static const char message[] = "interrupted: these are only the results so far";
        twin_cli_warn("%s", message);
        twin_report_add_error(&session->report, session->line->command->name, message);
    }
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        const char *path = twin_flag_value(session->line, formats[i].flag);
        if (path) {
            formats[i].write(&session->report, &text);
        }
        if (path && twin_cli_write(session->line, formats[i].kind, path, &text) != TWIN_OK) {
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
    twin_report_release(&session->report);
    return (int)status;
}
