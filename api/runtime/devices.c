/* The public list of devices. */
#include "api/runtime/runtime.h"

#include <stdlib.h>

struct twin_devices {
    twin_arena arena;
    twin_device_list list;
    twin_device_info *infos; /* their texts are in the list */
};

static twin_device_info info_of(const twin_profile *profile)
{
    const uint64_t *dims = profile->max_group_dims;
    return (twin_device_info){.name = profile->name,
                              .vendor = profile->vendor,
                              .platform = profile->platform,
                              .driver_version = profile->driver_version,
                              .extensions = profile->extensions,
                              .is_gpu = profile->type == TWIN_DEVICE_GPU,
                              .has_images = profile->images,
                              .address_bits = profile->address_bits,
                              .compute_units = profile->compute_units,
                              .max_group_size = profile->max_group_size,
                              .max_group_dims = {dims[0], dims[1], dims[2]},
                              .global_bytes = profile->global_bytes,
                              .local_bytes = profile->local_bytes,
                              .constant_bytes = profile->constant_bytes,
                              .max_buffer_bytes = profile->max_alloc_bytes,
                              .alignment = profile->base_align_bytes};
}

static twin_status devices_find(twin_devices *devices, const twin_context_options *given)
{
    twin_context_options options;
    twin_policy_settings settings;
    twin_status status = twin_context_options_read(&options, &settings, given);
    if (status != TWIN_OK || options.mode == TWIN_MODE_HOST ||
        settings.policy == TWIN_POLICY_HOST) {
        return status;
    }
    if (!settings.isolates) {
        return twin_device_list_create(&devices->list);
    }
    twin_worker_options worker = {.seconds = settings.hang_seconds};
    status = twin_worker_find(&devices->arena, options.worker, options.worker_hint_, &worker);
    return status == TWIN_OK ? twin_worker_list_devices(&devices->list, &worker) : status;
}

static twin_status devices_describe(twin_devices *devices)
{
    devices->infos = TWIN_NEW_ARRAY(&devices->arena, twin_device_info, devices->list.count);
    for (size_t i = 0; devices->infos && i < devices->list.count; i++) {
        devices->infos[i] = info_of(&devices->list.devices[i].profile);
    }
    return devices->infos ? TWIN_OK : twin_fail_memory();
}

twin_status twin_devices_list(twin_devices **out, const twin_context_options *options)
{
    if (!out) {
        return TWIN_REQUIRE(out);
    }
    *out = NULL;
    if (!options) {
        return TWIN_REQUIRE(options);
    }
    twin_devices *devices = calloc(1, sizeof *devices);
    twin_status status = devices ? devices_find(devices, options) : twin_fail_memory();
    status = status == TWIN_OK ? devices_describe(devices) : status;
    if (status != TWIN_OK) {
        twin_devices_destroy(devices);
        return status;
    }
    *out = devices;
    return TWIN_OK;
}

void twin_devices_destroy(twin_devices *devices)
{
    if (devices) {
        twin_device_list_release(&devices->list);
        twin_arena_release(&devices->arena);
        free(devices);
    }
}

const twin_device_info *twin_devices_at(const twin_devices *devices, size_t index)
{
    return devices && index < devices->list.count ? &devices->infos[index] : NULL;
}
