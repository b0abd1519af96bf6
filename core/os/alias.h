/* A second name for a folder, which has no space or quote in it and leads to the same folder even
 * if that is renamed. Other processes of this user can use it too, until it is released. */
#ifndef TWIN_CORE_OS_ALIAS_H
#define TWIN_CORE_OS_ALIAS_H

#include "core/status.h"

typedef struct twin_folder_alias {
    char path[48];
    int handle;
} twin_folder_alias;

twin_status twin_folder_alias_create(twin_folder_alias *out, const char *folder);
void twin_folder_alias_release(twin_folder_alias *alias);

#endif
