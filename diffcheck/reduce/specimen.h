/* A launch on its way down, with what the front end makes of it. */
#ifndef TWIN_DIFFCHECK_REDUCE_SPECIMEN_H
#define TWIN_DIFFCHECK_REDUCE_SPECIMEN_H

#include "diffcheck/reduce/reduce.h"
#include "emu/syntax.h"

/* What a step must lower, in this order. */
typedef struct twin_cost {
    uint64_t source, items, bytes, rest;
} twin_cost;

typedef struct twin_specimen {
    struct twin_specimen *parent; /* which it borrows from */
    twin_arena arena;
    twin_launch launch;

    /* Its own copies of the launch's arrays, for a pass to change. */
    twin_source_unit *units;
    twin_arg *args;
    twin_memory *memories;
    bool is_flat; /* each unit is one file, as twin_syntax_write() gave it */

    /* From twin_specimen_parse() until twin_specimen_close(). */
    twin_syntax **syntaxes; /* one for each unit; NULL until it is parsed */
    twin_module *module;
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    const struct twin_sighting *sightings; /* see values.h; NULL until they are wanted */

    unsigned warnings;
    twin_cost cost;
    uint64_t key[2]; /* the same for the same launch */
    double parse_seconds, inspect_seconds;
    bool has_output; /* the twin changes some memory */
} twin_specimen;

/* Both borrow what the launch points to. NULL for want of memory. */
twin_specimen *twin_specimen_create(const twin_launch *launch);
twin_specimen *twin_specimen_derive(twin_specimen *parent);

/* Releases what was parsed, but keeps the launch. */
void twin_specimen_close(twin_specimen *self);

/* The first leaves its ancestors alone. */
void twin_specimen_destroy(twin_specimen *self);
void twin_specimen_destroy_line(twin_specimen *self);

/* The rest need the arena's `escape` to be set. */

/* Makes a text the whole of a unit, and releases it. */
void twin_specimen_set_text(twin_specimen *self, size_t unit, twin_text *text);

/* Parses a flat specimen's unit, unless that has been done, and tidies its text. */
twin_status twin_specimen_read(twin_specimen *self, size_t unit, const twin_profile *target);

/* Makes the module, fits the parent's arguments to the kernel, and works out the cost and key. */
twin_status twin_specimen_parse(twin_specimen *self, const twin_profile *target);

/* arguments.c: gives each parameter what the one of its name had, and drops unused memories. */
twin_status twin_specimen_rebind(twin_specimen *self, const twin_signature *before);

/* The argument that alone has a memory, or SIZE_MAX. */
size_t twin_specimen_sole_user(const twin_specimen *self, size_t memory);

bool twin_cost_is_less(const twin_cost *a, const twin_cost *b);
twin_reduce_size twin_specimen_size(const twin_specimen *self);

#endif
