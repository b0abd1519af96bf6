/* The faults by name. */
#include "core/suggest.h"
#include "emu/simulated/simulated.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const twin_defect_info twin_defects[TWIN_DEFECT_COUNT] = {
    [TWIN_DEFECT_LOCAL_CAS] =
        {"local-cas", .summary = "float compare-and-swap changes only a local array's first slot"},
    [TWIN_DEFECT_DROPPED_BARRIER] = {"dropped-barrier",
                                     .summary = "work-items do not wait at barriers"},
    [TWIN_DEFECT_NARROW_LONG] = {"narrow-long",
                                 .summary = "64-bit integer arithmetic is cut to 32 bits"},
    [TWIN_DEFECT_SHIFTED_FIELDS] = {"shifted-fields",
                                    .summary = "the fields of struct arguments are shifted"},
    [TWIN_DEFECT_INACCURATE_BUILTIN] =
        {"inaccurate-builtin",
         .summary = "sin, cos, exp, log and pow are 1 part in 4096 too large"},
    [TWIN_DEFECT_FAILED_BUILD] = {"failed-build", .summary = "no program builds"},
    [TWIN_DEFECT_CRASH] = {"crash", "a launch crashes the process", true, 0},
    [TWIN_DEFECT_HANG] = {"hang", "a launch never ends", true, 0},
    [TWIN_DEFECT_DEVICE_LOST] = {"device-lost", "the device is lost, and every later call fails",
                                 true, 1},
};

static twin_status read_launches(const twin_defect_info *info, const char *digits, uint32_t *out)
{
    if (!info->waits) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the simulated fault %s takes no number", info->name);
    }
    unsigned long long launches = strtoull(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || launches > UINT32_MAX) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "%s:N needs the number of launches that succeed, not \"%s\"", info->name,
                         digits);
    }
    *out = (uint32_t)launches;
    return TWIN_OK;
}

twin_status twin_simulation_choose(twin_emu_options *options, const char *text)
{
    const char *names[TWIN_DEFECT_COUNT - 1];
    for (size_t i = 0; i < TWIN_COUNT(names); i++) {
        names[i] = twin_defects[i + 1].name;
    }
    char name[sizeof options->profile.name];
    size_t length = strcspn(text, ":"), index = 0;
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    twin_status status = twin_name_find(&index, "simulated fault", name, names, TWIN_COUNT(names));
    const twin_defect fault = status == TWIN_OK ? (twin_defect)(index + 1) : TWIN_DEFECT_NONE;
    uint32_t launches = twin_defects[fault].default_launches;
    if (status == TWIN_OK && text[length]) {
        status = read_launches(&twin_defects[fault], text + length + 1, &launches);
    }
    if (status != TWIN_OK) {
        return status;
    }
    options->fault = fault;
    options->sound_launches = launches;

    twin_profile *profile = &options->profile;
    snprintf(name, sizeof name, "%.180s (" TWIN_SIMULATED_MARK "%.40s)", profile->name, text);
    memcpy(profile->name, name, strlen(name) + 1);
    snprintf(profile->platform_vendor, sizeof profile->platform_vendor, "cltwin simulation");
    return TWIN_OK;
}
