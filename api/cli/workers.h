/* The program's back ends: every driver, and the twin, runs in a `cltwin worker` of its own. */
#ifndef TWIN_API_CLI_WORKERS_H
#define TWIN_API_CLI_WORKERS_H

#include "api/cli/command.h"
#include "diffcheck/check/runner.h"
#include "opencl/worker.h"

/* Something to check on. */
typedef struct twin_cli_target {
    twin_worker_options worker;
    twin_device_entry entry;
    bool is_device;            /* if not, the twin's variants stand in, with the entry's profile */
    const char *profile_flag;  /* the --profile that asked for it, or NULL */
    const char *simulate_flag; /* likewise, the --simulate */
} twin_cli_target;

/* Warns of each driver that failed to answer. */
twin_status twin_cli_list_devices(twin_arena *arena, twin_device_list *out);

/* The twin under its own profile, with no device. */
twin_cli_target twin_cli_own_target(const twin_command_line *line);

/* What --device, --profile and --simulate ask for; never none. */
twin_cli_target *twin_cli_find_targets(const twin_command_line *line, size_t *count);

/* For a command that builds kernels by the thousand: has the workers that start from now on keep
 * what they compile in a new temporary folder, which the caller removes. */
twin_status twin_cli_use_scratch_caches(twin_arena *arena, const char **folder);

/* The target must outlive the runner. */
twin_status twin_cli_runner_create(twin_runner **out, twin_cli_target *target);

#endif
