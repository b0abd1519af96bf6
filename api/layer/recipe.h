/* A recipe is a program's sources, options and included files, serialised as one run of bytes.
 * Concatenating two recipes gives the recipe of the linked program. */
#ifndef TWIN_API_LAYER_RECIPE_H
#define TWIN_API_LAYER_RECIPE_H

#include "core/arena.h"
#include "core/launch.h"
#include "emu/run/cache.h"

/* Appends a unit that is being compiled now, with the files that its #include lines name. `given`
 * are the headers of clCompileProgram. */
void twin_recipe_add_unit(twin_text *recipe, const twin_text *text, const char *options,
                          const twin_source_file *given, size_t given_count);

/* Appends what clLinkProgram's options allow, which holds for every unit. */
void twin_recipe_add_link_options(twin_text *recipe, const char *options);

/* The source, which points into the recipe and the arena. A unit gets its included files from the
 * recipe only if they have changed on disk, so that a device builds it as the program had it built.
 * The arena's `escape` is set. */
twin_source twin_recipe_read(const twin_text *recipe, twin_arena *arena);

/* Appends the recipe's units as api/icd/binary.h has them. Nothing is appended if a unit needs a
 * header that only the recipe holds. */
void twin_recipe_write_units(const twin_text *recipe, twin_text *units);

/* Recipes are kept in the cache under the program binaries that were made from them. A binary of
 * the twin's driver needs no such entry, as it holds its source. */
void twin_recipe_remember(const twin_text *recipe, const void *binary, size_t size);
bool twin_recipe_recall(twin_text *out, const void *binary, size_t size);

#endif
