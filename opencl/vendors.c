/* See vendors.h. The rules are those of ocl-icd's libOpenCL(7), which cover those of Khronos's
 * loader. */
#include "opencl/vendors.h"

#include "core/file.h"
#include "core/os/machine.h"

#include <string.h>

enum {
    MOST_ICD_FILE_BYTES = 4096,
    MOST_LOADER_BYTES = 16 << 20
};

twin_status twin_driver_library(const char *driver, twin_text *out)
{
    if (!twin_path_has_suffix(driver, ".icd")) {
        twin_text_add(out, driver);
        return twin_text_status(out);
    }
    twin_text file = {0};
    twin_status status = twin_file_read(&file, driver, MOST_ICD_FILE_BYTES);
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

static void add_driver(twin_vendor_list *list, twin_arena *arena, const char *driver)
{
    twin_text library = {0};
    twin_driver_library(driver, &library);
    bool is_layer = twin_path_has_suffix(twin_text_string(&library), TWIN_LAYER_FILE);
    bool is_guard = twin_path_has_suffix(twin_text_string(&library), TWIN_GUARD_FILE);
    twin_text_release(&library);
    list->has_guard |= is_guard;
    if (!is_layer && !is_guard) {
        TWIN_PUSH(arena, list->drivers, list->count, driver);
    }
}

static twin_status add_registered(twin_vendor_list *list, twin_arena *arena, const char *variable)
{
    const char *folder = twin_environment_get("OPENCL_VENDOR_PATH");
    const char *choice = twin_environment_get(variable);
    folder = folder ? folder : "/etc/OpenCL/vendors";
    if (choice && !twin_folder_exists(choice)) {
        const char *installed = twin_path_join(arena, folder, choice);
        bool is_bare = twin_path_has_suffix(choice, ".icd") && !strchr(choice, '/');
        add_driver(list, arena, is_bare && twin_file_exists(installed) ? installed : choice);
        return TWIN_OK;
    }
    folder = choice ? choice : folder;
    const char **paths = NULL;
    size_t count = 0;
    twin_status status = twin_folder_exists(folder)
                             ? twin_folder_list_unsorted(arena, folder, ".icd", &paths, &count)
                             : TWIN_OK;
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        add_driver(list, arena, paths[i]);
    }
    return status;
}

static twin_status add_all(twin_vendor_list *list, twin_arena *arena)
{
    twin_status status = add_registered(list, arena, "OCL_ICD_VENDORS");
    if (status == TWIN_OK && list->has_guard && list->count == 0) {
        status = add_registered(list, arena, "CLTWIN_VENDORS");
    }
    list->registered = list->count;
    const char *names = twin_environment_get("OCL_ICD_FILENAMES");
    while (names && *(names += strspn(names, ":"))) {
        size_t length = strcspn(names, ":");
        add_driver(list, arena, twin_arena_string(arena, names, length));
        names += length;
    }
    return status;
}

twin_status twin_vendors_list(twin_vendor_list *out, twin_arena *arena)
{
    *out = (twin_vendor_list){0};
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = NULL;
        return twin_fail_memory();
    }
    twin_status status = add_all(out, arena);
    arena->escape = NULL;
    return status;
}

bool twin_loader_uses(twin_entry_point code, const char *name)
{
    const char *path = twin_library_path_of(code);
    twin_text file = {0};
    bool is_found = path && twin_file_read(&file, path, MOST_LOADER_BYTES) == TWIN_OK &&
                    memmem(twin_text_string(&file), file.length, name, strlen(name) + 1);
    twin_text_release(&file);
    return is_found;
}
