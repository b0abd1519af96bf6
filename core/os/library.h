/* Shared libraries, and the files that loaded code came from. */
#ifndef TWIN_CORE_OS_LIBRARY_H
#define TWIN_CORE_OS_LIBRARY_H

#include "core/status.h"

typedef struct twin_library twin_library;
typedef void (*twin_entry_point)(void);

/* The library's symbols stay private to it. Failure is TWIN_ERR_IO. */
twin_status twin_library_open(twin_library **out, const char *path);
void twin_library_close(twin_library *library);

/* NULL where there is no such symbol. */
void *twin_library_data(twin_library *library, const char *name);
twin_entry_point twin_library_function(twin_library *library, const char *name);

/* The file that a loaded function came from, or NULL. */
const char *twin_library_path_of(twin_entry_point function);

/* The path of the program that is running. The caller frees it. */
twin_status twin_process_own_path(char **out);

/* The same for the file that holds this code: a shared library, or that program. */
twin_status twin_code_own_path(char **out);

#endif
