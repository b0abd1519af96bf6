/* `cltwin merge`: one table, and one report, from those of several runs. */
#include "api/cli/session.h"
#include "core/file.h"

#include <string.h>

/* Every shard reports an input that is no case at all. */
static void drop_repeated_errors(twin_report *report, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < report->error_count; i++) {
        bool is_repeat = false;
        for (size_t j = 0; j < kept && !is_repeat; j++) {
            is_repeat = strcmp(report->errors[j].input, report->errors[i].input) == 0 &&
                        strcmp(report->errors[j].message, report->errors[i].message) == 0;
        }
        if (!is_repeat) {
            twin_cli_warn("%s", report->errors[i].message);
            report->errors[kept++] = report->errors[i];
        }
    }
    report->error_count = kept;
}

static void add_report(twin_session *session, const char *path)
{
    size_t errors = session->report.error_count;
    if (twin_report_read(&session->report, path) == TWIN_OK) {
        drop_repeated_errors(&session->report, errors);
    } else {
        twin_session_refuse(session, path, twin_last_error());
    }
}

static int run_merge(const twin_command_line *line)
{
    twin_session session;
    if (line->operand_count == 0) {
        twin_cli_fail(line, "merge needs a JSON report, or a folder of them");
    }
    twin_session_open(&session, line);
    const char **paths = twin_session_expand_folders(&session, "report");
    for (size_t i = 0; paths && i < session.input_count; i++) {
        if (twin_files_add_input(line->files, paths[i]) != TWIN_OK) {
            twin_report_release(&session.report);
            return twin_cli_refuse();
        }
        add_report(&session, paths[i]);
    }
    twin_text text = {0};
    for (size_t i = 0; twin_flag_value(line, "--failures") && i < session.report.result_count;
         i++) {
        if (twin_result_needs_attention(&session.report.results[i])) {
            twin_result_write_text(&session.report.results[i], NULL, session.colour, &text);
        }
    }
    twin_report_write_table(&session.report, &text);
    twin_session_print(&session, &text);
    return twin_session_finish(&session);
}

const twin_command twin_merge_command = {
    .name = "merge",
    .summary = "join the reports of several runs into one table of cases against devices",
    .operands = "REPORT...",
    .description = "A REPORT is what --json wrote, or a folder of such files, as --resume keeps.\n"
                   "The exit status is that of one check of them all.",
    .run = run_merge,
};
