/* Rules that set findings aside (docs/verdicts.md). A line or a semicolon ends a rule, and # starts
 * a comment. A rule is words such as `data-race function=scan variable=tmp* line=12`, and takes the
 * findings for which they all hold. */
#ifndef TWIN_DIFFCHECK_SUPPRESS_H
#define TWIN_DIFFCHECK_SUPPRESS_H

#include "emu/inspect.h"

/* TWIN_ERR_ARGUMENT, quoting the first rule that is wrong. `rules` may be NULL. */
twin_status twin_suppressions_check(const char *rules);

/* Whether checked rules take a finding, by any one of its sites. `variable` may be NULL. */
bool twin_suppressions_cover(const char *rules, twin_finding_kind kind, const char *variable,
                             const twin_fault_site *sites, size_t site_count);

#endif
