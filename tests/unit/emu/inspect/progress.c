/* Barriers that not all reach, loops that do not end, and work-items that wait for each other. */
#include "tests/unit/emu/inspect/trial.h"

#include <string.h>

Test(progress, all_of_a_group_must_reach_a_barrier)
{
    EXPECT_FAULT("{reached by work-item 0 of group 0} {never reached by work-item 8 of group 0}",
                 "if (lid < 8) LOCAL;");
    EXPECT_CLEAN("if (group < 2) LOCAL;");
    EXPECT_FAULT("barrier-divergence", "if (gid == 63) return; LOCAL;");
    EXPECT_FAULT("reached instead by", "if (lid < 8) LOCAL; else LOCAL;");
    EXPECT_FAULT("barrier-divergence", "if (lid < 8) meet(); else meet();",
                 .before = "void meet(void) { LOCAL; }");
    EXPECT_FAULT("barrier-divergence", "for (int i = 0; i < lid; i++) LOCAL;");
    EXPECT_CLEAN("for (int i = 0; i < group; i++) LOCAL;");
}

Test(progress, and_in_the_same_turn_of_each_loop)
{
    EXPECT_FAULT("in another turn", "for (int i = 0; i < 2; i++) if (i == lid % 2) LOCAL;");
    EXPECT_FAULT("in another turn", "for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++)"
                                    "  if (i == lid % 2) LOCAL;");
    EXPECT_CLEAN("for (int i = 0; i < 4; i++) if (i == group) LOCAL;");
    EXPECT_CLEAN(
        "for (int i = 0; i < 2; i++) { for (int j = 0; j < lid; j++) if (n) LOCAL; LOCAL; }");
    EXPECT_CLEAN("for (int j = 0; j < lid; j++) if (n) LOCAL; for (int i = 0; i < 2; i++) LOCAL;");
}

Test(progress, an_endless_loop_is_a_finding)
{
    EXPECT_FAULT("hang: endless loop", "for (;;);");
    EXPECT_FAULT("hang: endless loop", "for (uchar i = 0; i < 256 + n; i++) out[gid] = 1;");
    EXPECT_FAULT("hang: endless loop", "again: if (!n) goto again;");
    EXPECT_FAULT("hang: endless loop", "while (!n) LOCAL;");
    EXPECT_FAULT("nothing ever changes", "while (!atomic_or(out, 0));");
    EXPECT_CLEAN("if (gid == 0) while (out[0] < 100000) out[0]++;");
    EXPECT_CLEAN("for (int i = 0; i < 10000; i++) LOCAL;");
}

/* Each passes the 33 million turns after which a loop of an overdue launch is looked at. */
Test(progress, a_long_loop_is_endless_only_if_it_gets_no_nearer_to_its_end)
{
    EXPECT_CLEAN("if (!gid) for (int i = 0; i < n; i++);", .n = 35000000, .options.overdue = true);
    EXPECT_FAULT("still running", "for (uint i = 9; i >= n; i--);", .options.overdue = true);
}

Test(progress, the_time_limit_ends_a_run_without_a_finding)
{
    outcome o = RUN("for (ulong i = 0; i != ~0ul; i++) out[gid] = 1;", .options.seconds = 0.01);
    cr_expect(!o.report.complete && o.fault_count == 0, "%s", o.faults);
}

#define WAITS_FOR(other)                                                                           \
    "if (lid == 0) { if (group == 1) while (!atomic_or(out + " other ", 0));"                      \
    "                atomic_xchg(out + group, 1); }"

Test(progress, a_group_must_not_wait_for_another_in_either_direction)
{
    EXPECT_FAULT("forward-progress", WAITS_FOR("2"));
    EXPECT_FAULT("forward-progress", WAITS_FOR("0"));
    EXPECT_FAULT("forward-progress",
                 "if (lid == 0) { atomic_inc(out); while (atomic_or(out, 0) < 4); }");
}

Test(progress, a_group_may_wait_for_one_that_has_started)
{
    EXPECT_CLEAN("if (lid == 0) { int ticket = atomic_inc(out);"
                 "  while (atomic_or(out + 1, 0) != ticket); atomic_inc(out + 1); }");
}
