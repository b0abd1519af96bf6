/* Files that the build puts into the library: see twin_embed() in cmake/embed.cmake. */
#ifndef TWIN_CORE_EMBED_H
#define TWIN_CORE_EMBED_H

#include <stddef.h>

/* A table of these is sorted by name and ends with a NULL name. */
typedef struct twin_embedded_file {
    const char *name; /* without its folder */
    const char *text; /* followed by a NUL */
    size_t length;
} twin_embedded_file;

/* NULL where there is none of that name. */
const twin_embedded_file *twin_embedded_find(const twin_embedded_file *table, const char *name);

#endif
