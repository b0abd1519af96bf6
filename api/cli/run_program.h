/* The life of the program that `cltwin run` starts, and of its checkers. */
#ifndef TWIN_API_CLI_RUN_PROGRAM_H
#define TWIN_API_CLI_RUN_PROGRAM_H

#include "api/cli/command.h"

/* Has every loader in the programs that we start load the layer. May put .icd files in `folder`. */
twin_status twin_cli_export_layer(const char *folder);

/* Runs the program with our streams and the layer, passes signals on to it, and waits for it and
 * then for the checkers that report to `folder`. `ending` is as waitpid() gives it. */
twin_status twin_cli_run_program(const char *const *argv, const char *folder, int *ending);

/* What is known of the cause, if no launch was reported to `folder`. */
const char *twin_cli_why_unseen(const char *folder);

#endif
