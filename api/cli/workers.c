/* Both ends of the program's workers: `cltwin worker`, and the supplier that starts it. */
#include "api/cli/workers.h"

#include "core/file.h"
#include "core/os/interrupt.h"
#include "core/os/library.h"
#include "core/profile_json.h"
#include "diffcheck/check/deadlines.h"
#include "diffcheck/check/result.h"
#include "diffcheck/check/serve.h"
#include "emu/simulated/simulated.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The worker's end. */

static int run_worker(const twin_command_line *line)
{
    (void)line;
    return twin_serve_parent() == TWIN_OK ? TWIN_EXIT_OK : twin_cli_refuse();
}

const twin_command twin_worker_command = {
    .name = "worker",
    .operands = "",
    .description = "Runs one driver, or the twin, for the cltwin process that started it.",
    .run = run_worker,
};

/* The program's end. */

static twin_status simulated_options(const char *fault, twin_emu_options *out)
{
    *out = (twin_emu_options){0};
    twin_emu_profile(&out->profile);
    return twin_simulation_choose(out, fault);
}

static twin_status open_device(void *context, twin_backend **out)
{
    const twin_cli_target *target = context;
    if (target->simulate_flag) {
        twin_emu_options options;
        twin_status status = simulated_options(target->simulate_flag, &options);
        return status == TWIN_OK ? twin_worker_open(out, &target->worker, &options, sizeof options)
                                 : status;
    }
    return twin_worker_open_device(out, &target->worker, &target->entry);
}

static twin_status prepare_and_warn(void *context, twin_backend *backend,
                                    twin_backend_program *program, const twin_call *call,
                                    twin_backend_buffer *const *buffers)
{
    (void)context;
    twin_text answer = {0};
    twin_status status = twin_worker_inspect(backend, program, call, buffers, "", 0, &answer);
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (answer.length && !atomic_flag_test_and_set(&told)) {
        twin_cli_warn("%s", answer.data);
    }
    twin_text_release(&answer);
    return status;
}

twin_status twin_cli_use_scratch_caches(twin_arena *arena, const char **folder)
{
    static const char *const variables[] = {"CLTWIN_CACHE_DIR", "POCL_CACHE_DIR",
                                            "MESA_SHADER_CACHE_DIR", "CUDA_CACHE_PATH",
                                            "NEO_CACHE_DIR"};
    twin_status status = twin_folder_create_temporary(arena, folder);
    for (size_t i = 0; i < TWIN_COUNT(variables) && status == TWIN_OK; i++) {
        status = setenv(variables[i], *folder, 1) == 0 ? TWIN_OK : twin_fail_memory();
    }
    return status;
}

twin_status twin_cli_runner_create(twin_runner **out, twin_cli_target *target)
{
    twin_supplier supplier =
        twin_supplier_of_workers(&target->worker, target->is_device ? open_device : NULL);
    supplier.prepare_twin = prepare_and_warn;
    return twin_runner_create(out, &supplier);
}

static twin_status worker_options(twin_arena *arena, twin_worker_options *out)
{
    char *path = NULL;
    twin_status status = twin_process_own_path(&path);
    if (status == TWIN_OK) {
        const char *command[] = {twin_arena_format(arena, "%s", path), "worker", NULL};
        *out = (twin_worker_options){
            .command = (const char **)twin_arena_copy(arena, (void *)command, sizeof command),
            .seconds = TWIN_STARTUP_SECONDS};
    }
    free(path);
    return status;
}

twin_status twin_cli_list_devices(twin_arena *arena, twin_device_list *out)
{
    twin_worker_options options = {0};
    twin_status status = worker_options(arena, &options);
    status = status == TWIN_OK ? twin_worker_list_devices(out, &options) : status;
    for (size_t i = 0; status == TWIN_OK && !twin_interrupted && i < out->failure_count; i++) {
        twin_cli_warn("the driver %s is left out: %s", out->failures[i].driver,
                      out->failures[i].message);
    }
    return status;
}

twin_cli_target twin_cli_own_target(const twin_command_line *line)
{
    twin_cli_target own = {0};
    twin_emu_profile(&own.entry.profile);
    twin_cli_require(line, worker_options(line->arena, &own.worker));
    return own;
}

typedef struct target_list {
    const twin_command_line *line;
    twin_cli_target own;
    twin_cli_target *items;
    size_t count;
} target_list;

static twin_cli_target *add_target(target_list *list, const twin_device_entry *entry,
                                   bool is_device)
{
    TWIN_PUSH(list->line->arena, list->items, list->count,
              ((twin_cli_target){list->own.worker, *entry, is_device, NULL, NULL}));
    return &list->items[list->count - 1];
}

/* The twin's own driver is not an independent device. If it is the only one, the twin's variants
 * take on its profile. */
static void add_devices(target_list *list)
{
    twin_device_list found = {0};
    twin_status status = twin_cli_list_devices(list->line->arena, &found);
    for (size_t i = 0; i < found.count; i++) {
        if (!twin_device_is_twin(&found.devices[i].profile)) {
            add_target(list, &found.devices[i], true);
        }
    }
    if (list->count == 0) {
        add_target(list, found.count ? found.devices : &list->own.entry, false);
    }
    twin_device_list_release(&found);
    twin_cli_require(list->line, status);
}

static void keep_named(target_list *list, const char *const *texts)
{
    bool *wanted = TWIN_NEW_ARRAY(list->line->arena, bool, list->count);
    for (; *texts; texts++) {
        const char *names = "";
        bool found = false;
        for (size_t i = 0; i < list->count; i++) {
            twin_result named = {0};
            twin_result_set_target(&named, &list->items[i].entry.profile, list->items[i].is_device);
            names = twin_arena_format(list->line->arena, "%s\n  %s", names, named.device);
            if (strstr(named.device, *texts)) {
                wanted[i] = found = true;
            }
            twin_result_release(&named);
        }
        if (!found) {
            twin_cli_fail(list->line, "--device: no name contains \"%s\" among:%s", *texts, names);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (wanted[i]) {
            memmove(&list->items[kept++], &list->items[i], sizeof list->items[i]);
        }
    }
    list->count = kept;
}

twin_cli_target *twin_cli_find_targets(const twin_command_line *line, size_t *count)
{
    const char *const *texts = twin_flag_values(line, "--device");
    const char *const *profiles = twin_flag_values(line, "--profile");
    const char *const *faults = twin_flag_values(line, "--simulate");
    target_list list = {line, .own = twin_cli_own_target(line)};
    if (*texts || !(*profiles || *faults)) {
        add_devices(&list);
    }
    if (*texts && !twin_interrupted) {
        keep_named(&list, texts);
    }
    for (; *profiles; profiles++) {
        twin_cli_target *target = add_target(&list, &list.own.entry, false);
        twin_cli_require(line, twin_profile_load(&target->entry.profile, *profiles));
        target->profile_flag = *profiles;
    }
    for (; *faults; faults++) {
        twin_emu_options options;
        twin_cli_require(line, simulated_options(*faults, &options));
        add_target(&list, &(twin_device_entry){.profile = options.profile}, true)->simulate_flag =
            *faults;
    }
    *count = list.count;
    return list.items;
}
