/* Contexts: their options, and the back ends that they hold. */
#include "api/runtime/runtime.h"

#include "core/profile_json.h"

#include <stdlib.h>

const char *twin_version(void)
{
    return TWIN_VERSION_TEXT;
}

static twin_status policy_adopt(twin_context *context, const twin_context_options *options)
{
    enum {
        JOURNAL_BYTES = 32 << 20,
        REPLAY_SECONDS = 600
    };
    context->has_policy = true;
    context->on_fallback = options->on_fallback;
    context->user = options->user;
    context->journal.most_bytes = options->journal_bytes ? options->journal_bytes : JOURNAL_BYTES;
    context->journal_grows = !options->journal_bytes;
    context->journal.most_seconds =
        options->replay_seconds > 0 ? options->replay_seconds : REPLAY_SECONDS;
    if (context->settings.policy == TWIN_POLICY_HOST) {
        context->mode = TWIN_MODE_HOST;
        return TWIN_OK;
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
        context->storages.twin = context->backends[TWIN_SIDE_HOST];
        twin_hand_written_open(&context->hand_written, context->backends[TWIN_SIDE_HOST]);
    }
    return status;
}

static twin_status context_open(twin_context *context, const twin_context_options *given)
{
    twin_context_options options;
    twin_status status = twin_context_options_read(&options, &context->settings, given);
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
        twin_context_release(context);
        return status;
    }
    *out = context;
    return TWIN_OK;
}

twin_status twin_context_create(twin_context **out, const twin_context_options *options)
{
    return twin_context_create_on(out, options, NULL, NULL);
}

const twin_counts *twin_context_counts(twin_context *context)
{
    if (!context) {
        return NULL;
    }
    twin_context_collect_verdicts(context, 0);
    return &context->counts;
}

void twin_context_destroy(twin_context *context)
{
    if (context) {
        twin_context_collect_verdicts(context, context->settings.verdict_seconds);
        twin_context_abandon_verdicts(context);
        twin_context_release(context);
    }
}
