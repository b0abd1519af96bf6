/* The program's devices, found again in workers so that they can be asked questions. */
#include "api/layer/checker/checker.h"
#include "core/range.h"
#include "diffcheck/check/serve.h"

#include <string.h>

static bool is_same(const twin_profile *a, const twin_profile *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->platform, b->platform) == 0 &&
           strcmp(a->driver_version, b->driver_version) == 0;
}

static twin_status open_device(void *context, twin_backend **out)
{
    twin_checked_device *device = context;
    twin_device_list list = {0};
    twin_status status =
        device->is_found ? TWIN_OK : twin_worker_list_devices(&list, &device->worker);
    for (size_t i = 0; i < list.count && !device->is_found; i++) {
        device->entry = list.devices[i];
        device->is_found = is_same(&device->entry.profile, &device->profile);
    }
    twin_device_list_release(&list);
    if (status == TWIN_OK && !device->is_found) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "another process does not find the device");
    }
    return status == TWIN_OK ? twin_worker_open_device(out, &device->worker, &device->entry)
                             : status;
}

void twin_checker_add_device(twin_checker *checker, const twin_profile *profile)
{
    twin_checked_device *device = TWIN_NEW(&checker->arena, twin_checked_device);
    device->worker = checker->worker;
    memcpy(&device->profile, profile, sizeof *profile);
    twin_supplier supplier = twin_supplier_of_workers(&device->worker, open_device);
    if (twin_runner_create(&device->runner, &supplier) != TWIN_OK) {
        twin_arena_escape(&checker->arena, TWIN_ERR_MEMORY);
    }
    TWIN_PUSH(&checker->arena, checker->devices, checker->device_count, device);
}

/* Leaves `local` zeroed if the device fails. */
static void probe(twin_checker *checker, twin_checked_device *device, const twin_range *range,
                  uint32_t local[3])
{
    static const char text[] = "__kernel void twin_grouping(__global uint *sizes)\n"
                               "{\n"
                               "    if (!(get_group_id(0) | get_group_id(1) | get_group_id(2) |\n"
                               "          get_local_id(0) | get_local_id(1) | get_local_id(2)))\n"
                               "        for (uint i = 0; i < 3; i++)\n"
                               "            sizes[i] = (uint)get_local_size(i);\n"
                               "}\n";
    twin_source_file file = {"grouping.cl", text, sizeof text - 1};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_memory memory = {"sizes", local, 3 * sizeof *local, NULL};
    twin_arg arg = {.kind = TWIN_PARAM_BUFFER, .size = memory.size};
    twin_launch launch = {{&unit, 1}, {"twin_grouping", *range, &arg, 1}, &memory, 1};
    double seconds = twin_check_build_seconds(&checker->options);
    twin_outcome outcome;
    twin_runner_run(device->runner, NULL, &launch, (twin_time_limits){seconds, seconds}, &outcome);
    if (outcome.step == TWIN_STEP_DONE) {
        memmove(local, twin_outcome_bytes(&outcome, &launch, 0), memory.size);
    }
    twin_outcome_release(&outcome);
}

bool twin_checked_device_choose(twin_checker *checker, twin_checked_device *device,
                                twin_range *range)
{
    const uint64_t key[] = {range->dims, range->global[0], range->global[1], range->global[2]};
    void **slot = twin_map_slot(&device->choices, &checker->arena, key, sizeof key);
    if (!*slot) {
        *slot = TWIN_NEW_ARRAY(&checker->arena, uint32_t, 3);
        probe(checker, device, range, *slot);
    }
    const uint32_t *local = *slot;
    twin_range chosen = *range;
    for (size_t i = 0; i < 3; i++) {
        chosen.local[i] = local[i];
    }
    const twin_range_rules rules = {.profile = &device->profile};
    if (!local[0] || twin_range_check(&chosen, &rules) != TWIN_OK) {
        return false;
    }
    *range = chosen;
    return true;
}
