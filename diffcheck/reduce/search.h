/* The search: tries a pass's cuts, several at a time and on several threads, and keeps what fails.
 */
#ifndef TWIN_DIFFCHECK_REDUCE_SEARCH_H
#define TWIN_DIFFCHECK_REDUCE_SEARCH_H

#include "diffcheck/reduce/interestingness.h"
#include "diffcheck/reduce/pass.h"

/* How many cuts a pass tries together at first. */
typedef enum twin_chunking {
    TWIN_ONE_BY_ONE, /* and always: its cuts are alternatives */
    TWIN_SOME_AT_ONCE,
    TWIN_ALL_AT_ONCE
} twin_chunking;

typedef struct twin_reduce_pass {
    const char *name;
    twin_chunking chunking;
    /* It has one of these three. The last two run on each unit of a flat candidate. */
    twin_cut_lister *list, *list_tree;
    twin_cut_visitor *visit;
    bool may_grow;    /* it comes to an end without lowering the cost */
    bool must_shrink; /* a cut is only tried if a good part of the source goes with it */
} twin_reduce_pass;

typedef struct twin_search {
    const twin_reduce_request *request;
    twin_goal goal;
    twin_tester *testers; /* one for each runner */
    twin_candidate *best; /* its ancestors are closed */
    twin_reduce_progress progress;
    double started, deadline;
    twin_status status; /* of the first failure, which ends the search */

    /* At first, what a cut leaves unused goes with it, and a cut that the device has turned down is
     * not tried again. A thorough search does neither. */
    bool is_thorough;

    twin_arena arena;
    twin_map seen;    /* the keys of candidates that were tested */
    twin_map refused; /* the keys of cuts */
} twin_search;

bool twin_search_is_over(const twin_search *search);

/* Tells the request's `report` how it is going. */
void twin_search_report(twin_search *search, bool has_improved);

/* Runs a pass until it has no cut left to try. Whether any was kept. */
bool twin_search_run(twin_search *search, const twin_reduce_pass *pass);

#endif
