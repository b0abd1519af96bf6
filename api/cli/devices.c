/* `cltwin devices`: lists devices and profiles, and saves a device's profile. */
#include "api/cli/workers.h"
#include "core/profile_json.h"
#include "emu/simulated/simulated.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_traits(const twin_profile *profile)
{
    static const char *const types[] = {"CPU", "GPU", "accelerator"};
    printf("%s, %u address bits, groups of up to %" PRIu64 ", %" PRIu64 " KiB of local memory",
           types[profile->type], profile->address_bits, profile->max_group_size,
           profile->local_bytes >> 10);
    if (profile->sub_group_size) {
        printf(", sub-groups of %u", profile->sub_group_size);
    }
    printf("%s%s%s\n", twin_profile_has(profile, "cl_khr_fp64") ? ", double" : "",
           twin_profile_has(profile, "cl_khr_fp16") ? ", half" : "",
           profile->images ? ", images" : "");
}

static void print_device(const twin_profile *profile)
{
    printf("%s%s\n  platform: %s\n  version:  %s\n  driver:   %s\n  ", profile->name,
           twin_device_is_twin(profile) ? " (the twin itself, so no independent device)" : "",
           profile->platform, profile->version, profile->driver_version);
    print_traits(profile);
}

static void print_profiles(const twin_command_line *line)
{
    puts("\nProfiles, for `cltwin check --profile NAME`:");
    char name[TWIN_PROFILE_NAME_BYTES];
    for (size_t i = 0; twin_profile_bundled(i, name); i++) {
        twin_profile profile;
        twin_emu_profile(&profile);
        twin_cli_require(line, twin_profile_load(&profile, name));
        printf("  %-12s ", name);
        print_traits(&profile);
    }
}

static void print_faults(void)
{
    puts("\nSimulated faulty devices, for `cltwin check --simulate NAME`:");
    for (twin_defect fault = TWIN_DEFECT_NONE + 1; fault < TWIN_DEFECT_COUNT; fault++) {
        const twin_defect_info *info = &twin_defects[fault];
        printf("  %-19s %s%s\n", info->name, info->summary,
               info->waits ? " (NAME:N after N launches)" : "");
    }
}

/* The profiles of the devices that --device names, or of all. */
static twin_profile *find_devices(const twin_command_line *line, size_t *count)
{
    const char *text = twin_flag_value(line, "--device");
    twin_device_list list = {0};
    twin_profile *found = NULL;
    const twin_status status = twin_cli_list_devices(line->arena, &list);
    for (size_t i = 0; i < list.count; i++) {
        if (!text || strstr(list.devices[i].profile.name, text)) {
            TWIN_PUSH(line->arena, found, *count, list.devices[i].profile);
        }
    }
    twin_device_list_release(&list);
    twin_cli_require(line, status);
    if (text && !found) {
        twin_cli_fail(line, "--device: no name contains \"%s\"", text);
    }
    return found;
}

static int run_devices(const twin_command_line *line)
{
    const char *path = twin_flag_value(line, "--save-profile");
    size_t count = 0;
    const twin_profile *devices = find_devices(line, &count);
    if (path && count != 1) {
        twin_cli_fail(line, "--save-profile needs one device, and there are %zu%s", count,
                      count ? "; choose with --device" : "");
    }
    if (path) {
        twin_text text = {0};
        twin_profile_to_json(devices, &text);
        twin_cli_require(line, twin_cli_write(line, TWIN_OUTPUT_PROFILE, path, &text));
        return TWIN_EXIT_OK;
    }
    for (size_t i = 0; i < count; i++) {
        print_device(&devices[i]);
    }
    if (count == 0) {
        puts("There is no OpenCL device, so `cltwin check` compares the twin's own variants.");
    }
    print_profiles(line);
    print_faults();
    return TWIN_EXIT_OK;
}

const twin_command twin_devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices and the bundled device profiles",
    .operands = "",
    .description = "Lists the devices that the OpenCL loader offers, the bundled profiles and the\n"
                   "simulated faulty devices.",
    .run = run_devices,
};
