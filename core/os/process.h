/* Other processes.
 *
 * A child may use all of this process's cores, and its OpenMP binds no threads. It is killed, with
 * its process group if it leads one, when this process ends in any way. A fork of this process does
 * not inherit it. An `environment` is NULL, or lists changes to ours up to a NULL: "NAME=VALUE"
 * sets a variable and "NAME" removes it. */
#ifndef TWIN_CORE_OS_PROCESS_H
#define TWIN_CORE_OS_PROCESS_H

#include "core/os/channel.h"

/* Runs argv[0], found on PATH, with no shell and no input. What it prints on either stream is
 * appended to `output`, which may be NULL. If it exits, its status goes to `exit_code`. Otherwise:
 * TWIN_ERR_IO if it cannot start, TWIN_ERR_CRASH if a signal ends it, and TWIN_ERR_TIMEOUT if it
 * had to be killed after `seconds` (0 for no limit). */
twin_status twin_process_run(const char *const *argv, double seconds, twin_text *output,
                             int *exit_code);

/* The same, with `folder` as the program's folder for temporary files. */
twin_status twin_process_run_in(const char *folder, const char *const *argv, double seconds,
                                twin_text *output, int *exit_code);

typedef struct twin_child twin_child;

/* A child in a process group of its own, with a channel to its parent. */
twin_status twin_child_start(twin_child **out, const char *const *argv,
                             const char *const *environment);

/* With this among the changes to its environment, such a child is hidden from the application's own
 * calls of wait(). It has to call twin_process_hide_if_asked() first thing. */
#define TWIN_HIDDEN_VARIABLE "CLTWIN_HIDDEN"
void twin_process_hide_if_asked(void);

/* A child with no channel, which shares our standard output and error and our process group. */
twin_status twin_child_start_beside(twin_child **out, const char *const *argv,
                                    const char *const *environment);

const twin_channel *twin_child_channel(const twin_child *child);

/* Waits for its end. TWIN_ERR_CRASH, calling it `name`, if that is by a signal.
 * An interrupt is passed on to it. */
twin_status twin_child_finish(twin_child *child, const char *name);

/* Kills the child with its whole group, and waits for it. One that is already exiting keeps its own
 * status, which twin_child_fail() then puts into a message that calls it `name`. */
void twin_child_kill(twin_child *child);
twin_status twin_child_fail(const twin_child *child, const char *name);

/* Kills it too. Accepts NULL. */
void twin_child_destroy(twin_child *child);

/* The CPU time that it has used, or had when it was killed. */
double twin_child_cpu_seconds(twin_child *child);

/* What it has printed so far, which the caller may release: the first 64 MiB of its standard
 * output, and at least the last 4 KiB of its standard error. */
twin_text *twin_child_output(twin_child *child);
twin_text *twin_child_errors(twin_child *child);

/* For a child in which crashes are expected. They then leave no core files, and reach the parent
 * as signals even where a sanitizer would turn them into an exit status. */
void twin_process_expect_crashes(void);

/* Lets other processes have the processor first, here and in the children that follow. */
void twin_process_lower_priority(void);

/* Runs a program that inherits `channel`, and waits until it has called twin_process_detach(). What
 * is left is no child of ours, and outlives us. */
twin_status twin_process_start_detached(const char *const *argv, const char *const *environment,
                                        const twin_channel *channel);

/* Returns in a new process that is nobody's child, outside our process group. The old one exits
 * with 0. */
twin_status twin_process_detach(void);

#endif
