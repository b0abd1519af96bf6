/* A unit as one tidy file, with its headers included and its macros expanded. */
#ifndef TWIN_DIFFCHECK_FLATTEN_H
#define TWIN_DIFFCHECK_FLATTEN_H

#include "core/arena.h"
#include "core/backend.h"

/* Both take an arena whose `escape` is set. */

/* Fails as twin_syntax_create() does. A vendor's own options stay. */
twin_status twin_unit_flatten(twin_source_unit *out, twin_arena *arena,
                              const twin_source_unit *unit, const twin_profile *target,
                              const char *name);

/* Without those of -D, -U and -I whose letter is among `letters`. */
const char *twin_options_without(twin_arena *arena, const char *options, const char *letters);

#endif
