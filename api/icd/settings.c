/* Reads the driver's settings from the environment. */
#include "api/icd/settings.h"

#include "core/profile_json.h"
#include "emu/simulated/simulated.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MAX_SUB_GROUP_SIZE = 128
};

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool switched_on(const char *name)
{
    const char *value = variable(name);
    return value && strcmp(value, "0") != 0;
}

static bool can_honour(const twin_profile *own, const twin_profile *taken, const char *name)
{
    if (!taken->sub_group_size && strstr(name, "subgroup")) {
        return false;
    }
    if (!taken->images && strstr(name, "image")) {
        return false;
    }
    /* Only an embedded device has to say that it has `long`. */
    return twin_profile_has(own, name) || strcmp(name, "cles_khr_int64") == 0;
}

/* Drops from one of the lists of `taken` what the twin cannot honour. */
static void narrow(const twin_profile *own, const twin_profile *taken, char *list)
{
    char words[sizeof taken->extensions];
    snprintf(words, sizeof words, "%s", list);
    char *end = list;
    char *rest = NULL;
    *end = '\0';
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (can_honour(own, taken, word)) {
            end = stpcpy(end == list ? end : stpcpy(end, " "), word);
        }
    }
}

/* Programs parse the version's text, so it has to agree with the number. */
static void align_version(twin_profile *profile)
{
    char start[32];
    int length = snprintf(start, sizeof start, "OpenCL %u.%u ", profile->opencl_version / 100,
                          profile->opencl_version / 10 % 10);
    if (strncmp(profile->version, start, (size_t)length) != 0) {
        snprintf(profile->version, sizeof profile->version, "%scltwin", start);
    }
}

static uint64_t hash_unless_own(const char *list, const char *own, uint64_t hash)
{
    return strcmp(list, own) == 0 ? hash : XXH3_64bits_withSeed(list, strlen(list), hash);
}

static twin_status read_profile(twin_icd_settings *settings)
{
    twin_profile *profile = &settings->emu.profile;
    const char *name = variable("CLTWIN_PROFILE");
    if (!name) {
        return TWIN_OK;
    }
    const twin_profile own = *profile;
    twin_status status = twin_profile_load(profile, name);
    if (status != TWIN_OK) {
        return twin_fail(status, "CLTWIN_PROFILE: %s", twin_last_error());
    }
    settings->lists_hash = hash_unless_own(profile->features, own.features,
                                           hash_unless_own(profile->extensions, own.extensions, 0));
    narrow(&own, profile, profile->extensions);
    narrow(&own, profile, profile->features);
    align_version(profile);
    memcpy(profile->platform_vendor, own.platform_vendor, sizeof own.platform_vendor);
    return TWIN_OK;
}

static twin_status read_sub_group_size(twin_profile *profile)
{
    const char *text = variable("CLTWIN_SUB_GROUP_SIZE");
    if (!text) {
        return TWIN_OK;
    }
    char *end;
    unsigned long size = strtoul(text, &end, 10);
    if (*end || size < 1 || size > MAX_SUB_GROUP_SIZE) {
        return twin_fail(TWIN_ERR_ARGUMENT, "CLTWIN_SUB_GROUP_SIZE is '%s', not from 1 to %d", text,
                         MAX_SUB_GROUP_SIZE);
    }
    if (!profile->sub_group_size) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "CLTWIN_SUB_GROUP_SIZE is set, but the profile has no sub-groups");
    }
    profile->sub_group_size = (uint32_t)size;
    return TWIN_OK;
}

static twin_status read_emitter(twin_emitter *emitter)
{
    const char *text = variable("CLTWIN_EMITTER");
    if (!text || strcmp(text, "lanes") == 0) {
        *emitter = TWIN_EMITTER_LANES;
    } else if (strcmp(text, "plain") == 0) {
        *emitter = TWIN_EMITTER_PLAIN;
    } else {
        return twin_fail(TWIN_ERR_ARGUMENT, "CLTWIN_EMITTER is '%s', not lanes or plain", text);
    }
    return TWIN_OK;
}

static twin_status read_fault(twin_emu_options *options)
{
    const char *text = variable("CLTWIN_SIMULATE");
    twin_status status = text ? twin_simulation_choose(options, text) : TWIN_OK;
    return status == TWIN_OK ? status : twin_fail(status, "CLTWIN_SIMULATE: %s", twin_last_error());
}

static twin_status read_extra_options(twin_icd_settings *settings)
{
    const char *text = variable("CLTWIN_OPTIONS");
    size_t room = sizeof settings->extra_options;
    if (text && (size_t)snprintf(settings->extra_options, room, "%s", text) >= room) {
        return twin_fail(TWIN_ERR_ARGUMENT, "CLTWIN_OPTIONS is longer than %zu bytes", room - 1);
    }
    return TWIN_OK;
}

twin_status twin_icd_settings_read(twin_icd_settings *out)
{
    *out = (twin_icd_settings){.eager = switched_on("CLTWIN_EAGER"),
                               .verbose = switched_on("CLTWIN_VERBOSE")};
    twin_emu_profile(&out->emu.profile);
    twin_status status = read_profile(out);
    if (status == TWIN_OK) {
        status = read_sub_group_size(&out->emu.profile);
    }
    if (status == TWIN_OK) {
        status = read_emitter(&out->emu.emitter);
    }
    if (status == TWIN_OK) {
        status = read_fault(&out->emu);
    }
    if (status == TWIN_OK) {
        status = read_extra_options(out);
    }
    return status;
}
