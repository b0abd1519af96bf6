/* The settings of the layer and its checker. They travel in the environment, which is how they
 * reach child processes, and how a program that ships the layer gives them (docs/run.md). */
#ifndef TWIN_API_LAYER_SETTINGS_H
#define TWIN_API_LAYER_SETTINGS_H

#include "core/arena.h"
#include "core/text.h"
#include "opencl/vendors.h"

#define TWIN_DRIVER_FILE "libcltwin-icd.so"
#define TWIN_CHECKER_FILE "cltwin-checker"

/* The files of the reports' folder, beside each process's own PID-*.json. */
#define TWIN_RUN_LOCK_FILE "lock"         /* each checker holds a shared lock on it */
#define TWIN_RUN_OPTIONS_FILE "options"   /* a twin_check_options and its suppressions, if any */
#define TWIN_RUN_UNFINISHED ".unfinished" /* why a process has no report, or no whole one */
#define TWIN_RUN_UNLOADED_FILE "unloaded" /* the layer removes it when a loader loads it */
#define TWIN_RUN_REFUSED ".refused"   /* --rebuild refused a binary, and no source has followed */
#define TWIN_RUN_NOTICE ".notice"     /* what the user should hear of at once */
#define TWIN_RUN_PROGRESS ".progress" /* how far a long check has got */

/* Its texts are NULL where they are not given. */
typedef struct twin_run_settings {
    bool repairs, rebuilds, saves_all;
    bool is_quick, is_thorough;
    const char *kernels, *launches; /* lists with commas */
    uint64_t sample;                /* one launch in this many of each kernel is checked */
    uint64_t memory_bytes;          /* for snapshots */
    const char *save_folder, *report_folder;
} twin_run_settings;

/* A bad value is TWIN_ERR_ARGUMENT. The texts are copied into the arena. */
twin_status twin_run_settings_read(twin_run_settings *out, twin_arena *arena);

/* Why a launch is not to be checked, or NULL. `ordinal` counts the kernel's launches that the
 * filters have let through, and is advanced. */
const char *twin_run_settings_exclude(const twin_run_settings *settings, const char *kernel,
                                      uint64_t number, uint64_t *ordinal);

/* Appends a list of libraries, which may be NULL, without this layer. */
void twin_other_layers(const char *layers, twin_text *out);

#endif
