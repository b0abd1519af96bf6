/* Finds a launch's code among the twins that an application has embedded. */
#ifndef TWIN_EMU_RUN_EMBEDDED_H
#define TWIN_EMU_RUN_EMBEDDED_H

#include "emu/emit/grid.h"
#include "emu/emit/support/embedded.h"
#include "emu/run/cache.h"
#include "emu/run/isa.h"

/* The best code for a kernel's hash and a launch's grid. With NULL, `why` says what is lacking. */
const tw_code *twin_embedded_code(const twin_embedded *embedded, const twin_cache_key *kernel,
                                  const twin_isa *isa, const twin_grid *grid, const char **why);

#endif
