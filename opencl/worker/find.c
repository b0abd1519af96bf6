/* Finds the worker program and cltwin's other parts, also for code that lives in somebody else's
 * process. */
#include "opencl/worker.h"

#include "core/file.h"
#include "core/os/library.h"
#include "core/os/machine.h"

#include <stdlib.h>

static const char program[] = "cltwin-worker";

/* NULL where it is not there. */
static const char *look_in(twin_arena *arena, const char *folder, const char *below,
                           const char *name)
{
    const char *path = folder ? twin_arena_format(arena, "%s/%s/%s", folder, below, name) : NULL;
    return path && twin_file_exists(path) ? path : NULL;
}

static const char *search(twin_arena *arena, const char *name, const char *hint)
{
    static const char *const places[] = {".", TWIN_LIB_TO_LIBEXEC, ("../" TWIN_LIB_TO_LIBEXEC),
                                         TWIN_BIN_TO_LIBEXEC, TWIN_BIN_TO_MODULES};
    char *own = NULL;
    const char *folder = twin_code_own_path(&own) == TWIN_OK ? twin_path_folder(arena, own) : NULL;
    free(own);
    const char *path = NULL;
    for (size_t i = 0; i < TWIN_COUNT(places) && !path; i++) {
        path = look_in(arena, folder, places[i], name);
    }
    path = !path && hint && twin_file_exists(hint) ? hint : path;
    return path ? path : look_in(arena, TWIN_LIBEXEC, ".", name);
}

const char *twin_part_find(twin_arena *arena, const char *name)
{
    const char *path = search(arena, name, NULL);
    if (!path) {
        twin_error_set("%s is missing from this installation of cltwin", name);
    }
    return path;
}

twin_status twin_worker_find(twin_arena *arena, const char *named, const char *hint,
                             twin_worker_options *out)
{
    const char *variable = twin_environment_get("CLTWIN_WORKER");
    const char *path = variable ? variable : named ? named : search(arena, program, hint);
    if (!path) {
        return twin_fail(TWIN_ERR_IO,
                         "%s is neither beside the library nor in %s: set CLTWIN_WORKER", program,
                         TWIN_LIBEXEC);
    }
    /* A worker may be started again after the application has changed its folder. */
    char *whole = realpath(path, NULL);
    if (!whole) {
        return twin_fail(TWIN_ERR_IO, "there is no worker program %s", path);
    }
    const char *command[] = {twin_arena_format(arena, "%s", whole), NULL};
    free(whole);
    out->command = (const char **)twin_arena_copy(arena, (void *)command, sizeof command);
    return command[0] && out->command ? TWIN_OK : twin_fail_memory();
}
