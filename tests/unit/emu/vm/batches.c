/* Batches of work-items. Each trial holds them against a run with one work-item at a time. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

/* Three batches, of which the last is not full. */
#define WIDE .global = 320, .local = 160

#define EXPECT_BATCHED(...)                                                                        \
    do {                                                                                           \
        outcome o_ = RUN(__VA_ARGS__, WIDE);                                                       \
        cr_expect(o_.report.in_batches &&o_.report.complete, "not batched:\n%s", o_.faults);       \
    } while (0)

static void need_batches(void)
{
    if (!RUN("").report.in_batches) {
        cr_skip_test("this processor runs no batches");
    }
}

TestSuite(batches, .init = need_batches);

Test(batches, lanes_that_branch_apart_meet_again)
{
    EXPECT_BATCHED("int x = gid + 1, steps = 0;"
                   "while (x != 1) { if (x & 1) { x = 3 * x + 1; continue; } x /= 2; steps++; }"
                   "tmp[lid] = steps; LOCAL; out[gid] = tmp[159 - lid];");
    EXPECT_BATCHED("int x = gid; again: if (x % 7) { x += 3; if (x > 50) goto end; goto again; }"
                   "end: out[gid] = x;");
    EXPECT_BATCHED("switch (gid % 5) { case 0: return; case 1: out[gid] = f(gid);"
                   "default: out[gid] += f(n + lid % 3); }",
                   .before = "int f(int x) { int a[9] = {0}; for (int i = 0; i < x; i++) {"
                             "a[i % 9] += i; if (a[3] > 20) return -i; a[x % 9] ^= a[i % 4]; }"
                             "return a[x % 9] * a[1] + a[2] * a[5] - a[6] / (a[7] | 1); }");
}

Test(batches, values_that_are_alike_in_some_lanes_only)
{
    EXPECT_BATCHED(
        "int x = 5; if (gid & 1) x = n + 7; for (int i = 0; i < lid % 9; i++) x += i * x;"
        "out[gid] = x + in[x & 63] + in[n];");
    EXPECT_BATCHED("out[gid] = (gid & 2 ? in + 1 : out + gid)[0] + get_local_size(gid & 3);");
}

Test(batches, maths_gives_the_same_bits_in_vectors)
{
    EXPECT_BATCHED("float x = gid * 0.37f - 4; if (gid % 3) out[gid] = as_int(exp(x) + erfc(x) +"
                   "atan2(x, 2.0f)) ^ as_int2(sin((double)x) * pow(1.5, (double)x)).x;");
}

Test(batches, poison_that_never_matters_is_carried_along)
{
    EXPECT_BATCHED(
        "int x, y = gid * 0x4000000; if (gid & 1) x = 1; tmp[lid] = x; LOCAL;"
        "out[gid] = (gid & 1 ? tmp[lid] : 0) + (gid < 32 ? y : 0) + (gid ? 9 / gid : 0);");
    EXPECT_FAULT("`x`", "int x; if (gid != 200) x = 1; out[gid] = x + 1;", WIDE);
    EXPECT_FAULT("signed 32-bit", "out[gid] = gid * 6732000;", WIDE);
}

Test(batches, atomics_whose_results_are_not_used)
{
    EXPECT_BATCHED("tmp[lid] = 0; LOCAL; atomic_add(&tmp[gid % 3], gid); atomic_max(&tmp[4], lid);"
                   "LOCAL; atomic_add(&out[lid], tmp[lid]);");
    EXPECT_FAULT("data-race", "atomic_inc(out); if (gid == 300) in[0] = out[0];", WIDE);
    cr_expect(!RUN("out[gid] = atomic_inc(in);").report.in_batches);
}

Test(batches, a_store_races_with_reads_that_came_before_it)
{
    EXPECT_FAULT("data-race", "tmp[lid] = 1; LOCAL; out[gid] = tmp[159 - lid]; tmp[lid] = 2;",
                 WIDE);
    EXPECT_FAULT("data-race", "tmp[lid] = 1; LOCAL; out[gid] = tmp[0]; if (gid == 160) tmp[0] = 2;",
                 WIDE);
    EXPECT_BATCHED("tmp[lid] = 1; LOCAL; out[gid] = tmp[lid]; tmp[lid] = 2;");
}

Test(batches, a_barrier_needs_every_batch_in_the_same_turn)
{
    EXPECT_FAULT("barrier-divergence", "if (lid < 64) LOCAL;", WIDE);
    EXPECT_FAULT("barrier-divergence", "for (int i = 0; i < 2; i++) if (i == (lid < 64)) LOCAL;",
                 WIDE);
}

Test(records, a_large_buffer_of_bytes_is_checked_in_turns)
{
#define BYTES "global char *b = (global char *)out; b[gid] = gid;"
    for (int byte = 0; byte < 4; byte++) {
        EXPECT_FAULT("data-race", BYTES "if (gid == 63) b[8 + n] = 0;", .n = byte,
                     .options.most_records = 1);
        EXPECT_FAULT("division by zero", BYTES "b[gid] = 9 / (gid - 8 - n);", .n = byte,
                     .options.most_records = 1);
    }
    outcome o = RUN(BYTES "b[gid] += 1;", .options.most_records = 1);
    cr_expect(o.fault_count == 0 && o.out[1] == 0x08070605, "%s", o.faults);
}
