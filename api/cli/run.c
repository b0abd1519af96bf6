/* `cltwin run`: sets up the layer's environment, and gathers what the checkers report. */
#include "api/cli/run_program.h"
#include "api/cli/session.h"
#include "api/layer/settings.h"
#include "core/file.h"
#include "diffcheck/policy/policy.h"
#include "emu/run/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXCUSE_BYTES = 1 << 20,
    SIGNAL_STATUS = 128
};

static twin_status set_variable(const char *name, const char *value, bool replaces)
{
    return setenv(name, value, replaces) == 0 ? TWIN_OK : twin_fail_memory();
}

static twin_status export_flag(const twin_command_line *line, const twin_setting *flag)
{
    twin_arena *arena = line->arena;
    const char *value = twin_flag_value(line, flag->flag);
    if (!flag->variable) {
        return TWIN_OK;
    }
    if (flag->value && !*value) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s needs a value: %s %s", flag->flag, flag->flag,
                         flag->value);
    }
    if (strcmp(flag->flag, "--kernel") == 0 || strcmp(flag->flag, "--launch") == 0) {
        const char *const *values = twin_flag_values(line, flag->flag);
        for (value = *values++; *values; values++) {
            value = twin_arena_format(arena, "%s,%s", value, *values);
        }
    }
    return set_variable(flag->variable, flag->value ? value : "1", true);
}

/* The program may change its folder. */
static twin_status export_save_folder(const char *folder)
{
    twin_status status = twin_folder_create(folder, TWIN_FOLDER_PRIVATE);
    char *whole = status == TWIN_OK ? realpath(folder, NULL) : NULL;
    if (whole && access(whole, W_OK) == 0) {
        status = set_variable("CLTWIN_RUN_SAVE", whole, true);
    } else if (status == TWIN_OK) {
        status = twin_fail(TWIN_ERR_IO, "--save %s: %s", folder, strerror(errno));
    }
    free(whole);
    return status;
}

/* The twin's own driver takes the place of a device where there is none. */
static twin_status provide_device(twin_arena *arena)
{
    twin_device_list list = {0};
    twin_status status = twin_cli_list_devices(arena, &list);
    bool has_device = list.count > 0;
    twin_device_list_release(&list);
    if (status != TWIN_OK || has_device) {
        return status;
    }
    const char *driver = twin_part_find(arena, TWIN_DRIVER_FILE);
    twin_cli_warn("there is no OpenCL device, so the twin stands in for one");
    return driver ? set_variable("OCL_ICD_VENDORS", driver, true) : TWIN_ERR_IO;
}

static twin_status export_settings(const twin_command_line *line)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < line->flag_count && status == TWIN_OK; i++) {
        status = export_flag(line, line->flags[i].setting);
    }
    twin_run_settings settings = {0};
    twin_policy_settings policy = twin_policy_defaults();
    status = status == TWIN_OK ? twin_run_settings_read(&settings, line->arena) : status;
    if (status == TWIN_OK && settings.save_folder) {
        status = export_save_folder(settings.save_folder);
    }
    if (status == TWIN_OK && settings.repairs) {
        status = twin_policy_read_environment(&policy);
        /* Someone who is looking for a fault wants every launch checked afresh. */
        status = status == TWIN_OK ? set_variable("CLTWIN_TRUST", "0", false) : status;
        status = status == TWIN_OK ? provide_device(line->arena) : status;
    }
    return status;
}

static twin_status export_folder(const twin_session *session, const char *folder)
{
    twin_arena *arena = session->line->arena;
    twin_text options = {0};
    twin_text_append(&options, &session->options, sizeof session->options);
    twin_text_add(&options, session->options.suppressions);
    twin_status status =
        twin_cli_write(session->line, TWIN_OUTPUT_NONE,
                       twin_path_join(arena, folder, TWIN_RUN_OPTIONS_FILE), &options);
    return status == TWIN_OK ? set_variable("CLTWIN_RUN_REPORTS", folder, true) : status;
}

static bool is_crash(int ending)
{
    int number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP;
}

static void gather_report(twin_session *session, const char *path, int ending)
{
    twin_report own = {0};
    twin_status status = twin_report_read(&own, path);
    for (size_t i = 0; i < own.result_count && status == TWIN_OK; i++) {
        /* A checker cannot tell a crash from an interrupt, as it is not the program's parent. */
        if (is_crash(ending)) {
            twin_result_note_crash(&own.results[i], sigabbrev_np(WTERMSIG(ending)));
        }
        status = twin_report_absorb(&session->report, &own.results[i]);
    }
    for (size_t i = 0; i < own.error_count; i++) {
        twin_session_refuse(session, own.errors[i].input, own.errors[i].message);
    }
    if (status != TWIN_OK) {
        twin_session_refuse(session, session->line->operands[0], twin_last_error());
    }
    twin_report_release(&own);
}

