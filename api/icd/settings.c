/* Reads the driver's settings from the environment. */
#include "api/icd/platform.h"

#include "core/os/machine.h"
#include "core/profile_json.h"
#include "core/settings.h"
#include "emu/simulated/simulated.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

/* The guarded driver passes these on to the real one, or has its answers to their queries. */
static const twin_profile left_to_real_device = {
    .extensions = "cl_khr_gl_sharing cl_khr_gl_event cl_khr_gl_depth_images cl_khr_egl_image "
                  "cl_khr_egl_event cl_khr_il_program cl_khr_device_uuid cl_khr_pci_bus_info "
                  "cl_nv_device_attribute_query cl_nv_compiler_options cl_nv_pragma_unroll"};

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
static void narrow(const twin_profile *own, const twin_profile *taken, bool is_real, char *list)
{
    char words[sizeof taken->extensions];
    snprintf(words, sizeof words, "%s", list);
    char *end = list;
    char *rest = NULL;
    *end = '\0';
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (can_honour(own, taken, word) ||
            (is_real && twin_profile_has(&left_to_real_device, word))) {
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

void twin_icd_profile_narrow(twin_profile *profile, bool is_real)
{
    twin_profile own;
    twin_emu_profile(&own);
    narrow(&own, profile, is_real, profile->extensions);
    narrow(&own, profile, is_real, profile->features);
    align_version(profile);
}

static uint64_t hash_unless_own(const char *list, const char *own, uint64_t hash)
{
    return strcmp(list, own) == 0 ? hash : XXH3_64bits_withSeed(list, strlen(list), hash);
}

static twin_status read_profile(twin_icd_settings *settings)
{
    twin_profile *profile = &settings->emu.profile;
    const char *name = twin_environment_get("CLTWIN_PROFILE");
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
    twin_icd_profile_narrow(profile, false);
    memcpy(profile->platform_vendor, own.platform_vendor, sizeof own.platform_vendor);
    return TWIN_OK;
}

static twin_status read_sub_group_size(twin_profile *profile)
{
    const double size = twin_variable_number("CLTWIN_SUB_GROUP_SIZE", profile->sub_group_size);
    if (size > 0 && !profile->sub_group_size) {
        return twin_fail(TWIN_ERR_ARGUMENT,
                         "CLTWIN_SUB_GROUP_SIZE is set, but the profile has no sub-groups");
    }
    profile->sub_group_size = (uint32_t)size;
    return TWIN_OK;
}

static twin_status read_fault(twin_emu_options *options)
{
    const char *text = twin_environment_get("CLTWIN_SIMULATE");
    twin_status status = text ? twin_simulation_choose(options, text) : TWIN_OK;
    return status == TWIN_OK ? status : twin_fail(status, "CLTWIN_SIMULATE: %s", twin_last_error());
}

static twin_status read_extra_options(twin_icd_settings *settings)
{
    const char *text = twin_environment_get("CLTWIN_OPTIONS");
    size_t room = sizeof settings->extra_options;
    if (text && (size_t)snprintf(settings->extra_options, room, "%s", text) >= room) {
        return twin_fail(TWIN_ERR_ARGUMENT, "CLTWIN_OPTIONS is longer than %zu bytes", room - 1);
    }
    return TWIN_OK;
}

twin_status twin_icd_settings_read(twin_icd_settings *out)
{
    *out = (twin_icd_settings){.eager = twin_variable_number("CLTWIN_EAGER", 0) != 0,
                               .verbose = twin_variable_number("CLTWIN_VERBOSE", 0) != 0};
    twin_emu_profile(&out->emu.profile);
    out->emu.emitter =
        twin_variable_number("CLTWIN_EMITTER", 0) != 0 ? TWIN_EMITTER_PLAIN : TWIN_EMITTER_LANES;
    twin_status status = twin_variables_check("The twin as a driver");
    if (twin_icd_is_guarded) {
        status = status == TWIN_OK ? twin_variables_check("Fallback") : status;
    } else {
        status = status == TWIN_OK ? read_profile(out) : status;
        status = status == TWIN_OK ? read_sub_group_size(&out->emu.profile) : status;
        status = status == TWIN_OK ? read_fault(&out->emu) : status;
    }
    return status == TWIN_OK ? read_extra_options(out) : status;
}
