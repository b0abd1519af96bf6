/* Finds the installed drivers as the ICD loader would, and asks each in a process of its own. */
#include "core/file.h"
#include "core/map.h"
#include "opencl/driver.h"
#include "opencl/worker/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ICD_FILE_LIMIT = 4096
};

typedef struct discovery {
    const twin_worker_options *options;
    twin_device_list *list;
    twin_arena arena;
    twin_map libraries; /* those that have been asked */
} discovery;

twin_status twin_driver_library(const char *driver, twin_text *out)
{
    if (!twin_path_has_suffix(driver, ".icd")) {
        twin_text_add(out, driver);
        return twin_text_status(out);
    }
    twin_text file = {0};
    twin_status status = twin_file_read(&file, driver, ICD_FILE_LIMIT);
    const char *line = twin_text_string(&file);
    line += strspn(line, "\xEF\xBB\xBF \t\r\n");
    size_t length = strcspn(line, "\r\n");
    while (length && strchr(" \t", line[length - 1])) {
        length--;
    }
    twin_text_append(out, line, length);
    twin_text_release(&file);
    if (status == TWIN_OK && length == 0) {
        return twin_fail(TWIN_ERR_IO, "%s names no library", driver);
    }
    return status == TWIN_OK ? twin_text_status(out) : status;
}

static twin_status library_ask(const discovery *d, const char *library, twin_text *entries)
{
    twin_link link;
    twin_status status = twin_link_open(&link, d->options, library);
    if (status == TWIN_OK) {
        twin_exchange exchange = {.request = {.kind = TWIN_REQUEST_LIST}, .text = entries};
        twin_wire_put_string(&exchange.body, library);
        status = twin_link_exchange(&link, &exchange);
    }
    twin_link_close(&link);
    return status == TWIN_OK ? twin_text_status(entries) : status;
}

/* A driver's failure goes into the list. Only our own is returned. */
static twin_status driver_visit(discovery *d, const char *driver)
{
    if (!driver) {
        return twin_fail_memory();
    }
    twin_text library = {0}, entries = {0};
    twin_status outcome = twin_driver_library(driver, &library);
    if (outcome == TWIN_OK) {
        void **asked = twin_map_slot(&d->libraries, &d->arena, library.data, library.length);
        if (!asked) {
            outcome = twin_fail_memory();
        } else if (!*asked) {
            *asked = d;
            outcome = library_ask(d, library.data, &entries);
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

static twin_status folder_visit(discovery *d, const char *folder)
{
    const char **paths;
    size_t count;
    twin_status status = twin_folder_list(&d->arena, folder, ".icd", &paths, &count);
    if (status != TWIN_OK) {
        return twin_folder_exists(folder) ? twin_device_list_add_failure(d->list, folder, status)
                                          : TWIN_OK;
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = driver_visit(d, paths[i]);
    }
    return status;
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* The rules are those of libOpenCL(7). */
static twin_status vendors_visit(discovery *d)
{
    const char *folder = variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *choice = variable("OCL_ICD_VENDORS", NULL);
    if (!choice || twin_folder_exists(choice)) {
        return folder_visit(d, choice ? choice : folder);
    }
    if (twin_path_has_suffix(choice, ".icd") && !strchr(choice, '/')) {
        const char *installed = twin_path_join(&d->arena, folder, choice);
        choice = !installed || twin_file_exists(installed) ? installed : choice;
    }
    return driver_visit(d, choice);
}

twin_status twin_worker_list_devices(twin_device_list *out, const twin_worker_options *options)
{
    *out = (twin_device_list){0};
    discovery d = {.options = options, .list = out};
    twin_status status = vendors_visit(&d);
    const char *names = variable("OCL_ICD_FILENAMES", "");
    for (names += strspn(names, ":"); *names && status == TWIN_OK; names += strspn(names, ":")) {
        size_t length = strcspn(names, ":");
        status = driver_visit(&d, twin_arena_string(&d.arena, names, length));
        names += length;
    }
    twin_arena_release(&d.arena);
    if (status != TWIN_OK) {
        twin_device_list_release(out);
    }
    return status;
}
