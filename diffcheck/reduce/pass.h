/* A pass lists cuts: small changes that may each keep the failure. The search tries them. */
#ifndef TWIN_DIFFCHECK_REDUCE_PASS_H
#define TWIN_DIFFCHECK_REDUCE_PASS_H

#include "core/map.h"
#include "diffcheck/reduce/candidate.h"

typedef struct twin_cut twin_cut;

struct twin_cut {
    /* In a flat unit: the node that it is about, and its edits. */
    const twin_syntax_node *node;
    twin_syntax_edit *edits;
    size_t edit_count;

    /* Otherwise, this changes a fresh child of the candidate. */
    void (*apply)(twin_candidate *child, const twin_cut *cut);
    size_t index;
    uint64_t a, b;
    const void *data;

    uint64_t key; /* the search's: much the same from one candidate to the next */
};

/* The nodes that name one definition. */
typedef struct twin_name_uses {
    const twin_syntax_node **nodes;
    size_t count;
    bool is_changed; /* some use stores to it or takes its address */
} twin_name_uses;

/* Lists one pass's cuts for one unit of a candidate. Both arenas have their `escape` set. */
typedef struct twin_rewriter {
    twin_arena *arena;
    twin_candidate *candidate;
    const twin_profile *target;
    const char *source_name;
    size_t unit;
    const twin_syntax *syntax; /* NULL unless the candidate is flat */
    bool is_thorough;          /* cuts that seldom work are wanted too */
    bool sweeps;               /* what a cut leaves dead goes with it */

    twin_cut *cuts; /* the most promising first */
    size_t count;

    twin_name_uses *uses; /* for each node, once they are wanted */
    twin_map names;       /* from each word in the unit to its count, likewise */
} twin_rewriter;

/* A pass lists all its cuts at once, or those of one node at a time. */
typedef void twin_cut_lister(twin_rewriter *rw);
typedef void twin_cut_visitor(twin_rewriter *rw, const twin_syntax_node *node);

/* rewriter.c: making cuts. An edit goes to the latest one. */
void twin_rewriter_add(twin_rewriter *rw, twin_cut cut);
void twin_rewriter_edit(twin_rewriter *rw, uint32_t first, uint32_t end, const char *text);

/* A new cut with one edit, of all the node's tokens. */
void twin_rewriter_replace(twin_rewriter *rw, const twin_syntax_node *node, const char *text);

/* A new cut that takes a statement, a declaration or a function out, unless it is nothing already.
 */
void twin_rewriter_delete(twin_rewriter *rw, const twin_syntax_node *node);

/* Edits that give a variable or a function another name. */
void twin_rewriter_rename(twin_rewriter *rw, const twin_syntax_node *definition, const char *name);

/* An edit that takes an item out of a list, with a comma next to it. */
void twin_rewriter_drop_item(twin_rewriter *rw, const twin_syntax_node *item);

/* An edit that takes a declarator out, with its declaration if it has no other. */
void twin_rewriter_drop_declarator(twin_rewriter *rw, const twin_syntax_node *declarator);

/* rewriter.c: reading the source. */
const char *twin_rewriter_span(twin_rewriter *rw, uint32_t first, uint32_t end,
                               twin_syntax_edit *edits, size_t edit_count);
const char *twin_rewriter_text(twin_rewriter *rw, const twin_syntax_node *node);
bool twin_rewriter_is(const twin_rewriter *rw, uint32_t token, const char *text);
bool twin_rewriter_is_same(const twin_rewriter *rw, const twin_syntax_node *a,
                           const twin_syntax_node *b);
const twin_name_uses *twin_rewriter_uses(twin_rewriter *rw, const twin_syntax_node *definition);
size_t twin_rewriter_count_word(twin_rewriter *rw, const char *word);

/* Whether `outer` has a word anywhere but in `inner`, which may be NULL. */
bool twin_rewriter_has_word_outside(const twin_rewriter *rw, const twin_syntax_node *outer,
                                    const twin_syntax_node *inner, const char *word);

