/* `cltwin check`. */
#include "api/cli/inputs.h"
#include "api/cli/sources.h"

static int run_check(const twin_command_line *line)
{
    twin_session session;
    if (line->operand_count == 0) {
        twin_cli_fail(line, "check needs a case file, a .cl file or a folder");
    }
    twin_session_open(&session, line);
    twin_inputs_declare(line);
    twin_session_start(&session);
    twin_inputs_walk(&(twin_inputs){&session, twin_inputs_check_case, &session});
    return twin_session_finish(&session);
}

const twin_command twin_check_command = {
    .name = "check",
    .summary = "run kernels on the twin and on devices, and compare the results",
    .operands = "PATH...",
    .description =
        "Runs each case on the twin and on every OpenCL device, and compares the results. A PATH "
        "is\n"
        "a case file, a folder of case files, an Oclgrind .sim file, or a .cl file, for whose\n"
        "kernels arguments are made up.\nWith no device, the twin's own variants are "
        "compared." TWIN_EXIT_STATUS_HELP,
    .handles_interrupts = true,
    .run = run_check,
};
