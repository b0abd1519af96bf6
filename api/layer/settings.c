/* Reading the settings, and applying their filters. */
#include "api/layer/settings.h"

#include "core/os/machine.h"
#include "core/settings.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHARE_OF_MEMORY = 4
};

/* A copy, since the program may change its environment. */
static const char *value_of(twin_arena *arena, const char *variable)
{
    const char *value = twin_environment_get(variable);
    return value ? twin_arena_format(arena, "%s", value) : NULL;
}

static bool is_on(const char *variable)
{
    return twin_variable_number(variable, 0) != 0;
}

/* Takes a number of at least 1, or gives 0. */
static uint64_t take_number(const char **text)
{
    if (!isdigit((unsigned char)**text)) {
        return 0;
    }
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(*text, &end, 10);
    *text = end;
    return errno ? 0 : number;
}

/* For a list such as "3,10-20,100-". False if it is not one. */
static bool find_in_ranges(const char *list, uint64_t number, bool *found)
{
    *found = false;
    do {
        uint64_t first = take_number(&list), last = first;
        if (*list == '-') {
            list++;
            last = *list && *list != ',' ? take_number(&list) : UINT64_MAX;
        }
        if (!first || last < first || (*list && *list != ',')) {
            return false;
        }
        *found |= first <= number && number <= last;
    } while (*list++);
    return true;
}

twin_status twin_run_settings_read(twin_run_settings *out, twin_arena *arena)
{
    *out = (twin_run_settings){
        .repairs = is_on("CLTWIN_RUN_REPAIR"),
        .rebuilds = is_on("CLTWIN_RUN_REBUILD"),
        .saves_all = is_on("CLTWIN_RUN_SAVE_ALL"),
        .kernels = value_of(arena, "CLTWIN_RUN_KERNEL"),
        .launches = value_of(arena, "CLTWIN_RUN_LAUNCH"),
        .sample = (uint64_t)fmin(twin_variable_number("CLTWIN_RUN_SAMPLE", 1), 0x1p63),
        .save_folder = value_of(arena, "CLTWIN_RUN_SAVE"),
        .report_folder = value_of(arena, "CLTWIN_RUN_REPORTS")};
    bool is_quick = is_on("CLTWIN_RUN_QUICK"), is_thorough = is_on("CLTWIN_RUN_THOROUGH"), found;
    if (is_quick && is_thorough) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--quick and --thorough exclude each other");
    }
    out->is_quick = is_quick;
    out->is_thorough = is_thorough;
    if (out->saves_all && !out->save_folder) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--save-all needs a folder, from --save");
    }
    if (out->launches && !find_in_ranges(out->launches, 0, &found)) {
        return twin_fail(
            TWIN_ERR_ARGUMENT,
            "--launch (CLTWIN_RUN_LAUNCH) needs numbers from 1 up, as in 3,10-20,100-, not \"%s\"",
            out->launches);
    }
    const uint64_t mebibytes = (uint64_t)twin_variable_number(
        "CLTWIN_RUN_MEMORY", (double)(twin_machine_memory() / SHARE_OF_MEMORY >> 20));
    out->memory_bytes = mebibytes << 20;
    return twin_variables_check("Launches");
}

static bool matches_any(const char *patterns, const char *name)
{
    bool found = false;
    do {
        size_t length = strcspn(patterns, ",");
        char *pattern = strndup(patterns, length);
        found = pattern && fnmatch(pattern, name, 0) == 0;
        free(pattern);
        patterns += length;
    } while (!found && *patterns++);
    return found;
}

const char *twin_run_settings_exclude(const twin_run_settings *settings, const char *kernel,
                                      uint64_t number, uint64_t *ordinal)
{
    bool found = true;
    if (settings->kernels && !matches_any(settings->kernels, kernel)) {
        return "left out by --kernel";
    }
    if (settings->launches && find_in_ranges(settings->launches, number, &found) && !found) {
        return "left out by --launch";
    }
    return (*ordinal)++ % settings->sample ? "left out by --sample" : NULL;
}

void twin_other_layers(const char *layers, twin_text *out)
{
    const size_t own = strlen(TWIN_LAYER_FILE);
    size_t start = out->length;
    while (layers && *(layers += strspn(layers, ":"))) {
        size_t length = strcspn(layers, ":");
        if (length < own || memcmp(layers + length - own, TWIN_LAYER_FILE, own) != 0) {
            twin_text_format(out, "%s%.*s", out->length > start ? ":" : "", (int)length, layers);
        }
        layers += length;
    }
}