/* The text of `inner` for the place of `node`; and with a cast, if it is not of `like`'s type. */
const char *twin_rewriter_operand(twin_rewriter *rw, const twin_syntax_node *inner,
                                  const twin_syntax_node *node);
const char *twin_rewriter_converted(twin_rewriter *rw, const twin_syntax_node *inner,
                                    const twin_syntax_node *like, const twin_syntax_node *node);

/* A name like `name` that the unit does not have yet, and has from now on. */
const char *twin_rewriter_fresh_name(twin_rewriter *rw, const char *name);

/* Calls `visit` for each node: the last statement first, and each node before those inside it. */
void twin_rewriter_walk(twin_rewriter *rw, twin_cut_visitor *visit);

/* nodes.c: what a node is. */
bool twin_node_holds(const twin_syntax_node *outer, const twin_syntax_node *inner);
bool twin_node_is_case(const twin_syntax_node *node);
bool twin_node_is_empty(const twin_syntax_node *statement);
const twin_syntax_node *twin_node_ungrouped(const twin_syntax_node *node);

/* A name or a number, perhaps after one operator: no dearer to repeat than a variable. */
bool twin_node_is_simple(const twin_syntax_node *node);

/* The loop or switch of a `break` or `continue`, and the function of a `goto`. */
const twin_syntax_node *twin_node_jump_target(const twin_syntax_node *jump);

/* A DECLARATOR's initial value, or NULL. */
const twin_syntax_node *twin_node_initial_value(const twin_syntax_node *declarator);

/* The innermost statement or declaration that is or holds a node. */
const twin_syntax_node *twin_node_statement(const twin_syntax_node *node);

/* Whether it is an assignment, `++` or `--`. */
bool twin_node_stores(const twin_syntax_node *node);

/* The NAME of the variable that a place is a part of. NULL where a pointer leads to it. */
const twin_syntax_node *twin_node_variable(const twin_syntax_node *place);

/* Whether an expression is evaluated for its value as the kernel runs, and is no place to store. */
bool twin_node_is_operand(const twin_syntax_node *node);

/* Whether `inner` needs parentheses, or reads better with them, in the place of `node`. */
bool twin_node_needs_group(const twin_syntax_node *inner, const twin_syntax_node *node);

/* values.c: the values that a candidate's expressions really take. */

typedef struct twin_value_profile {
    bool is_profiled, is_seen;
    bool is_constant; /* the same each time, in every work-item */
    uint64_t bits;    /* that value, or else much like one of the greatest */
} twin_value_profile;

/* Never NULL. Only scalars are profiled, and only in a program of one unit. The first call for a
 * candidate runs it on the instrumented twin. */
const twin_value_profile *twin_rewriter_profile(twin_rewriter *rw, const twin_syntax_node *node);

/* The passes, by their files. */
twin_cut_lister twin_list_flat_source, twin_list_lines, twin_list_units, twin_list_options;
twin_cut_lister twin_list_slow_groups, twin_list_groups, twin_list_local_sizes;
twin_cut_lister twin_list_sizes, twin_list_contents;
twin_cut_lister twin_list_dead_code;
twin_cut_visitor twin_cut_statements, twin_cut_neighbours, twin_cut_unreached, twin_cut_bodies,
    twin_cut_blocks;
twin_cut_visitor twin_cut_bypasses, twin_cut_terms, twin_cut_repeats, twin_cut_operands,
    twin_cut_constants;
twin_cut_lister twin_list_roots;
twin_cut_visitor twin_cut_variables;
twin_cut_visitor twin_cut_calls, twin_cut_shared_calls, twin_cut_parameters;
twin_cut_visitor twin_cut_members, twin_cut_records, twin_cut_aliases, twin_cut_tables;
twin_cut_lister twin_list_words;
twin_cut_visitor twin_cut_parentheses;

#endif
