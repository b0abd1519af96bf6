/* Files that the build puts into the library. */
#include "core/embed.h"

#include <string.h>

const twin_embedded_file *twin_embedded_find(const twin_embedded_file *table, const char *name)
{
    for (; table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            return table;
        }
    }
    return NULL;
}
