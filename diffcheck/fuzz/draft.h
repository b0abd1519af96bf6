/* One kernel while it is being generated. Every text is in its arena, which escapes on failure.
 *
 * C leaves the order of a call's arguments open, so no expression may draw twice: a seed has to
 * give the same kernel whichever compiler built cltwin. */
#ifndef TWIN_DIFFCHECK_FUZZ_DRAFT_H
#define TWIN_DIFFCHECK_FUZZ_DRAFT_H

#include "core/map.h"
#include "diffcheck/fuzz/fuzz.h"

/* grammar.c: the grammar as read from grammar/, whose README.md has the notation. */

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

enum {
    TWIN_DRAFT_MOST_TYPES = 6,
    TWIN_DRAFT_MOST_FIELDS = 8,
    TWIN_DRAFT_MOST_LOOPS = 3,
    TWIN_DRAFT_ROWS = 16,        /* elements of an output for each work-item */
    TWIN_DRAFT_SPARE_INPUTS = 8, /* elements of an input beyond one for each work-item */
};

typedef struct twin_draft_type {
    twin_scalar scalar;
    unsigned width;
} twin_draft_type;

/* Where the text being written stands. */
typedef struct twin_draft_site {
    twin_guards flags;
    twin_draft_type type;
    twin_draft_type outer;                       /* the type before the last change */
    twin_draft_type result;                      /* of the helper */
    unsigned depth, nesting, calls;              /* of expressions, statements and helpers */
    const char *counters[TWIN_DRAFT_MOST_LOOPS]; /* of the loops around it, outermost first */
    unsigned loops, uniform_loops;
} twin_draft_site;

typedef struct twin_draft_field {
    twin_draft_type type;
    unsigned length; /* 0 if it is no array */
    bool is_inner;   /* it belongs to the nested struct */
} twin_draft_field;

typedef struct twin_draft_helper {
    twin_draft_type result;
    bool together;
    const char *call; /* up to the arguments that the caller chooses */
} twin_draft_helper;

typedef struct twin_draft {
    const twin_generator *grammar;
    twin_arena *arena;
    uint64_t stream, draws;

    twin_guards features; /* and coins */
    twin_range range;
    twin_map range_words; /* the text of each word that follows from the range alone */
    twin_draft_type types[TWIN_DRAFT_MOST_TYPES]; /* those in use; the first is uint */
    size_t type_count;
    twin_draft_field fields[TWIN_DRAFT_MOST_FIELDS];
    size_t field_count;
    unsigned most_depth;
    uint64_t budget;

    uint64_t spent; /* productions, each counted once for each component of its type */
    unsigned names, rationed, rows[TWIN_DRAFT_MOST_TYPES];
    twin_draft_helper *helpers;
    size_t helper_count;
    const char *helper_text;
} twin_draft;

/* expand.c */

uint64_t twin_draft_bits(twin_draft *draft);
unsigned twin_draft_below(twin_draft *draft, uint64_t limit);

/* 0 for one that the grammar never mentions. */
twin_guards twin_draft_guard(const twin_draft *draft, const char *name);
bool twin_draft_has(const twin_draft *draft, const char *feature);

/* A site outside any function, of type uint. */
twin_draft_site twin_draft_start(const twin_draft *draft);

const char *twin_draft_expand(twin_draft *draft, twin_draft_site site, const char *text);

/* NULL if no production's guards hold. */
const char *twin_draft_apply(twin_draft *draft, twin_draft_site site, const twin_rule *rule);

/* `left`, `separator` and `right`; or one of the two, if the other is empty. */
const char *twin_draft_join(twin_draft *draft, const char *left, const char *separator,
                            const char *right);

_Noreturn void twin_draft_refuse(twin_draft *draft, const char *what, const char *name);

/* types.c */

void twin_draft_choose_types(twin_draft *draft);
bool twin_draft_type_equals(twin_draft_type a, twin_draft_type b);
const char *twin_draft_type_name(twin_draft *draft, twin_draft_type type);

/* Its index among those in use, or their count. */
size_t twin_draft_type_index(const twin_draft *draft, twin_draft_type type);

/* The scalars that it takes in memory. */
unsigned twin_draft_type_slots(twin_draft_type type);

/* What `:change` makes of the site's type. */
twin_draft_type twin_draft_type_change(twin_draft *draft, const twin_draft_site *site,
                                       const char *change);

/* The words that are computed, and not drawn from a rule. */

typedef const char *twin_draft_word(twin_draft *draft, const twin_draft_site *site);

/* words.c */

/* Fills in `range_words`. */
void twin_draft_define_range_words(twin_draft *draft);
/* NULL for any other name. */
twin_draft_word *twin_draft_find_word(const char *name);

/* record.c */
void twin_draft_choose_record(twin_draft *draft);
twin_draft_word twin_draft_record_types, twin_draft_record_value, twin_draft_record_data,
    twin_draft_member;

/* kernel.c */
twin_draft_word twin_draft_call;

#endif
