/* Contexts: their options, and the back ends that they hold. */
#include "api/runtime/runtime.h"

#include "core/profile_json.h"

#include <math.h>
#include <stdlib.h>

const char *twin_version(void)
{
    return TWIN_VERSION_TEXT;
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
    if ((unsigned)options->policy > TWIN_POLICY_VERIFY) {
        return twin_fail(TWIN_ERR_ARGUMENT, "%u is not a twin_policy", (unsigned)options->policy);
    }
    if (options->flags & ~(uint32_t)(TWIN_ISOLATE | TWIN_NO_TRUST_RECORDS | TWIN_PREFER_TWIN)) {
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
    settings.policy = options->policy;
    settings.isolates = options->flags & TWIN_ISOLATE;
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

static twin_status policy_adopt(twin_context *context, const twin_context_options *options)
{
    enum {
        JOURNAL_BYTES = 256 << 20,
        REPLAY_SECONDS = 600
    };
    context->has_policy = true;
    context->prefers_twin = options->flags & TWIN_PREFER_TWIN;
    context->on_fallback = options->on_fallback;
    context->user = options->user;
    context->journal.most_bytes = options->journal_bytes ? options->journal_bytes : JOURNAL_BYTES;
    context->journal.most_seconds =
        options->replay_seconds > 0 ? options->replay_seconds : REPLAY_SECONDS;
    context->settings = settings_from(options);
    twin_status status = twin_policy_read_environment(&context->settings);
    if (status != TWIN_OK || context->settings.policy == TWIN_POLICY_HOST) {
        context->mode = TWIN_MODE_HOST;
        return status;
    }
    return twin_trust_create(&context->trust, &context->settings);
}

/* The twin keeps its own features and limits, so that it can run what the device cannot. It takes
 * the device's address width, so that a struct in a buffer means the same on both sides. */
static twin_status host_open(twin_context *context, const twin_context_options *options)
{
    const twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    twin_emu_options *twin = &context->twin_options;
    twin_profile *profile = &twin->profile;
    twin->emitter = options->emitter;
    twin->threads = options->threads;
    twin_emu_profile(profile);
    profile->address_bits = device ? device->profile.address_bits : profile->address_bits;
    twin_status status = options->profile ? twin_profile_load(profile, options->profile) : TWIN_OK;
    profile->address_bits = options->address_bits ? options->address_bits : profile->address_bits;
    profile->sub_group_size =
        options->sub_group_size ? options->sub_group_size : profile->sub_group_size;
    status = status == TWIN_OK ? twin_emu_open(&context->backends[TWIN_SIDE_HOST], twin) : status;
    if (status == TWIN_OK) {
        twin_hand_written_open(&context->hand_written, context->backends[TWIN_SIDE_HOST]);
    }
    return status;
}

static twin_status context_open(twin_context *context, const twin_context_options *given)
{
    twin_context_options options;
    twin_status status = twin_options_read(&options, sizeof options, given, "twin_context_options");
    status = status == TWIN_OK ? options_check(&options) : status;
    status = status == TWIN_OK ? policy_check(&options) : status;
    context->mode = options.mode;
    context->index_bits = options.index_bits;
    if (status == TWIN_OK && options.mode == TWIN_MODE_DEFAULT) {
        status = policy_adopt(context, &options);
    }
    status = status == TWIN_OK ? twin_context_find_device(context, &options) : status;
    status = status == TWIN_OK ? host_open(context, &options) : status;
    return status == TWIN_OK ? twin_context_create_runners(context) : status;
}

twin_status twin_context_create_on(twin_context **out, const twin_context_options *options,
                                   const twin_device_entry *device,
                                   const twin_worker_options *worker)
{
    if (!out) {
        return TWIN_REQUIRE(out);
    }
    *out = NULL;
    if (!options) {
        return TWIN_REQUIRE(options);
    }
    twin_context *context = calloc(1, sizeof *context);
    if (!context) {
        return twin_fail_memory();
    }
    context->references = 1;
    if (device) {
        context->device.entry = *device;
    }
    if (worker) {
        context->device.worker = *worker;
        context->device.is_given = true;
    }
    twin_status status = context_open(context, options);
    if (status != TWIN_OK) {
        twin_context_destroy(context);
        return status;
    }
    *out = context;
    return TWIN_OK;
}

twin_status twin_context_create(twin_context **out, const twin_context_options *options)
{
    return twin_context_create_on(out, options, NULL, NULL);
}
