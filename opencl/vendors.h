/* The drivers that an ICD loader is asked to load, by its variables or by default. */
#ifndef TWIN_OPENCL_VENDORS_H
#define TWIN_OPENCL_VENDORS_H

#include "core/arena.h"
#include "core/os/library.h"
#include "core/text.h"

/* `cltwin run` lists its layer among the drivers, though it offers no device. */
#define TWIN_LAYER_FILE "libcltwin-layer.so"

/* The guarded driver shows other drivers' devices under their own names. */
#define TWIN_GUARD_FILE "libcltwin-guard.so"

/* Each driver is an .icd file or a library. */
typedef struct twin_vendor_list {
    const char **drivers;
    size_t count;
    size_t registered; /* the first so many are the folder's; the rest are OCL_ICD_FILENAMES' */
    bool has_guard;    /* the guarded driver has been left out */
} twin_vendor_list;

/* Takes what any loader takes, in the order in which loaders read a folder, and leaves out the
 * layer and the guarded driver. Where that driver alone is chosen, these are the ones that it
 * fronts: those of CLTWIN_VENDORS, or the system's. Fails if the folder cannot be read. The arena
 * must have no `escape`. */
twin_status twin_vendors_list(twin_vendor_list *out, twin_arena *arena);

/* Appends the library that a driver stands for: what its .icd file names, or the driver itself. */
twin_status twin_driver_library(const char *driver, twin_text *out);

/* Whether the loader that holds `code` uses a variable or a function of this name. Loaders have no
 * query for their features, so this searches the loader's file. */
bool twin_loader_uses(twin_entry_point code, const char *name);

#endif
