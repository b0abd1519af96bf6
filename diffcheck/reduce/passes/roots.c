/* Looks for single cuts on which much of the source hangs. They lie near the kernel's end, where
 * its results are put together. */
#include "diffcheck/reduce/pass.h"

enum {
    FEWEST_TOKENS = 400,
    MOST_STATEMENTS = 12,
    MOST_EXPRESSIONS = 30
};

static void add_first(twin_rewriter *rw, twin_cut_visitor *visit, size_t most)
{
    twin_rewriter own = *rw;
    own.cuts = NULL;
    own.count = 0;
    twin_rewriter_walk(&own, visit);
    rw->names = own.names;
    for (size_t i = 0; i < own.count && i < most; i++) {
        twin_rewriter_add(rw, own.cuts[i]);
    }
}

void twin_list_roots(twin_rewriter *rw)
{
    if (rw->sweeps && rw->syntax->token_count >= FEWEST_TOKENS) {
        add_first(rw, twin_cut_statements, MOST_STATEMENTS);
        add_first(rw, twin_cut_repeats, MOST_EXPRESSIONS);
        add_first(rw, twin_cut_terms, MOST_EXPRESSIONS);
    }
}
