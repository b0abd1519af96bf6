/* Barriers that not all reach, loops that do not end, and work-items that wait for each other. */
#include "tests/unit/emu/sanitize/trial.h"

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

Test(progress, and_in_the_same_iteration_of_each_loop)
{
    EXPECT_FAULT("in another iteration", "for (int i = 0; i < 2; i++) if (i == lid % 2) LOCAL;");
    EXPECT_FAULT("in another iteration", "for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++)"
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

#define EXPECT_HANG(...)                                                                           \
    EXPECT_FAULT("hang: endless loop", __VA_ARGS__, .options.operations = 1 << 28)

Test(progress, a_loop_whose_exit_test_cannot_hold_is_endless)
{
    EXPECT_HANG("for (uint i = 9; i >= n; i--) out[gid] += in[i % 4];");
    EXPECT_HANG("for (size_t i = 9; i >= 0; i--) out[gid]++;");
    EXPECT_HANG("for (int i = 0; i < 1L << 40; i++);");
    EXPECT_HANG("for (short i = 0; i < 40000; i++) out[gid]++;");
    EXPECT_HANG("for (uint i = 0; i != 7; i += 2);");
    EXPECT_HANG("for (int i = 0; i != 10; i += 3);");
    EXPECT_HANG("for (int i = 0; i < 10; i--);");
    EXPECT_HANG("for (ulong i = 1; i != n; i = 5 * i + 2);");
    EXPECT_HANG("for (int i = 0, j = 0; i < 4; j++) if (j % 3) out[gid]++;");
    EXPECT_HANG("uint k = 0; again: k++; if (!n) goto again; out[gid] = k;");
    EXPECT_HANG("for (uint i = 0; i >= 0; i++) for (uint j = 0; j < i % 5; j++) out[gid]++;");
    EXPECT_HANG("for (uint s = 8; s >= 0; s /= 2) { tmp[lid] = out[gid]++; LOCAL; }");
}

Test(progress, so_is_one_whose_exits_depend_only_on_what_comes_round)
{
    EXPECT_HANG("uint k = 0; for (int x = 1; x != 3; x = x * 2 % 7) k++; out[gid] = k;");
    EXPECT_HANG("for (float x = 1; x > -2; x = -x) if (out[gid]++ & 1) tmp[lid] = 1;");
    EXPECT_HANG("for (int at = 0; at != 9; at = in[(at + 1) % 5]) out[gid]++;");
    EXPECT_HANG("while (in[gid] != 99) { in[gid] = (in[gid] + 1) % 3; out[gid]++; }");
    EXPECT_HANG("local int more; do { LOCAL; if (!lid) more = 0; LOCAL; if (lid == 3) more = 1;"
                "  out[gid]++; LOCAL; } while (more);");
    EXPECT_FAULT("forward-progress", "if (gid == 63) atomic_inc(in); else if (!gid)"
                                     "  while (!atomic_or(in, 0)) out[0]++;");
}

Test(progress, a_long_loop_that_ends_is_no_finding)
{
    EXPECT_CLEAN("if (!gid) for (int i = 0; i < n; i++);", .n = 600000);
    EXPECT_CLEAN("if (!gid) for (uint i = -900000; i != 3; i += 3);");
    EXPECT_CLEAN("if (!gid) for (uint i = 1; i * 4096; i++);");
    EXPECT_CLEAN("if (!gid) for (int i = 0; !in[0]; i++) in[i < n ? 1 + i % 8 : 0] = 1;",
                 .n = 300000);
    EXPECT_CLEAN("if (!gid) for (uchar *p = (uchar *)&n; p[2] < 5;) n++;");
    EXPECT_CLEAN("local int done; for (int i = 0;; i++) { if (lid == 5) done = i == 20000; LOCAL;"
                 "  if (done) break; LOCAL; }",
                 .options.singly = true);
}

Test(progress, more_findings_than_there_is_room_for_leave_the_checks_incomplete)
{
    twin_text body = {0};
    for (int i = 0; i <= TWIN_MOST_FAULTS; i++) {
        twin_text_add(&body, "out[-1] = 0;\n");
    }
    cr_expect_eq(RUN(body.data).report.stop, TWIN_INSPECT_CAPACITY);
    twin_text_release(&body);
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
