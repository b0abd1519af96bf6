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

static twin_status print_profiles(void)
{
    puts("\nProfiles, for `cltwin check --profile NAME`:");
    char name[TWIN_PROFILE_NAME_BYTES];
    for (size_t i = 0; twin_profile_bundled(i, name); i++) {
        twin_profile profile;
        twin_emu_profile(&profile);
        twin_status status = twin_profile_load(&profile, name);
        if (status != TWIN_OK) {
            return status;
        }
        printf("  %-12s ", name);
        print_traits(&profile);
    }
    return TWIN_OK;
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

static twin_status save_profile(const twin_command_line *line, const twin_device_list *list,
                                const char *path)
{
    if (list->count != 1) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "--save-profile needs one device, and there are %zu%s",
                         list->count, list->count ? "; choose with --device" : "");
    }
    twin_text text = {0};
    twin_status status = twin_profile_to_json(&list->devices[0].profile, &text);
    status = status == TWIN_OK ? twin_cli_write(line, TWIN_OUTPUT_PROFILE, path, &text) : status;
    twin_text_release(&text);
    return status;
}

static twin_status keep_named(twin_device_list *list, const char *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (strstr(list->devices[i].profile.name, text)) {
            memmove(&list->devices[kept++], &list->devices[i], sizeof list->devices[i]);
        }
    }
    list->count = kept;
    return kept ? TWIN_OK
                : twin_fail(TWIN_ERR_NO_DEVICE, "--device: no name contains \"%s\"", text);
}

static twin_status print_all(const twin_device_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        print_device(&list->devices[i].profile);
    }
    if (list->count == 0) {
        puts("There is no OpenCL device, so `cltwin check` compares the twin's own variants.");
    }
    twin_status status = print_profiles();
    print_faults();
    return status;
}

static int run_devices(const twin_command_line *line)
{
    const char *text = twin_flag_value(line, "--device");
    const char *path = twin_flag_value(line, "--save-profile");
    twin_device_list list = {0};
    twin_status status = twin_cli_list_devices(line->arena, &list);
    if (status == TWIN_OK && text) {
        status = keep_named(&list, text);
    }
    if (status == TWIN_OK) {
        status = path ? save_profile(line, &list, path) : print_all(&list);
    }
    twin_device_list_release(&list);
    return status == TWIN_OK ? TWIN_EXIT_OK : twin_cli_refuse();
}

const twin_command twin_devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices and the bundled device profiles",
    .operands = "",
    .description = "Lists the devices that the OpenCL loader offers, the bundled profiles and the\n"
                   "simulated faulty devices.",
    .run = run_devices,
};
