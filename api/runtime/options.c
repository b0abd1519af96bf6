/* Reading the option structs that callers give, which may be of another version's size. */
#include "api/runtime/runtime.h"

#include "diffcheck/policy/suppress.h"

#include <math.h>
#include <string.h>

twin_status twin_options_read(void *out, size_t size, const void *given, const char *type)
{
    enum {
        LARGEST = 4096
    };
    memset(out, 0, size);
    if (!given) {
        return TWIN_OK;
    }
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > LARGEST) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%s has the size %zu: start from its _INIT macro", type,
                         given_size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (((const char *)given)[i]) {
            return twin_fail(TWIN_ERR_UNSUPPORTED, "%s sets a field that cltwin %s does not have",
                             type, TWIN_VERSION_TEXT);
        }
    }
    memcpy(out, given, given_size < size ? given_size : size);
    return TWIN_OK;
}

twin_status twin_mode_check(twin_mode mode)
{
    if ((unsigned)mode > TWIN_MODE_BOTH) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%u is not a twin_mode", (unsigned)mode);
    }
    return TWIN_OK;
}

static twin_status options_check(const twin_context_options *options)
{
    if (options->index_bits != 32 && options->index_bits != 64) {
        return twin_fail(TWIN_ERR_ARGUMENT, "index_bits is %u, and must be TWIN_INDEX_BITS",
                         options->index_bits);
    }
    if (options->address_bits && options->address_bits != 32 && options->address_bits != 64) {
        return twin_fail(TWIN_ERR_ARGUMENT, "address_bits is %u, not 32 or 64",
                         options->address_bits);
    }
    if (options->sub_group_size > 128) {
        return twin_fail(TWIN_ERR_ARGUMENT, "sub_group_size is %u, not 1 to 128",
                         options->sub_group_size);
    }
    if ((unsigned)options->emitter > TWIN_EMITTER_PLAIN) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%u is not a twin_emitter", (unsigned)options->emitter);
    }
    return twin_mode_check(options->mode);
}

static twin_status policy_check(const twin_context_options *options)
{
    if ((unsigned)options->policy > TWIN_POLICY_SAMPLE) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%u is not a twin_policy", (unsigned)options->policy);
    }
    if (options->flags &
        ~(uint32_t)(TWIN_ISOLATE | TWIN_IN_PROCESS | TWIN_NO_TRUST_RECORDS | TWIN_PREFER_TWIN)) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "flags is 0x%x, with one that cltwin %s lacks",
                         options->flags, TWIN_VERSION_TEXT);
    }
    if (!(options->replay_seconds >= 0 && options->hang_seconds >= 0) ||
        !isfinite(options->sample_percent)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "replay_seconds and hang_seconds must be 0 or more, "
                                            "and sample_percent must be finite");
    }
    if (options->mode != TWIN_MODE_DEFAULT && (options->policy || options->flags)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a policy and flags go only with TWIN_MODE_DEFAULT");
    }
    return TWIN_OK;
}

static twin_policy_settings settings_from(const twin_context_options *options)
{
    twin_policy_settings settings = twin_policy_defaults();
    settings.policy = options->policy ? options->policy : settings.policy;
    settings.isolates = !(options->flags & TWIN_IN_PROCESS);
    settings.keeps_records = !(options->flags & TWIN_NO_TRUST_RECORDS);
    settings.trust_folder = options->trust_folder;
    if (options->verify_first) {
        settings.verify_first = options->verify_first;
    }
    if (options->sample_percent != 0) {
        settings.sample_percent = fmax(options->sample_percent, 0);
    }
    if (options->hang_seconds > 0) {
        settings.hang_seconds = options->hang_seconds;
    }
    return settings;
}

twin_status twin_context_options_read(twin_context_options *out, twin_policy_settings *settings,
                                      const twin_context_options *given)
{
    *settings = (twin_policy_settings){0};
    twin_status status = twin_options_read(out, sizeof *out, given, "twin_context_options");
    status = status == TWIN_OK ? options_check(out) : status;
    status = status == TWIN_OK ? policy_check(out) : status;
    if (status != TWIN_OK || out->mode != TWIN_MODE_DEFAULT) {
        return status;
    }
    *settings = settings_from(out);
    return twin_policy_read_environment(settings);
}

twin_status twin_launch_options_checks(const twin_launch_options *options,
                                       const twin_context *context, twin_check_options *out)
{
    out->threads = context->twin_options.threads;
    out->tolerance = options->tolerance;
    out->quick = options->quick != 0;
    out->budget = options->budget;
    out->suppressions = options->suppress;
    twin_status status = twin_suppressions_check(options->suppress);
    return status == TWIN_OK
               ? twin_assumptions_check(options->assume_lockstep, options->assume_sub_group_size,
                                        options->assume_address_bits, &out->assumed)
               : status;
}
