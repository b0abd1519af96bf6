/* The grammar of generated kernels, as read from grammar/, whose README.md has the notation. */
#ifndef TWIN_DIFFCHECK_FUZZ_GRAMMAR_H
#define TWIN_DIFFCHECK_FUZZ_GRAMMAR_H

#include "core/map.h"
#include "diffcheck/fuzz/fuzz.h"

/* A bit for each guard. */
typedef unsigned __int128 twin_guards;

enum {
    TWIN_MOST_GUARDS = 128
};

typedef struct twin_production {
    unsigned weight;
    uint64_t
        key; /* follows from its text, so that a new production leaves the others' odds alone */
    twin_guards required, forbidden;
    const char *text;
} twin_production;

typedef struct twin_rule {
    const char *name;
    twin_production *productions;
    size_t count;
} twin_rule;

struct twin_generator {
    twin_arena arena;
    twin_map rules;
    twin_rule **needs;
    size_t need_count;
    twin_fuzz_feature *features;
    size_t feature_count;
    const char **coins;
    size_t coin_count;
    twin_map guards; /* each name's twin_guards */
    size_t guard_count;
};

#endif
