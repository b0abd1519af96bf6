/* Contexts: their options, the choice of a device, and the back ends that they hold. */
#include "api/runtime/runtime.h"

#include "core/profile_json.h"
#include "emu/simulated/simulated.h"
#include "opencl/device.h"

#include <stdlib.h>
#include <string.h>

const char *twin_version(void)
{
    return TWIN_VERSION_TEXT;
}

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

/* 0 for a device that will not do. */
static int device_merit(const twin_profile *profile, const char *wanted)
{
    if (wanted && !strstr(profile->name, wanted)) {
        return 0;
    }
    return twin_device_is_twin(profile) ? 1 : profile->type == TWIN_DEVICE_GPU ? 3 : 2;
}

static twin_status fail_no_device(const twin_device_list *list, const char *wanted)
{
    twin_text message = {0};
    twin_text_add(&message, "there is no OpenCL device");
    if (wanted) {
        twin_text_format(&message, " whose name contains \"%s\"", wanted);
    }
    for (size_t i = 0; i < list->count; i++) {
        twin_text_format(&message, "%s\"%s\"", i ? ", " : "; found ",
                         list->devices[i].profile.name);
    }
    for (size_t i = 0; i < list->failure_count; i++) {
        twin_text_format(&message, "; %s", list->failures[i].message);
    }
    twin_error_set("%s", twin_text_string(&message));
    twin_text_release(&message);
    return TWIN_ERR_NO_DEVICE;
}

static twin_status device_open(twin_context *context, const char *wanted)
{
    twin_device_list list;
    twin_status status = twin_device_list_create(&list);
    const twin_device_entry *best = NULL;
    int best_merit = 0;
    for (size_t i = 0; i < list.count; i++) {
        int merit = device_merit(&list.devices[i].profile, wanted);
        if (merit > best_merit) {
            best = &list.devices[i];
            best_merit = merit;
        }
    }
    if (best) {
        status = twin_device_open(&context->backends[TWIN_SIDE_DEVICE], best->index);
    } else if (status == TWIN_OK && (wanted || context->mode == TWIN_MODE_DEVICE)) {
        status = fail_no_device(&list, wanted);
    }
    twin_device_list_release(&list);
    return status;
}

static twin_status simulated_open(twin_context *context, const twin_context_options *options)
{
    if (options->device || context->mode == TWIN_MODE_HOST) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a simulated device cannot go with %s",
                         options->device ? "a device's name" : "TWIN_MODE_HOST");
    }
    twin_emu_options device = {.threads = options->threads};
    twin_emu_profile(&device.profile);
    twin_status status = twin_simulation_choose(&device, options->simulate);
    return status == TWIN_OK ? twin_simulation_open(&context->backends[TWIN_SIDE_DEVICE], &device)
                             : status;
}

/* The twin keeps its own features and limits, so that it can run what the device cannot. It takes
 * the device's address width, so that a struct in a buffer means the same on both sides. */
static twin_status host_open(twin_context *context, const twin_context_options *options)
{
    const twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    twin_emu_options twin = {.emitter = options->emitter, .threads = options->threads};
    twin_profile *profile = &twin.profile;
    twin_emu_profile(profile);
    profile->address_bits = device ? device->profile.address_bits : profile->address_bits;
    twin_status status = options->profile ? twin_profile_load(profile, options->profile) : TWIN_OK;
    profile->address_bits = options->address_bits ? options->address_bits : profile->address_bits;
    profile->sub_group_size =
        options->sub_group_size ? options->sub_group_size : profile->sub_group_size;
    context->stand_in.backend = (twin_backend){&twin_stand_in_ops, *profile};
    return status == TWIN_OK ? twin_emu_open(&context->backends[TWIN_SIDE_HOST], &twin) : status;
}

static twin_status lend_witness(void *lender, twin_backend **out)
{
    const twin_context *context = lender;
    *out = context->backends[twin_context_has_witness(context) ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST];
    return TWIN_OK;
}

static twin_status lend_stand_in(void *lender, twin_backend **out, const twin_emu_options *options)
{
    (void)options;
    *out = &((twin_context *)lender)->stand_in.backend;
    return TWIN_OK;
}

static void take_back(void *lender, twin_backend *backend)
{
    const twin_context *context = lender;
    if (backend != context->backends[TWIN_SIDE_HOST] &&
        backend != context->backends[TWIN_SIDE_DEVICE]) {
        backend->ops->close(backend);
    }
}

/* With no device, a hand-written twin is compared with the translated one, never with itself. */
static twin_status runners_create(twin_context *context)
{
    twin_supplier translated = {.context = context,
                                .open_device =
                                    twin_context_has_witness(context) ? lend_witness : NULL,
                                .close = take_back};
    twin_supplier hand_written = {.context = context,
                                  .open_twin = lend_stand_in,
                                  .open_device = lend_witness,
                                  .close = take_back};
    twin_status status = twin_runner_create(&context->runner, &translated);
    return status == TWIN_OK ? twin_runner_create(&context->stand_in_runner, &hand_written)
                             : status;
}

static twin_status context_open(twin_context *context, const twin_context_options *given)
{
    twin_context_options options;
    twin_status status = twin_options_read(&options, sizeof options, given, "twin_context_options");
    status = status == TWIN_OK ? options_check(&options) : status;
    context->mode = options.mode == TWIN_MODE_DEFAULT ? TWIN_MODE_HOST : options.mode;
    context->index_bits = options.index_bits;
    context->threads = options.threads;
    if (status == TWIN_OK && options.simulate) {
        status = simulated_open(context, &options);
    } else if (status == TWIN_OK && context->mode != TWIN_MODE_HOST) {
        status = device_open(context, options.device);
    }
    status = status == TWIN_OK ? host_open(context, &options) : status;
    return status == TWIN_OK ? runners_create(context) : status;
}

twin_status twin_context_create(twin_context **out, const twin_context_options *options)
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
    twin_status status = context_open(context, options);
    if (status != TWIN_OK) {
        twin_context_destroy(context);
        return status;
    }
    *out = context;
    return TWIN_OK;
}

void twin_context_destroy(twin_context *context)
{
    if (!context || --context->references) {
        return;
    }
    twin_runner_destroy(context->runner);
    twin_runner_destroy(context->stand_in_runner);
    for (size_t side = 0; side < TWIN_SIDE_COUNT; side++) {
        if (context->backends[side]) {
            context->backends[side]->ops->close(context->backends[side]);
        }
    }
    free(context);
}

const char *twin_context_device_name(const twin_context *context)
{
    const twin_backend *device = context ? context->backends[TWIN_SIDE_DEVICE] : NULL;
    return device ? device->profile.name : NULL;
}

twin_side twin_context_main_side(const twin_context *context)
{
    return context->backends[TWIN_SIDE_DEVICE] ? TWIN_SIDE_DEVICE : TWIN_SIDE_HOST;
}

bool twin_context_has_witness(const twin_context *context)
{
    const twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    return device && !twin_device_is_twin(&device->profile);
}
