/* A context's device: choosing it, opening it here or in a worker, losing it and trying again. */
#include "api/runtime/runtime.h"

#include "core/os/process.h"
#include "emu/simulated/simulated.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LOSSES = 4
};

/* From now on, every launch has this cause. */
static void device_give_up(twin_context *context, twin_status failure)
{
    twin_cause *absence = &context->device.absence;
    bool is_abrupt = failure == TWIN_ERR_CRASH || failure == TWIN_ERR_TIMEOUT;
    twin_cause_set(absence,
                   is_abrupt ? twin_reason_of(failure, TWIN_REASON_NONE) : TWIN_REASON_NO_DEVICE,
                   twin_last_error());
    twin_context_notify(context, (twin_fallback){.reason = absence->reason,
                                                 .message = twin_text_string(&absence->message)});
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

static void failures_tell(const twin_context *context, const twin_device_list *list)
{
    for (size_t i = 0; context->has_policy && i < list->failure_count; i++) {
        const twin_driver_failure *failure = &list->failures[i];
        if (failure->status == TWIN_ERR_TIMEOUT) {
            twin_trust_driver_hung(context->trust, failure->driver, failure->message);
        }
        twin_error_set("the driver %s is left out: %s", failure->driver, failure->message);
        twin_context_notify(context, (twin_fallback){.reason = twin_reason_of(
                                                         failure->status, TWIN_REASON_NO_DEVICE),
                                                     .message = twin_last_error()});
    }
}

static twin_status driver_admit(void *trust, const char *driver)
{
    return twin_trust_admit_driver(trust, driver);
}

static twin_status device_choose(twin_context *context, const char *wanted)
{
    twin_device_slot *slot = &context->device;
    slot->worker.admit = driver_admit;
    slot->worker.admit_context = context->trust;
    twin_device_list list;
    twin_status status = context->settings.isolates ? twin_worker_list_devices(&list, &slot->worker)
                                                    : twin_device_list_create(&list);
    int best_merit = 0;
    for (size_t i = 0; i < list.count; i++) {
        int merit = device_merit(&list.devices[i].profile, wanted);
        if (merit > best_merit) {
            slot->entry = list.devices[i];
            best_merit = merit;
        }
    }
    failures_tell(context, &list);
    if (status == TWIN_OK && !best_merit) {
        status = fail_no_device(&list, wanted);
    }
    twin_device_list_release(&list);
    return status;
}

static twin_status backend_open(const twin_device_slot *slot, bool isolates, twin_backend **out)
{
    if (slot->simulation.fault != TWIN_DEFECT_NONE) {
        return isolates ? twin_worker_open(out, &slot->worker, &slot->simulation,
                                           sizeof slot->simulation)
                        : twin_simulation_open(out, &slot->simulation);
    }
    return isolates ? twin_worker_open_device(out, &slot->worker, &slot->entry)
                    : twin_device_open(out, slot->entry.index);
}

/* What has been verified holds only for the device and driver that were chosen. */
static twin_status device_open(twin_context *context)
{
    const twin_profile *chosen = &context->device.entry.profile;
    twin_backend *device = NULL;
    const char *driver = context->device.entry.driver;
    twin_status status =
        *driver && context->trust ? twin_trust_admit_driver(context->trust, driver) : TWIN_OK;
    if (status == TWIN_OK) {
        status = backend_open(&context->device, context->settings.isolates, &device);
    }
    if (status == TWIN_ERR_TIMEOUT && *driver) {
        status = twin_fail(status, "%s",
                           twin_trust_driver_hung(context->trust, driver, twin_last_error()));
    }
    if (status != TWIN_OK) {
        return status;
    }
    if (strcmp(device->profile.name, chosen->name) != 0 ||
        strcmp(device->profile.driver_version, chosen->driver_version) != 0) {
        device->ops->close(device);
        return twin_fail(TWIN_ERR_NO_DEVICE, "%s is gone, or its driver has changed", chosen->name);
    }
    context->backends[TWIN_SIDE_DEVICE] = device;
    return TWIN_OK;
}

static twin_status simulation_choose(twin_context *context, const twin_context_options *options)
{
    twin_device_slot *slot = &context->device;
    if (options->device || options->mode == TWIN_MODE_HOST) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a simulated device cannot go with %s",
                         options->device ? "a device's name" : "TWIN_MODE_HOST");
    }
    slot->simulation.threads = options->threads;
    twin_emu_profile(&slot->simulation.profile);
    twin_status status = twin_simulation_choose(&slot->simulation, options->simulate);
    if (context->mode != TWIN_MODE_HOST) {
        slot->entry.profile = slot->simulation.profile;
    }
    return status;
}

