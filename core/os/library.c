/* Shared libraries, through the C library's dynamic loader. */
#include "core/os/library.h"

#include "core/os/linux.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

twin_status twin_library_open(twin_library **out, const char *path)
{
    twin_fork_block();
    *out = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    twin_fork_unblock();
    return *out ? TWIN_OK : twin_fail(TWIN_ERR_IO, "%s", dlerror());
}

void twin_library_close(twin_library *library)
{
    if (library) {
        twin_fork_block();
        dlclose(library);
        twin_fork_unblock();
    }
}

void *twin_library_data(twin_library *library, const char *name)
{
    return dlsym(library, name);
}

twin_entry_point twin_library_function(twin_library *library, const char *name)
{
    return (twin_entry_point)dlsym(library, name);
}

const char *twin_library_path_of(twin_entry_point function)
{
    Dl_info info;
    return dladdr((void *)function, &info) ? info.dli_fname : NULL;
}

twin_status twin_process_own_path(char **out)
{
    *out = realpath("/proc/self/exe", NULL);
    return *out ? TWIN_OK
                : twin_fail(TWIN_ERR_IO, "cannot find this program's file: %s", strerror(errno));
}

/* The loader's record of the program itself has no name. */
twin_status twin_code_own_path(char **out)
{
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1((void *)twin_code_own_path, &info, (void **)&map, RTLD_DL_LINKMAP);
    if (!map || !*map->l_name) {
        return twin_process_own_path(out);
    }
    *out = realpath(map->l_name, NULL);
    return *out ? TWIN_OK
                : twin_fail(TWIN_ERR_IO, "cannot find %s: %s", map->l_name, strerror(errno));
}
