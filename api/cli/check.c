/* `cltwin check` and `cltwin selftest`: which cases a command line stands for. */
#include "api/cli/inputs.h"
#include "api/cli/sources.h"
#include "core/file.h"
#include "diffcheck/suggest.h"

#include <string.h>

extern const twin_embedded_file twin_kernel_files[];

static void check_case(void *context, const twin_case *self, const char *operands, bool is_made_up)
{
    twin_session *session = context;
    if (!twin_session_claim(session, self, operands)) {
        return;
    }
    if (is_made_up) {
        twin_text text = {0};
        twin_cli_describe_case(self, &text);
        twin_session_print(session, &text);
    }
    twin_session_check(session, self, operands);
    twin_session_settle(session);
}

static int run_check(const twin_command_line *line)
{
    twin_session session;
    twin_status status =
        line->operand_count
            ? twin_inputs_check_usage(line)
            : twin_fail(TWIN_ERR_ARGUMENT, "check needs a case file, a .cl file or a folder");
    if (status != TWIN_OK || twin_session_start(&session, line) != TWIN_OK) {
        return twin_cli_refuse();
    }
    twin_inputs_walk(&(twin_inputs){&session, check_case, &session});
    return twin_session_finish(&session);
}

static twin_status choose_bundled(const twin_command_line *line, const char ***names, size_t *count)
{
    twin_arena *arena = line->arena;
    for (const twin_embedded_file *file = twin_kernel_files; file->name; file++) {
        if (twin_path_has_suffix(file->name, ".json")) {
            const char *name = twin_arena_string(arena, file->name, strcspn(file->name, "."));
            TWIN_PUSH(arena, *names, *count, name);
        }
    }
    for (size_t i = 0; i < line->operand_count; i++) {
        const char *name = line->operands[i];
        if (!twin_embedded_find(twin_kernel_files, twin_arena_format(arena, "%s.json", name))) {
            return twin_fail(TWIN_ERR_ARGUMENT, "no bundled case is named \"%s\"; %s", name,
                             twin_suggest(arena, name, *names, *count));
        }
    }
    if (line->operand_count) {
        *names = line->operands;
        *count = line->operand_count;
    }
    return TWIN_OK;
}

static int run_selftest(const twin_command_line *line)
{
    const char **names = NULL;
    size_t count = 0;
    twin_session session;
    if (choose_bundled(line, &names, &count) != TWIN_OK ||
        twin_session_start(&session, line) != TWIN_OK) {
        return twin_cli_refuse();
    }
    session.input_count = count;
    for (size_t i = 0; i < count; i++, session.inputs_done++) {
        twin_inputs_visit_file(&(twin_inputs){&session, check_case, &session},
                               twin_arena_format(line->arena, "%s.json", names[i]),
                               twin_kernel_files);
    }
    return twin_session_finish(&session);
}

#define EXIT_STATUS_HELP                                                                           \
    "\n\nExit status: 2 for bad input, else 1 for a verdict other than match or skipped, else 3\n" \
    "if nothing could be compared, else 0."

const twin_command twin_check_command = {
    .name = "check",
    .summary = "run kernels on the twin and on devices, and compare the results",
    .operands = "PATH...",
    .description =
        "Runs each case on the twin and on every OpenCL device, and compares the results. A PATH "
        "is\n"
        "a case file, a folder of case files, an Oclgrind .sim file, or a .cl file, for whose\n"
        "kernels arguments are made up.\nWith no device, the twin's own variants are "
        "compared." EXIT_STATUS_HELP,
    .groups = (const twin_flag_group[]){{"Checking", twin_check_flags},
                                        {"Reports", twin_report_flags},
                                        {"Many cases", twin_batch_flags},
                                        {"Building a .cl file", twin_build_flags},
                                        {"Launching its kernels", twin_launch_flags},
                                        {0}},
    .run = run_check,
};

const twin_command twin_selftest_command = {
    .name = "selftest",
    .summary = "check devices with the bundled kernels",
    .operands = "[CASE]...",
    .description =
        "Checks the health of each device with the bundled cases, or with those that are "
        "named." EXIT_STATUS_HELP,
    .groups = (const twin_flag_group[]){{"Checking", twin_check_flags},
                                        {"Reports", twin_report_flags},
                                        {"Many cases", twin_batch_flags},
                                        {0}},
    .run = run_selftest,
};
