/* The life of the program that `cltwin run` starts, and of its checkers. */
#ifndef TWIN_API_CLI_RUN_PROGRAM_H
#define TWIN_API_CLI_RUN_PROGRAM_H

#include "api/cli/command.h"

/* Runs it with our streams and environment, passes signals on to it, and waits for it and then for
 * the checkers that report to `folder`. `ending` is as waitpid() gives it. */
twin_status twin_cli_run_program(const char *const *argv, const char *folder, int *ending);

#endif
