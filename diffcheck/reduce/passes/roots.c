/* Looks for single cuts on which much of the source hangs. They lie near the kernel's end, where
 * its results are put together. */
#include "diffcheck/reduce/pass.h"

enum {
    FEWEST_TOKENS = 500,
    MOST_STATEMENTS = 12,
    MOST_TERMS = 36
};

void twin_list_roots(twin_survey *s)
{
    if (!s->sweeps || s->syntax->token_count < FEWEST_TOKENS) {
        return;
    }
    twin_survey terms = *s;
    twin_list_statements(s);
    twin_list_terms(&terms);
    s->count = s->count < MOST_STATEMENTS ? s->count : MOST_STATEMENTS;
    for (size_t i = 0; i < terms.count && i < MOST_TERMS; i++) {
        twin_survey_add(s, terms.cuts[i]);
    }
}
