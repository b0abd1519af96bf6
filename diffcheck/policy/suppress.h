/* Rules that set findings aside (docs/verdicts.md). A line or a semicolon ends a rule, and # starts
 * a comment. A rule is words such as `data-race function=scan variable=tmp* line=12`, and takes the
 * findings for which they all hold. */
#ifndef TWIN_DIFFCHECK_SUPPRESS_H
#define TWIN_DIFFCHECK_SUPPRESS_H

#include "diffcheck/check/result.h"

/* TWIN_ERR_ARGUMENT, quoting the first rule that is wrong. `rules` may be NULL. */
twin_status twin_suppressions_check(const char *rules);

/* For checked rules. A finding with no statements counts as being in the function `kernel`. */
bool twin_suppressions_cover(const char *rules, const twin_finding *finding, const char *kernel);

#endif
