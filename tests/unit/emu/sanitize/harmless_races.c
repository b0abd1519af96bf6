/* Races that provably cannot change the result are warnings, and hide no others. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

static void expect_warning(const char *body)
{
    outcome o = RUN(body);
    cr_expect(!o.fault_count && o.report.warning_count && o.report.complete, "%s\n%s", body,
              o.faults);
}

#define PAIRS "typedef struct { int x, y; } pair; global pair *pairs = (global pair *)in;"

Test(harmless_races, a_value_that_is_never_used)
{
    expect_warning("int2 now = *(global int2 *)in; if (!gid) in[0] = 9; out[gid] = now.y;");
    expect_warning(PAIRS "pair p = pairs[0]; if (gid == 5) pairs[0].x = 9; out[gid] = p.y;");
    EXPECT_FAULT("data race", PAIRS "pair p = pairs[0]; if (gid == 5) in[0] = 9; out[gid] = p.x;");
}

Test(harmless_races, an_unused_read_hides_no_used_one)
{
    EXPECT_FAULT("data race", "int2 now = *(global int2 *)in; out[gid] = now.y;\n"
                              "if (gid == 5) out[gid] = in[0];\nif (gid == 63) in[0] = 9;");
}

#define PEEK(test, update) "volatile global int *best = out; if (" test ") " update ";"

Test(harmless_races, a_read_that_only_spares_an_atomic)
{
    expect_warning(PEEK("-gid < *best", "atomic_min(best, -gid)"));
    expect_warning(PEEK("gid >= *best", "atomic_max(best, gid)"));
    EXPECT_FAULT("data race", PEEK("gid > *best", "atomic_min(best, gid)"));
    EXPECT_FAULT("data race", PEEK("gid > *best", "atomic_max(best, gid + 2)"));
    EXPECT_FAULT("data race", PEEK("gid > *best", "{ atomic_max(best, gid); in[gid] = 0; }"));
    EXPECT_FAULT("data race", PEEK("gid > *best", "in[gid] = atomic_max(best, gid)"));
    cr_expect(
        RUN(PEEK("gid > *best", "atomic_max(best, gid); if (gid == 9) *best = 0")).fault_count);
}
