/* Reading the settings, and applying their filters. */
#include "api/layer/settings.h"

#include "core/os.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEBIBYTES = 1 << 24,
    SHARE_OF_MEMORY = 4
};

const char *twin_run_variable(twin_arena *arena, const char *flag)
{
    char *name = twin_arena_format(arena, "CLTWIN_RUN_%s", flag + strlen("--"));
    for (char *at = name; at && *at; at++) {
        bool is_lower = *at >= 'a' && *at <= 'z';
        *at = (char)(*at == '-' ? '_' : *at - (is_lower ? 'a' - 'A' : 0));
    }
    return name;
}

/* NULL where it is unset or empty. */
static const char *value_of(twin_arena *arena, const char *flag)
{
    const char *name = twin_run_variable(arena, flag);
    const char *value = name ? twin_environment_get(name) : NULL;
    return value ? twin_arena_format(arena, "%s", value) : NULL;
}

static bool is_on(twin_arena *arena, const char *flag)
{
    const char *value = value_of(arena, flag);
    return value && strcmp(value, "0") != 0;
}

static twin_status refuse(twin_arena *arena, const char *flag, const char *wanted)
{
    return twin_fail(TWIN_ERR_ARGUMENT, "%s (%s) needs %s, not \"%s\"", flag,
                     twin_run_variable(arena, flag), wanted, value_of(arena, flag));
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

static twin_status read_number(twin_arena *arena, const char *flag, uint64_t most, uint64_t *out)
{
    const char *text = value_of(arena, flag);
    if (text) {
        *out = take_number(&text);
        if (!*out || *text || *out > most) {
            return refuse(arena, flag, "a whole number from 1 up");
        }
    }
    return TWIN_OK;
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
    *out = (twin_run_settings){.repairs = is_on(arena, "--repair"),
                               .rebuilds = is_on(arena, "--rebuild"),
                               .saves_all = is_on(arena, "--save-all"),
                               .kernels = value_of(arena, "--kernel"),
                               .launches = value_of(arena, "--launch"),
                               .sample = 1,
                               .save_folder = value_of(arena, "--save"),
                               .report_folder = value_of(arena, "--reports")};
    bool is_quick = is_on(arena, "--quick"), is_thorough = is_on(arena, "--thorough"), found;
    if (is_quick && is_thorough) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--quick and --thorough exclude each other");
    }
    out->is_quick = is_quick;
    out->is_thorough = is_thorough;
    if (out->saves_all && !out->save_folder) {
        return twin_fail(TWIN_ERR_ARGUMENT, "--save-all needs a folder, from --save");
    }
    if (out->launches && !find_in_ranges(out->launches, 0, &found)) {
        return refuse(arena, "--launch", "numbers from 1 up, as in 3,10-20,100-");
    }
    uint64_t mebibytes = twin_machine_memory() / SHARE_OF_MEMORY >> 20;
    twin_status status = read_number(arena, "--memory", MOST_MEBIBYTES, &mebibytes);
    out->memory_bytes = mebibytes << 20;
    return status == TWIN_OK ? read_number(arena, "--sample", UINT64_MAX, &out->sample) : status;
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
                                      uint64_t number, uint64_t *turn)
{
    bool found = true;
    if (settings->kernels && !matches_any(settings->kernels, kernel)) {
        return "left out by --kernel";
    }
    if (settings->launches && find_in_ranges(settings->launches, number, &found) && !found) {
        return "left out by --launch";
    }
    return (*turn)++ % settings->sample ? "left out by --sample" : NULL;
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
