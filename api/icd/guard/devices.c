/* The guarded devices: real ones, listed by workers, and the twin where there is none. */
#include "api/icd/guard/guard.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

/* Applications keep program binaries by the driver's version, and ours are not the driver's. */
#define VERSION_MARK " (guarded by cltwin)"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static twin_arena arena; /* for all that is here, which lasts as long as the process */
static twin_worker_options worker;

const twin_worker_options *twin_guard_worker(void)
{
    return &worker;
}

static twin_status find_worker(void)
{
    static const char *environment[2 + TWIN_COUNT(twin_guard_layer.environment)] = {
        TWIN_IN_GUARD_VARIABLE "=1", TWIN_HIDDEN_VARIABLE "=1"};
    if (worker.command) {
        return TWIN_OK;
    }
    twin_policy_settings settings = twin_policy_defaults();
    twin_status status = twin_policy_read_environment(&settings);
    memcpy((void *)&environment[2], (void *)twin_guard_layer.environment,
           sizeof twin_guard_layer.environment);
    worker = (twin_worker_options){.seconds = settings.hang_seconds, .environment = environment};
    return status == TWIN_OK ? twin_worker_find(&arena, NULL, NULL, &worker) : status;
}

static void describe_real(cl_device_id device, const twin_device_entry *entry)
{
    twin_profile *profile = &device->profile;
    *profile = entry->profile;
    twin_icd_profile_narrow(profile, true);
    const size_t room = sizeof profile->driver_version - sizeof VERSION_MARK;
    strcpy(profile->driver_version + strnlen(profile->driver_version, room), VERSION_MARK);
    device->real = entry;
    device->lists_hash =
        XXH3_64bits_withSeed(profile->extensions, strlen(profile->extensions),
                             XXH3_64bits(profile->features, strlen(profile->features)));
}

/* With no entry, the twin is its device, and `absence` says why. */
static void add_platform(cl_platform_id handle, const twin_device_entry *entries, size_t count,
                         const char *absence)
{
    const size_t device_count = count ? count : 1;
    cl_platform_id platform = TWIN_NEW(&arena, struct _cl_platform_id);
    cl_device_id devices = TWIN_NEW_ARRAY(&arena, struct _cl_device_id, device_count);
    const twin_device_entry *kept =
        count ? twin_arena_copy(&arena, entries, count * sizeof *entries) : NULL;
    if (!platform || !devices || (count && !kept)) {
        return;
    }
    twin_emu_profile(&devices->profile);
    devices->absence = count ? NULL : twin_arena_format(&arena, "%s", absence);
    for (size_t i = 0; i < count; i++) {
        describe_real(&devices[i], &kept[i]);
    }
    *platform = (struct _cl_platform_id){
        .handle = handle, .devices = devices, .device_count = device_count};
    twin_icd_platform_add(platform);
}

/* The entries from `first` on that are of its platform, which a driver lists together. */
static size_t count_platform(const twin_device_list *list, const twin_device_entry *first)
{
    const twin_device_entry *end = first;
    while (end < list->devices + list->count && strcmp(end->driver, first->driver) == 0 &&
           strcmp(end->profile.platform, first->profile.platform) == 0) {
        end++;
    }
    return (size_t)(end - first);
}

static bool has_gpu(const twin_device_entry *entries, size_t count)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= entries[i].profile.type == TWIN_DEVICE_GPU;
    }
    return found;
}

/* The twin's own driver is checked against itself only for a report. */
static bool is_worth_guarding(const twin_device_entry *entry)
{
    return !twin_device_is_twin(&entry->profile) || twin_guard_layer.observe;
}

/* Adds the listed platforms, or only the one of that name. Those with a GPU come first, as under
 * ocl-icd. */
static void add_platforms(cl_platform_id handle, const char *name, twin_device_list *list,
                          twin_status status)
{
    size_t added = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = 0, count = 0; at < list->count; at += count) {
            const twin_device_entry *first = &list->devices[at];
            count = count_platform(list, first);
            if (has_gpu(first, count) == (pass == 0) && is_worth_guarding(first) &&
                (!name || strcmp(name, first->profile.platform) == 0)) {
                add_platform(handle, first, count, NULL);
                added++;
            }
        }
    }
    if (!added) {
        add_platform(handle, NULL, 0,
                     status != TWIN_OK     ? twin_last_error()
                     : list->failure_count ? list->failures[0].message
                                           : "there is no OpenCL device");
    }
    twin_device_list_release(list);
}

void twin_guard_discover(void)
{
    if (twin_environment_get(TWIN_IN_GUARD_VARIABLE)) {
        return;
    }
    pthread_mutex_lock(&lock);
    twin_device_list list = {0};
    twin_status status = find_worker();
    status = status == TWIN_OK ? twin_worker_list_devices(&list, &worker) : status;
    add_platforms(NULL, NULL, &list, status);
    pthread_mutex_unlock(&lock);
}

void twin_guard_adopt(cl_platform_id handle, const char *name, const char *library)
{
    pthread_mutex_lock(&lock);
    if (!twin_icd_platform_find(handle)) {
        twin_device_list list = {0};
        twin_status status = find_worker();
        status = status == TWIN_OK ? twin_worker_list_drivers(&list, &worker, &library, 1) : status;
        add_platforms(handle, name, &list, status);
    }
    pthread_mutex_unlock(&lock);
}