twin_status twin_context_find_device(twin_context *context, const twin_context_options *options)
{
    twin_device_slot *slot = &context->device;
    twin_status status = options->simulate ? simulation_choose(context, options) : TWIN_OK;
    if (status != TWIN_OK || context->mode == TWIN_MODE_HOST) {
        return status;
    }
    slot->worker.seconds = context->settings.hang_seconds;
    if (slot->is_given) {
        context->settings.isolates = true;
        status =
            slot->entry.profile.name[0] ? TWIN_OK : fail_no_device(&(twin_device_list){0}, NULL);
    } else if (context->has_policy) {
        static const char *const hidden[] = {TWIN_HIDDEN_VARIABLE "=1", NULL};
        slot->worker.environment = hidden;
        /* A driver in this process needs the worker program only to have launches judged. */
        status = twin_worker_find(&context->arena, options->worker, options->worker_hint_,
                                  &slot->worker);
        status = context->settings.isolates ? status : TWIN_OK;
    }
    if (status == TWIN_OK && !options->simulate && !slot->is_given) {
        status = device_choose(context, options->device);
    }
    status = status == TWIN_OK ? device_open(context) : status;
    if (status != TWIN_OK && context->has_policy) {
        device_give_up(context, status);
        return TWIN_OK;
    }
    bool can_do_without = context->mode == TWIN_MODE_BOTH && !options->device;
    return status == TWIN_ERR_NO_DEVICE && can_do_without ? TWIN_OK : status;
}

bool twin_context_ready_device(twin_context *context)
{
    if (!context->backends[TWIN_SIDE_DEVICE] && !context->device.absence.reason) {
        twin_status status = device_open(context);
        if (status != TWIN_OK) {
            device_give_up(context, status);
        }
    }
    return context->backends[TWIN_SIDE_DEVICE] != NULL;
}

void twin_context_limit_calls(const twin_context *context, twin_call_length length)
{
    if (context->settings.isolates && context->backends[TWIN_SIDE_DEVICE]) {
        twin_worker_set_time_limit(context->backends[TWIN_SIDE_DEVICE],
                                   (double)length * context->settings.hang_seconds);
    }
}

static void device_close(twin_context *context)
{
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    twin_buffer *buffer;
    LIST_FOREACH(buffer, &context->buffers, link)
    {
        twin_buffer_free_on_device(buffer);
    }
    twin_program *program;
    LIST_FOREACH(program, &context->programs, link)
    {
        twin_program_view *view = &program->views[TWIN_SIDE_DEVICE];
        if (view->built) {
            device->ops->program_destroy(device, view->built);
        }
        view->built = NULL;
    }
    device->ops->close(device);
    context->backends[TWIN_SIDE_DEVICE] = NULL;
}

twin_status twin_context_lose_device(twin_context *context, twin_status failure)
{
    twin_device_slot *slot = &context->device;
    twin_reason reason = twin_reason_of(failure, TWIN_REASON_DEVICE_LOST);
    uint64_t launches = context->journal.launches;
    twin_text message = {0};
    twin_text_format(&message, "the device was closed: %s", twin_last_error());
    device_close(context);
    context->queue = (twin_device_queue){0};
    twin_trust_recheck(context->trust);

    twin_status status = twin_context_recover(context);
    if (status != TWIN_OK) {
        twin_text_format(&message, "; %s", twin_last_error());
    } else if (launches) {
        twin_text_format(&message, "; the twin ran %" PRIu64 " earlier launch%s again", launches,
                         launches == 1 ? "" : "es");
    }
    twin_context_notify(context,
                        (twin_fallback){.reason = reason, .message = twin_text_string(&message)});
    if (++slot->losses == MOST_LOSSES || status != TWIN_OK) {
        twin_cause_set(&slot->absence, TWIN_REASON_DEVICE_LOST,
                       status == TWIN_OK ? "the device has been lost too often to be used again"
                                         : twin_text_string(&message));
    }
    twin_error_set("%s", twin_text_string(&message));
    twin_text_release(&message);
    return status;
}

twin_status twin_context_finish(twin_context *context)
{
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    twin_status status = context->queue.launches ? device->ops->finish(device) : TWIN_OK;
    context->queue = (twin_device_queue){0};
    return status == TWIN_OK ? TWIN_OK : twin_context_lose_device(context, status);
}
