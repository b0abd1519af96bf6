/* The devices that the ICD loader offers in this process. */
#include "opencl/driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 256
};

typedef struct found_devices {
    cl_platform_id platforms[MAX_DEVICES];
    cl_device_id ids[MAX_DEVICES];
    uint32_t count;
} found_devices;

static bool device_is(const twin_cl *cl, cl_device_id id, cl_device_info quality)
{
    cl_bool value = CL_FALSE;
    return cl->GetDeviceInfo(id, quality, sizeof value, &value, NULL) == CL_SUCCESS && value;
}

static void find_on_platform(const twin_cl *cl, cl_platform_id platform, found_devices *found)
{
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (cl->GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count) != CL_SUCCESS) {
        return;
    }
    for (cl_uint i = 0; i < count && i < MAX_DEVICES && found->count < MAX_DEVICES; i++) {
        if (device_is(cl, ids[i], CL_DEVICE_AVAILABLE) &&
            device_is(cl, ids[i], CL_DEVICE_COMPILER_AVAILABLE)) {
            found->platforms[found->count] = platform;
            found->ids[found->count++] = ids[i];
        }
    }
}

/* PoCL tells a second thread that it has no devices while the first is setting them up. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void reset_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_in_child);
}

static void find_devices(const twin_cl *cl, found_devices *found)
{
    cl_platform_id platforms[MAX_DEVICES];
    cl_uint count = 0;
    found->count = 0;
    pthread_mutex_lock(&lock);
    if (cl && cl->GetPlatformIDs(MAX_DEVICES, platforms, &count) == CL_SUCCESS) {
        for (cl_uint i = 0; i < count && i < MAX_DEVICES; i++) {
            /* ocl-icd lists a platform again for each time that its driver is named. */
            cl_uint first = 0;
            while (platforms[first] != platforms[i]) {
                first++;
            }
            if (first == i) {
                find_on_platform(cl, platforms[i], found);
            }
        }
    }
    pthread_mutex_unlock(&lock);
}

twin_status twin_cl_device_find(twin_cl_device *device, uint32_t index)
{
    found_devices found;
    device->cl = twin_cl_load();
    find_devices(device->cl, &found);
    if (index >= found.count) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "there is no OpenCL device number %u%s", index,
                         device->cl ? "" : ": libOpenCL.so.1 is missing");
    }
    device->platform = found.platforms[index];
    device->id = found.ids[index];
    return twin_cl_device_describe(device);
}

twin_status twin_device_list_add(twin_device_list *list, const twin_device_entry *entry)
{
    twin_device_entry *devices = realloc(list->devices, (list->count + 1) * sizeof *devices);
    if (!devices) {
        return twin_fail_memory();
    }
    list->devices = devices;
    devices[list->count++] = *entry;
    return TWIN_OK;
}

twin_status twin_device_list_add_failure(twin_device_list *list, const char *driver,
                                         twin_status failure)
{
    twin_driver_failure *failures =
        realloc(list->failures, (list->failure_count + 1) * sizeof *failures);
    if (!failures) {
        return twin_fail_memory();
    }
    list->failures = failures;
    twin_driver_failure *added = &failures[list->failure_count++];
    *added = (twin_driver_failure){.status = failure};
    snprintf(added->driver, sizeof added->driver, "%s", driver);
    snprintf(added->message, sizeof added->message, "%s", twin_last_error());
    return TWIN_OK;
}

static void add_answers(const twin_cl_device *device, twin_device_entry *entry)
{
    static const cl_device_info names[] = {CL_DEVICE_MAX_CLOCK_FREQUENCY,
                                           CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,
                                           CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,
                                           CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,
                                           CL_DEVICE_ERROR_CORRECTION_SUPPORT,
                                           CL_DEVICE_MAX_CONSTANT_ARGS,
                                           CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                           CL_DEVICE_SVM_CAPABILITIES,
                                           CL_DEVICE_IL_VERSION,
                                           CL_DEVICE_UUID_KHR,
                                           CL_DRIVER_UUID_KHR,
                                           CL_DEVICE_LUID_VALID_KHR,
                                           CL_DEVICE_LUID_KHR,
                                           CL_DEVICE_NODE_MASK_KHR,
                                           CL_DEVICE_PCI_BUS_INFO_KHR};
    device->cl->GetPlatformInfo(device->platform, CL_PLATFORM_VERSION,
                                sizeof entry->platform_version - 1, entry->platform_version, NULL);
    /* cl_nv_device_attribute_query has the numbers from the first of these to the second. */
    const cl_device_info nvidia[] = {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x400A};
    for (cl_device_info i = 0; i <= TWIN_COUNT(names) + nvidia[1] - nvidia[0] &&
                               entry->answer_count < TWIN_COUNT(entry->answers);
         i++) {
        twin_device_answer *answer = &entry->answers[entry->answer_count];
        size_t size = 0;
        answer->name =
            i < TWIN_COUNT(names) ? names[i] : nvidia[0] + i - (cl_device_info)TWIN_COUNT(names);
        entry->answer_count +=
            device->cl->GetDeviceInfo(device->id, answer->name, sizeof answer->bytes, answer->bytes,
                                      &size) == CL_SUCCESS &&
            size <= sizeof answer->bytes;
        answer->size = (uint32_t)size;
    }
}

twin_status twin_device_list_create(twin_device_list *out)
{
    *out = (twin_device_list){0};
    twin_cl_device device = {.cl = twin_cl_load()};
    found_devices found;
    find_devices(device.cl, &found);
    twin_status status = TWIN_OK;
    for (uint32_t i = 0; i < found.count && status == TWIN_OK; i++) {
        device.platform = found.platforms[i];
        device.id = found.ids[i];
        twin_status described = twin_cl_device_describe(&device);
        twin_device_entry entry = {.profile = device.backend.profile, .index = i};
        add_answers(&device, &entry);
        status = described == TWIN_OK ? twin_device_list_add(out, &entry)
                                      : twin_device_list_add_failure(out, "", described);
    }
    if (status != TWIN_OK) {
        twin_device_list_release(out);
    }
    return status;
}

void twin_device_list_release(twin_device_list *list)
{
    free(list->devices);
    free(list->failures);
    *list = (twin_device_list){0};
}

bool twin_device_is_twin(const twin_profile *profile)
{
    return strcmp(profile->platform_vendor, TWIN_PLATFORM_VENDOR) == 0 &&
           !strstr(profile->name, TWIN_SIMULATED_MARK);
}
