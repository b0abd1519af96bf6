/* A workspace is the folder cltwin-work-NAME, and is in use while cltwin-work-NAME.lock is locked.
 * A flock() belongs to the open file, so it keeps threads apart too, and ends with its holder. */
#include "core/os/workspace.h"

#include "core/file.h"
#include "core/os/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "cltwin-work-"
#define SUFFIX ".lock"

enum {
    WAIT_SECONDS = 600,
    POLL_NANOSECONDS = 2000000
};

static bool is_our_lock(int lock, const char *path)
{
    struct stat held, named;
    return fstat(lock, &held) == 0 && lstat(path, &named) == 0 && held.st_ino == named.st_ino &&
           held.st_uid == geteuid();
}

/* Gives the locked file, or -1. With EWOULDBLOCK it is worth trying again: another has the lock, or
 * has just removed the file. Where the file system has no locks, a creator goes on without. */
static int try_lock(const char *path, bool creates)
{
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | (creates ? O_CREAT : 0);
    const int lock = open(path, flags, S_IRUSR | S_IWUSR);
    if (lock < 0) {
        return -1;
    }
    const bool is_locked = flock(lock, LOCK_EX | LOCK_NB) == 0 || (creates && errno != EWOULDBLOCK);
    if (is_locked && is_our_lock(lock, path)) {
        return lock;
    }
    close(lock);
    errno = EWOULDBLOCK;
    return -1;
}

/* Closing would not unlock the file if the host has forked meanwhile. */
static void remove_locked(const char *folder, int lock)
{
    char path[PATH_MAX + sizeof SUFFIX];
    struct stat facts;
    if (lstat(folder, &facts) == 0 && facts.st_uid == geteuid()) {
        twin_folder_remove(folder);
    }
    snprintf(path, sizeof path, "%s" SUFFIX, folder);
    unlink(path);
    flock(lock, LOCK_UN);
    close(lock);
}

void twin_workspace_sweep(twin_arena *arena, const char *parent)
{
    const char **paths;
    size_t count;
    if (twin_folder_list(arena, parent, SUFFIX, &paths, &count) != TWIN_OK) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *folder = twin_arena_string(arena, paths[i], strlen(paths[i]) - strlen(SUFFIX));
        const bool is_ours = strncmp(twin_path_name(paths[i]), PREFIX, strlen(PREFIX)) == 0;
        const int lock = folder && is_ours ? try_lock(paths[i], false) : -1;
        if (lock >= 0) {
            remove_locked(folder, lock);
        }
    }
}

static twin_status claim(twin_workspace *out, const char *parent, const char *name)
{
    out->folder = twin_arena_format(&out->arena, "%s/" PREFIX "%s", parent, name);
    const char *path =
        out->folder ? twin_arena_format(&out->arena, "%s" SUFFIX, out->folder) : NULL;
    if (!path) {
        return twin_fail_memory();
    }
    const double deadline = twin_clock_deadline(WAIT_SECONDS);
    while ((out->lock = try_lock(path, true)) < 0 && errno == EWOULDBLOCK &&
           twin_clock_now() < deadline) {
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    if (out->lock >= 0) {
        twin_folder_remove(out->folder); /* of a holder that was killed while we waited */
    }
    if (out->lock < 0 || mkdir(out->folder, S_IRWXU) != 0) {
        twin_error_set("cannot make a folder in %s: %s", parent, strerror(errno));
        if (out->lock >= 0) {
            remove_locked(out->folder, out->lock);
        }
        return TWIN_ERR_IO;
    }
    return TWIN_OK;
}

twin_status twin_workspace_open(twin_workspace *out, const char *parent, const char *name)
{
    char unique[17];
    if (!parent) {
        uint64_t random = 0;
        if (getrandom(&random, sizeof random, 0) < 0) {
            return twin_fail(TWIN_ERR_IO, "cannot name a folder: %s", strerror(errno));
        }
        snprintf(unique, sizeof unique, "%" PRIx64, random);
        parent = twin_folder_for_temporaries();
        name = unique;
    }
    *out = (twin_workspace){0};
    twin_workspace_sweep(&out->arena, parent);
    const twin_status status = claim(out, parent, name);
    if (status != TWIN_OK) {
        twin_arena_release(&out->arena);
    }
    return status;
}

void twin_workspace_close(twin_workspace *workspace)
{
    remove_locked(workspace->folder, workspace->lock);
    twin_arena_release(&workspace->arena);
}
