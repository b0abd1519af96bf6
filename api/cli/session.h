/* A run of checks: each case on each target, shown as it goes and reported at the end. */
#ifndef TWIN_API_CLI_SESSION_H
#define TWIN_API_CLI_SESSION_H

#include "api/cli/batch.h"
#include "api/cli/workers.h"
#include "diffcheck/case/trial.h"
#include "diffcheck/report/report.h"

#include <stdio.h>

#define TWIN_EXIT_STATUS_HELP                                                                      \
    "\n\nExit status, the first that applies: 2 for bad input; 1 for a kernel-bug, "               \
    "non-portable,\n"                                                                              \
    "device-bug or mismatch; 3 if every result is skipped; 4 for an inconclusive one; else 0."

typedef struct twin_session {
    const twin_command_line *line;
    twin_cli_target *targets;
    size_t target_count;
    twin_check_options options;
    bool has_tolerance, has_seed; /* from the command line, and so above a case's own */
    uint64_t seed;

    twin_map array_stems;   /* of --save-outputs, so far */
    const char *array_stem; /* of the case in hand */

    twin_batch batch;
    twin_report report;
    bool bad_input;
    size_t inputs_done, input_count; /* for the progress line */
    FILE *stream;                    /* for the text */
    bool colour, shows_progress, shows_only_failures;
} twin_session;

/* Chooses the stream for the text. */
void twin_session_open(twin_session *session, const twin_command_line *line);

/* After that, for a command that checks cases: reads the other
 * flags, finds the targets, and runs the jobs (see batch.h). */
void twin_session_start(twin_session *session);

/* Sends the text to standard error. */
void twin_session_use_stderr(twin_session *session);

/* Reads the flags that bear on verdicts into `options`. */
void twin_session_read_options(twin_session *session);

/* The operands, with each folder replaced by its .json files; there are `input_count`. `noun` is
 * what such a file is. */
const char **twin_session_expand_folders(twin_session *session, const char *noun);

/* `name`, or NAME_2 and so on if `used` has it already. */
const char *twin_unique_name(twin_map *used, twin_arena *arena, const char *name);

/* What the names of the arrays that --save-outputs saves for the next case start with. */
const char *twin_array_stem(twin_map *used, twin_arena *arena, const twin_case *self);

/* Whether this process is to check the case. If so, twin_session_end_case() follows all that is
 * done and shown for it. If not, any results that it has are in the report. `operands` selects this
 * case in the command that repeats it; it is quoted already. */
bool twin_session_claim(twin_session *session, const twin_case *self, const char *operands);
void twin_session_end_case(twin_session *session);

/* Checks a case that was claimed, on each target. */
void twin_session_check(twin_session *session, const twin_case *self, const char *operands);

/* The two steps of twin_session_check(), for a command that keeps its own runners. The caller
 * releases the trial. */
twin_status twin_session_run_trial(const twin_session *session, const twin_cli_target *target,
                                   twin_runner *runner, const twin_case *self, twin_trial *trial);
twin_status twin_session_record(twin_session *session, twin_trial *trial, size_t target,
                                const twin_case *self, const char *operands);

/* twin_trial_prepare() with the command line's settings. After TWIN_ERR_SOURCE the message is the
 * compiler's whole log. */
twin_status twin_session_prepare(const twin_session *session, const twin_cli_target *target,
                                 twin_runner *runner, const twin_case *self, twin_trial *trial);

/* Reports an input as bad, and carries on. */
void twin_session_refuse(twin_session *session, const char *input, const char *message);

/* Prints a text and releases it. */
void twin_session_print(twin_session *session, twin_text *text);

/* Writes the reports, releases the session and gives the exit status. */
int twin_session_finish(twin_session *session);

#endif
