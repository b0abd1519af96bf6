/* A folder's alias is the entry under /proc of a descriptor that is open on it. */
#include "core/os/alias.h"

#include "core/os/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

twin_status twin_folder_alias_create(twin_folder_alias *out, const char *folder)
{
    out->handle = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (out->handle < 0) {
        return twin_fail(TWIN_ERR_IO, "cannot open the folder %s: %s", folder, strerror(errno));
    }
    snprintf(out->path, sizeof out->path, "/proc/%ld/fd/%d", (long)getpid(), out->handle);
    return TWIN_OK;
}

void twin_folder_alias_release(twin_folder_alias *alias)
{
    twin_descriptor_close(&alias->handle);
}
