/* Building the OpenCL C files that lie beside these tests. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include "core/file.h"
#include "opencl/device.h"

#include <stdio.h>
#include <string.h>

const twin_test_target both_emitters[2] = {{"plain, 32 bits", TWIN_EMITTER_PLAIN, 32, 0},
                                           {"lanes, 64 bits", TWIN_EMITTER_LANES, 64, 0}};

static twin_test_program *build_on(twin_backend *backend, const char *path, const char *options)
{
    twin_text text = {0};
    TWIN_ASSERT_OK(twin_file_read(&text, path, UINT32_MAX));
    twin_source_file file = {path, twin_text_string(&text), text.length};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build_on(&program, backend, &(twin_source){&unit, 1}));
    twin_text_release(&text);
    return program;
}

twin_test_program *program_build(twin_test_target target, const char *path, const char *options)
{
    twin_emu_options settings = twin_test_options(target);
    char *extensions = settings.profile.extensions;
    size_t used = strlen(extensions);
    snprintf(extensions + used, sizeof settings.profile.extensions - used, " %s",
             "cl_intel_subgroups cl_intel_subgroups_short cl_khr_subgroup_extended_types");
    twin_backend *backend;
    TWIN_ASSERT_OK(twin_emu_open(&backend, &settings));
    return build_on(backend, path, options);
}

twin_test_program *program_build_for_pocl(const char *path, const char *options)
{
    twin_device_list list;
    TWIN_ASSERT_OK(twin_device_list_create(&list));
    uint32_t index = 0;
    while (index < list.count && !strstr(list.devices[index].profile.platform, "Portable")) {
        index++;
    }
    cr_assert_lt(index, list.count, "PoCL is not installed (scripts/setup installs it)");
    twin_device_list_release(&list);
    twin_backend *backend;
    TWIN_ASSERT_OK(twin_device_open(&backend, index));
    return build_on(backend, path, options);
}
