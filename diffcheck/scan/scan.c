/* Chooses the files that a scan reads. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <string.h>

static bool has_extension(const char *path, const char *const *extensions)
{
    const char *extension = strrchr(twin_path_name(path), '.');
    while (extension && *extensions && strcasecmp(extension + 1, *extensions) != 0) {
        extensions++;
    }
    return extension && *extensions;
}

static bool is_opencl_c(const char *path)
{
    return has_extension(path, (const char *const[]){"cl", "clh", "clc", "ocl", NULL});
}

bool twin_scan_takes(const char *path)
{
    static const char *const headers[] = {"h", "inc", "inl", "opencl", "comp", NULL};
    static const char *const hosts[] = {"c",  "cc",   "cpp", "cxx", "hh", "hpp", "m",  "mm",
                                        "py", "java", "cs",  "rs",  "go", "jl",  "in", NULL};
    return is_opencl_c(path) || has_extension(path, headers) || has_extension(path, hosts);
}

twin_scan *twin_scan_create(twin_arena *arena)
{
    return twin_arena_copy(arena, &(twin_scan){.arena = arena}, sizeof(twin_scan));
}

/* A tree's other code would only add names that happen to be a kernel's too. */
static bool may_hold_opencl_c(const char *text, size_t length)
{
    static const char *const signs[] = {"kernel ",  "KERNEL",  "__local", "local ",
                                        "__global", "cmpxchg", "select(", "compare_exchange"};
    for (size_t i = 0; i < TWIN_COUNT(signs); i++) {
        if (memmem(text, length, signs[i], strlen(signs[i]))) {
            return true;
        }
    }
    return false;
}

void twin_scan_add(twin_scan *scan, const char *path, const char *text, size_t length)
{
    if (is_opencl_c(path) || may_hold_opencl_c(text, length)) {
        twin_scan_file *file = TWIN_NEW(scan->arena, twin_scan_file);
        file->path = twin_arena_format(scan->arena, "%s", path);
        twin_scan_read(scan, file, text, length, !is_opencl_c(path));
        TWIN_PUSH(scan->arena, scan->files, scan->file_count, file);
    }
}
