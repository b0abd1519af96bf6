/* Self-contained source: a program in a form that reads no file. Every arena here has its `escape`
 * set.
 *
 *   form        holds for                  keeps                        used by
 *   bundled     every device               all text and every #if       embed, run
 *   detached    one module's target        the text that it read        stored cases
 *   flattened   one target                 only the code, formatted     export, reduce, fuzz */
#ifndef TWIN_EMU_SOURCE_H
#define TWIN_EMU_SOURCE_H

#include "core/map.h"
#include "emu/emu.h"

/* A header on disk, under the name that an #include gives it, with its text unchanged. */
typedef struct twin_header_use {
    const char *path;
    twin_source_file file;
} twin_header_use;

/* Sources and all that they may include, found without preprocessing. */
typedef struct twin_bundle {
    twin_arena *arena;
    const char **folders; /* of -I */
    size_t folder_count;

    twin_source_file *files, *headers; /* with each #include changed to the header's name here */
    size_t file_count, header_count;
    const char **paths; /* of the headers, each once */
    size_t path_count;
    twin_header_use *uses; /* one for each spelling */
    size_t use_count;

    twin_map by_path, by_name, by_spelling;
    bool has_computed_include;
} twin_bundle;

/* Adds a source and its headers, also those in branches that only another device would take. A
 * source with an empty name lies in no folder. Its text is followed by a NUL. */
twin_status twin_bundle_add(twin_bundle *bundle, const twin_source_file *source);

/* Adds the headers that a module of those sources named through a macro. */
twin_status twin_bundle_add_computed(twin_bundle *bundle, const twin_module *module);

/* The path of a header that a unit read from disk, counting from 0; NULL past the last. */
const char *twin_module_header_path(const twin_module *module, size_t unit, size_t index);

/* The module's own `source`, in which each unit holds the headers that it included, under relative
 * names that stay inside one folder, and has no -I. A unit whose headers cannot be named so is
 * preprocessed instead. The result borrows from the module and the source. */
twin_source twin_source_detach(twin_arena *arena, const twin_source *source,
                               const twin_module *module);

/* One file called `name`, with headers included and macros expanded. Options other than -D, -U and
 * -I stay. Leaves through `escape` where twin_syntax_create() would fail. */
twin_source_unit twin_unit_flatten(twin_arena *arena, const twin_source_unit *unit,
                                   const twin_profile *target, const char *name);

/* The options without those of -D, -U and -I whose letter is among `letters`. */
const char *twin_options_without(twin_arena *arena, const char *options, const char *letters);

#endif
