/* Lists the devices of each installed driver, in a worker process for each. */
#include "core/file.h"
#include "core/map.h"
#include "opencl/driver.h"
#include "opencl/vendors.h"
#include "opencl/worker/rpc.h"

#include <stdio.h>
#include <string.h>

typedef struct discovery {
    const twin_worker_options *options;
    twin_device_list *list;
    twin_arena arena;
    twin_map libraries; /* those that have been asked */
} discovery;

static twin_status list_in_worker(const discovery *d, const char *library, twin_text *entries)
{
    twin_rpc rpc;
    twin_status status = twin_rpc_open(&rpc, d->options, library);
    if (status == TWIN_OK) {
        twin_rpc_exchange exchange = {.kind = TWIN_REQUEST_LIST, .text = entries};
        twin_wire_put_string(&exchange.body, library);
        status = twin_rpc_call(&rpc, &exchange);
    }
    twin_rpc_close(&rpc);
    return status == TWIN_OK ? twin_text_status(entries) : status;
}

/* A failure of the driver goes into the list. Only running out of memory is returned. */
static twin_status add_driver(discovery *d, const char *driver)
{
    twin_text library = {0}, entries = {0};
    twin_status outcome =
        d->options->admit ? d->options->admit(d->options->admit_context, driver) : TWIN_OK;
    outcome = outcome == TWIN_OK ? twin_driver_library(driver, &library) : outcome;
    if (outcome == TWIN_OK) {
        void **asked = twin_map_slot(&d->libraries, &d->arena, library.data, library.length);
        if (!asked) {
            outcome = twin_fail_memory();
        } else if (!*asked) {
            *asked = d;
            outcome = list_in_worker(d, library.data, &entries);
        }
    }
    twin_status status =
        outcome == TWIN_OK ? TWIN_OK : twin_device_list_add_failure(d->list, driver, outcome);
    twin_device_entry entry;
    for (size_t i = 0; i < entries.length / sizeof entry && status == TWIN_OK; i++) {
        memcpy(&entry, entries.data + i * sizeof entry, sizeof entry);
        snprintf(entry.driver, sizeof entry.driver, "%s", driver);
        status = twin_device_list_add(d->list, &entry);
    }
    twin_text_release(&entries);
    twin_text_release(&library);
    return status;
}

twin_status twin_worker_list_drivers(twin_device_list *out, const twin_worker_options *options,
                                     const char *const *drivers, size_t count)
{
    *out = (twin_device_list){0};
    discovery d = {.options = options, .list = out};
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = add_driver(&d, drivers[i]);
    }
    twin_arena_release(&d.arena);
    if (status != TWIN_OK) {
        twin_device_list_release(out);
    }
    return status;
}

twin_status twin_worker_list_devices(twin_device_list *out, const twin_worker_options *options)
{
    *out = (twin_device_list){0};
    twin_arena arena = {0};
    twin_vendor_list vendors;
    twin_status status = twin_vendors_list(&vendors, &arena);
    if (status == TWIN_OK) {
        twin_paths_sort(vendors.drivers, vendors.registered);
        status = twin_worker_list_drivers(out, options, vendors.drivers, vendors.count);
    } else if (status == TWIN_ERR_IO) {
        status = twin_device_list_add_failure(out, "", status);
    }
    twin_arena_release(&arena);
    return status;
}
