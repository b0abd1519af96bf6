/* Reads the limits on memory and CPU time from a process's cgroups: see cgroups(7). */
#include "core/os/linux.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path
               ? fopen(path, "re")
               : NULL;
}

/* The file's first or second number. "max", "-1" and a missing file all mean no limit. */
static uint64_t read_limit(const char *folder, const char *name, bool second)
{
    char line[64] = "";
    FILE *file = open_in(folder, name);
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const long long number = strtoll(second ? line + strcspn(line, " ") : line, NULL, 10);
    return number > 0 ? (uint64_t)number : UINT64_MAX;
}

static uint64_t quota_cores(uint64_t quota, uint64_t period)
{
    return quota == UINT64_MAX || period == UINT64_MAX ? UINT64_MAX : (quota - 1) / period + 1;
}

/* A folder has the files of version 1 or of version 2, and only those of its controllers. */
static void apply_folder(twin_cgroup_limits *limits, const char *folder)
{
    static const char *const memory_files[] = {"memory.max", "memory.high",
                                               "memory.limit_in_bytes"};
    for (size_t i = 0; i < TWIN_COUNT(memory_files); i++) {
        limits->memory = twin_min(limits->memory, read_limit(folder, memory_files[i], false));
    }
    const uint64_t v1 = quota_cores(read_limit(folder, "cpu.cfs_quota_us", false),
                                    read_limit(folder, "cpu.cfs_period_us", false));
    const uint64_t v2 =
        quota_cores(read_limit(folder, "cpu.max", false), read_limit(folder, "cpu.max", true));
    limits->cores = twin_min(limits->cores, twin_min(v1, v2));
}

/* A mount shows the part of the hierarchy below `root`. A container may be shown only its own
 * cgroup, under another path than the process's. */
static void apply_ancestors(twin_cgroup_limits *limits, const char *mount, const char *root,
                            const char *cgroup)
{
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root), top = strlen(mount);
    const bool is_below =
        strncmp(cgroup, root, hidden) == 0 && cgroup[hidden] == '/' && !strstr(cgroup, "/../");
    char folder[PATH_MAX];
    size_t end = (size_t)snprintf(folder, sizeof folder, "%s%s", mount,
                                  is_below && cgroup[hidden + 1] ? cgroup + hidden : "");
    for (; end < sizeof folder && end >= top; end--) {
        if (folder[end] == '/' || folder[end] == '\0') {
            folder[end] = '\0';
            apply_folder(limits, folder);
        }
    }
}

static bool lists(const char *list, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at++) {
        if ((at == list || at[-1] == ',') && strchr(",\n", at[length])) {
            return true;
        }
    }
    return false;
}

/* In mountinfo, a space or a backslash in a path is written as a backslash and 3 octal digits. */
static char *unescape(char *path)
{
    for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
        *at = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
    return path;
}

/* mountinfo: ID PARENT DEVICE ROOT MOUNT OPTIONS... - TYPE SOURCE CONTROLLERS
 * `controller` is NULL for version 2. */
static void apply_hierarchy(twin_cgroup_limits *limits, const char *process, const char *controller,
                            const char *cgroup)
{
    FILE *mounts = open_in(process, "mountinfo");
    char *line = NULL;
    for (size_t size = 0; mounts && getline(&line, &size, mounts) > 0;) {
        const char *type = strstr(line, controller ? " - cgroup " : " - cgroup2 ");
        if (type && (!controller || lists(strrchr(type, ' ') + 1, controller))) {
            char *rest = line, *fields[5];
            for (size_t i = 0; i < TWIN_COUNT(fields); i++) {
                fields[i] = strsep(&rest, " ");
            }
            if (rest && *fields[4]) {
                apply_ancestors(limits, unescape(fields[4]), unescape(fields[3]), cgroup);
            }
        }
    }
    free(line);
    if (mounts) {
        fclose(mounts);
    }
}

/* cgroup: ID:CONTROLLERS:PATH, with no controllers for version 2 */
twin_cgroup_limits twin_cgroup_read(const char *process)
{
    twin_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    FILE *cgroups = open_in(process, "cgroup");
    for (char line[PATH_MAX]; cgroups && fgets(line, sizeof line, cgroups);) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *cgroup = strsep(&rest, "\n");
        if (cgroup && !*controllers) {
            apply_hierarchy(&limits, process, NULL, cgroup);
        } else if (cgroup && (lists(controllers, "memory") || lists(controllers, "cpu"))) {
            apply_hierarchy(&limits, process, lists(controllers, "cpu") ? "cpu" : "memory", cgroup);
        }
    }
    if (cgroups) {
        fclose(cgroups);
    }
    return limits;
}
