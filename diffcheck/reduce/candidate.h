/* A candidate: one version of the test case that is being reduced, parsed. */
#ifndef TWIN_DIFFCHECK_REDUCE_CANDIDATE_H
#define TWIN_DIFFCHECK_REDUCE_CANDIDATE_H

#include "diffcheck/export/standalone.h"
#include "diffcheck/reduce/reduce.h"
#include "emu/syntax.h"

/* What a step must lower, in this order. */
typedef struct twin_candidate_cost {
    uint64_t source, items, bytes, rest;
} twin_candidate_cost;

typedef struct twin_candidate {
    struct twin_candidate *parent; /* which it borrows from */
    twin_arena arena;
    twin_launch launch;

    /* Its own copies of the launch's arrays, for a pass to change. */
    twin_source_unit *units;
    twin_arg *args;
    twin_memory *memories;
    bool is_flat; /* each unit is one file, as twin_syntax_write() gave it */

    /* From twin_candidate_parse() until twin_candidate_close(). */
    twin_syntax **syntaxes; /* one for each unit; NULL until it is parsed */
    twin_module *module;
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    const struct twin_value_profile *profiles; /* see pass.h; NULL until they are wanted */

    unsigned warnings;
    twin_candidate_cost cost;
    twin_cache_key key;  /* the same for the same launch */
    uint64_t operations; /* of its examination, once it has been tested */
    bool has_output;     /* the twin changes some memory */
} twin_candidate;

/* Both borrow what the launch points to. NULL for want of memory. */
twin_candidate *twin_candidate_create(const twin_launch *launch);
twin_candidate *twin_candidate_derive(twin_candidate *parent);

/* Releases what was parsed, but keeps the launch. */
void twin_candidate_close(twin_candidate *self);

/* It leaves the ancestors alone. */
void twin_candidate_destroy(twin_candidate *self);

/* The rest need the arena's `escape` to be set. */

/* Makes a text the whole of a unit, and releases it. */
void twin_candidate_set_text(twin_candidate *self, size_t unit, twin_text *text);

/* Parses a flat candidate's unit, unless that has been done, and tidies its text. */
twin_status twin_candidate_read(twin_candidate *self, size_t unit, const twin_profile *target);

/* Makes the module, fits the parent's arguments to the kernel, and works out the cost and key. */
twin_status twin_candidate_parse(twin_candidate *self, const twin_profile *target);

/* arguments.c: gives each parameter what the one of its name had, and drops unused memories. */
twin_status twin_candidate_rebind(twin_candidate *self, const twin_signature *before);

/* The argument that alone has a memory, or SIZE_MAX. */
size_t twin_candidate_sole_user(const twin_candidate *self, size_t memory);

bool twin_candidate_cost_is_less(const twin_candidate_cost *a, const twin_candidate_cost *b);
twin_reduce_size twin_candidate_size(const twin_candidate *self);

#endif