/* Reads what is in the folder, and removes it. */
static void gather(twin_session *session, const char *folder, int ending)
{
    twin_arena *arena = session->line->arena;
    const char **paths = NULL;
    size_t count = 0, length = 0;
    if (twin_folder_list(arena, folder, "", &paths, &count) != TWIN_OK) {
        twin_session_refuse(session, folder, twin_last_error());
    }
    for (size_t i = 0; i < count; i++) {
        const char *excuse = NULL;
        if (twin_path_has_suffix(paths[i], ".json")) {
            gather_report(session, paths[i], ending);
        } else if (twin_path_has_suffix(paths[i], TWIN_RUN_UNFINISHED) &&
                   twin_file_load(arena, paths[i], EXCUSE_BYTES, &excuse, &length) == TWIN_OK) {
            twin_session_refuse(session, session->line->operands[0],
                                twin_arena_format(arena, "process %lu: %s",
                                                  strtoul(twin_path_name(paths[i]), NULL, 10),
                                                  excuse));
        }
        unlink(paths[i]);
    }
    rmdir(folder);
    twin_report_join_reasons(&session->report);
}

/* Failures come last, where a terminal shows them, and the earliest of them first. */
static int compare_results(const void *left, const void *right)
{
    const twin_result *a = left, *b = right;
    int order = twin_result_needs_attention(a) + twin_result_is_failure(a) -
                twin_result_needs_attention(b) - twin_result_is_failure(b);
    order =
        order ? order : (a->first_launch > b->first_launch) - (a->first_launch < b->first_launch);
    return order ? order : strcmp(a->kernel, b->kernel);
}

static bool has_warning(const twin_result *result)
{
    for (size_t i = 0; i < result->finding_count; i++) {
        if (result->findings[i].is_warning) {
            return true;
        }
    }
    return false;
}

static void show(twin_session *session, const char *why_unseen)
{
    twin_report *report = &session->report;
    twin_text text = {0};
    uint64_t launches = 0, checked = 0, repaired = 0;
    if (report->result_count) {
        qsort(report->results, report->result_count, sizeof *report->results, compare_results);
    }
    for (size_t i = 0; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        launches += result->launches;
        twin_verdict verdict = twin_result_verdict(result);
        checked +=
            verdict == TWIN_VERDICT_MATCH || twin_result_is_failure(result) ? result->launches : 0;
        repaired += result->repaired;
        if (verdict != TWIN_VERDICT_MATCH || has_warning(result) ||
            twin_flag_value(session->line, "--verbose")) {
            twin_result_write_text(result, NULL, session->colour, &text);
        }
    }
    if (report->result_count == 0 && report->error_count == 0) {
        twin_text_format(&text, "cltwin: no launch was seen: %s\n", why_unseen);
    }
    twin_text_format(&text, "cltwin: %" PRIu64 " of %" PRIu64 " launch%s checked", checked,
                     launches, launches == 1 ? "" : "es");
    const twin_coverage coverage = twin_report_coverage(report);
    if (coverage.examined + coverage.examined_in_part < checked &&
        twin_flag_value(session->line, "--quick")) {
        twin_text_format(&text, ", %" PRIu64 " of them without examining the kernel",
                         checked - coverage.examined - coverage.examined_in_part);
    }
    if (coverage.left_out) {
        twin_text_format(&text, ", %" PRIu64 " left out", coverage.left_out);
    }
    if (repaired) {
        twin_text_format(&text, ", %" PRIu64 " repaired", repaired);
    }
    twin_text_add(&text, "; ");
    twin_session_print(session, &text);
}

static twin_status prepare(twin_session *session, const twin_command_line *line)
{
    if (line->operand_count == 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "run needs a program: cltwin run -- PROGRAM [ARG]...");
    }
    twin_session_open(session, line);
    twin_session_use_stderr(session);
    twin_session_read_options(session);
    return export_settings(line);
}

static int run_program(const twin_command_line *line)
{
    twin_session session;
    const char *folder = NULL;
    if (prepare(&session, line) != TWIN_OK ||
        twin_folder_create_temporary(line->arena, &folder) != TWIN_OK) {
        return twin_cli_refuse();
    }
    if (twin_cache_open(&(twin_cache){0}) != TWIN_OK) {
        twin_cli_warn("twins are compiled without the cache, which is slow: %s", twin_last_error());
    }
    const char **argv = TWIN_NEW_ARRAY(line->arena, const char *, line->operand_count + 1);
    memcpy((void *)argv, (void *)line->operands, line->operand_count * sizeof *argv);
    int ending = 0;
    bool ran = export_folder(&session, folder) == TWIN_OK &&
               twin_cli_run_program(argv, folder, &ending) == TWIN_OK;
    int own = ran ? WEXITSTATUS(ending) : twin_cli_refuse();
    const char *why_unseen = twin_cli_why_unseen(folder);
    gather(&session, folder, ending);
    if (!ran) {
        return own;
    }
    if (WIFSIGNALED(ending)) {
        own = SIGNAL_STATUS + WTERMSIG(ending);
        twin_cli_warn("%s: %s", argv[0], strsignal(WTERMSIG(ending)));
    }
    show(&session, why_unseen);
    int found = twin_session_finish(&session);
    return own ? own : found;
}

const twin_command twin_run_command = {
    .name = "run",
    .summary = "check every kernel that an unmodified program launches",
    .operands = "-- PROGRAM [ARG]...",
    .description =
        "Runs the program, and each of its launches on the twin as well, from the same inputs. "
        "The\n"
        "summary goes to standard error when the program has ended.\n\n"
        "The exit status is the program's own unless that is 0. A launch that was repaired does "
        "not\n"
        "count against it." TWIN_EXIT_STATUS_HELP,
    .run = run_program,
};
