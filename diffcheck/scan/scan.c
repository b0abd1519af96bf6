/* A scan from its files to its findings. */
#include "core/file.h"
#include "diffcheck/scan/tree.h"

#include <stdlib.h>
#include <string.h>

#define WORKING_MEMORY ((size_t)4 << 30)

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

static bool is_header(const char *path)
{
    return has_extension(path, (const char *const[]){"h", "inc", "inl", "opencl", "comp", NULL});
}

bool twin_scan_takes(const char *path)
{
    static const char *const hosts[] = {"c",  "cc",   "cpp", "cxx", "hh", "hpp", "m",  "mm",
                                        "py", "java", "cs",  "rs",  "go", "jl",  "in", NULL};
    return is_opencl_c(path) || is_header(path) || has_extension(path, hosts);
}

twin_status twin_scan_create(twin_scan **out)
{
    *out = calloc(1, sizeof **out);
    if (!*out) {
        return twin_fail_memory();
    }
    (*out)->arena.limit = WORKING_MEMORY;
    return TWIN_OK;
}

void twin_scan_destroy(twin_scan *scan)
{
    if (scan) {
        twin_arena_release(&scan->arena);
        free(scan);
    }
}

/* A tree's other code would only add names that happen to be a kernel's too. */
static bool may_hold_opencl_c(const char *text, size_t length)
{
    static const char *const signs[] = {"kernel ",  "KERNEL",  "__local",  "local ",
                                        "__global", "cmpxchg", "barrier(", "compare_exchange"};
    for (size_t i = 0; i < TWIN_COUNT(signs); i++) {
        if (memmem(text, length, signs[i], strlen(signs[i]))) {
            return true;
        }
    }
    return false;
}

static void add_file(twin_scan *scan, const char *path, const char *text, size_t length)
{
    if (is_opencl_c(path) || may_hold_opencl_c(text, length)) {
        twin_scan_file *file = TWIN_NEW(&scan->arena, twin_scan_file);
        file->path = twin_arena_format(&scan->arena, "%s", path);
        twin_scan_read(scan, file, text, length, !is_opencl_c(path));
        TWIN_PUSH(&scan->arena, scan->files, scan->file_count, file);
    }
}

twin_status twin_scan_add(twin_scan *scan, const char *path, const char *text, size_t length)
{
    jmp_buf escape;
    scan->arena.escape = &escape;
    int jumped = setjmp(escape);
    if (!jumped) {
        add_file(scan, path, text, length);
    }
    scan->arena.escape = NULL;
    return (twin_status)jumped;
}

static void find_uses(twin_scan *scan, twin_scan_findings *out)
{
    for (size_t i = 0; i < scan->file_count; i++) {
        twin_scan_find_functions(scan, scan->files[i]);
    }
    twin_idiom_use *all = NULL;
    for (size_t i = 0; i < scan->function_count; i++) {
        twin_idiom_use uses[TWIN_IDIOM_COUNT];
        if (!twin_routine_is_kernel(scan->functions[i])) {
            continue;
        }
        out->kernel_count++;
        twin_scan_kernel(scan, scan->functions[i], uses);
        for (size_t j = 0; j < TWIN_IDIOM_COUNT; j++) {
            if (uses[j].place.line) {
                TWIN_PUSH(&scan->arena, all, out->use_count, uses[j]);
            }
        }
    }
    out->uses = all;
}

twin_status twin_scan_finish(twin_scan *scan, twin_scan_findings *out)
{
    jmp_buf escape;
    *out = (twin_scan_findings){0};
    scan->arena.escape = &escape;
    int jumped = setjmp(escape);
    if (!jumped) {
        find_uses(scan, out);
    }
    scan->arena.escape = NULL;
    return (twin_status)jumped;
}
