/* A folder for the temporary files of one job, which does not outlast it for long even if the
 * process is killed: opening a workspace removes the abandoned ones beside it. */
#ifndef TWIN_CORE_OS_WORKSPACE_H
#define TWIN_CORE_OS_WORKSPACE_H

#include "core/arena.h"

typedef struct twin_workspace {
    twin_arena arena; /* for the paths, the caller's too */
    const char *folder;
    int lock;
} twin_workspace;

/* Makes an empty private folder in `parent`, first waiting while another thread or process has
 * the workspace of this name. With both NULL, it is one of its own in the temporary folder.
 * After a failure there is nothing to close. */
twin_status twin_workspace_open(twin_workspace *out, const char *parent, const char *name);

/* Removes the workspaces in `parent` whose processes are gone. */
void twin_workspace_sweep(twin_arena *arena, const char *parent);

/* Removes the folder and all that it holds. */
void twin_workspace_close(twin_workspace *workspace);

#endif
