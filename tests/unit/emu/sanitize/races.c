/* Races, each beside the nearest kernel that has none. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

#define LOCAL_RACE "data-race: data race on local `tmp["
#define GLOBAL_RACE "data-race: data race on global `"

Test(races, a_finding_names_both_sides)
{
    outcome o = RUN("tmp[lid] = gid;\nLOCAL;\nout[gid] = tmp[15 - lid];\ntmp[lid] = 99;");
    cr_expect_eq(o.fault_count, 1);
    cr_expect_str_eq(o.faults, "data-race: data race on local `tmp[7]`: no barrier with "
                               "CLK_LOCAL_MEM_FENCE lies between the accesses {read by work-item 8 "
                               "of group 0} {written by work-item 7 of group 0}\n");
    cr_expect(o.lines[0] == 3 && o.lines[1] == 4);
}

Test(races, a_barrier_orders_only_the_memory_that_it_names)
{
    EXPECT_CLEAN("tmp[lid] = gid; LOCAL; out[gid] = tmp[15 - lid];");
    EXPECT_FAULT(LOCAL_RACE, "tmp[lid] = gid; GLOBAL; out[gid] = tmp[15 - lid];");
    EXPECT_FAULT(LOCAL_RACE, "tmp[lid] = gid; barrier(0); out[gid] = tmp[15 - lid];");
    EXPECT_CLEAN("in[gid] = 7; GLOBAL; out[gid] = in[gid ^ 1];");
    EXPECT_FAULT("lacks CLK_GLOBAL", "in[gid] = 7; LOCAL; out[gid] = in[gid ^ 1];");
    EXPECT_FAULT(LOCAL_RACE,
                 "tmp[lid] = gid; mem_fence(CLK_LOCAL_MEM_FENCE); out[gid] = tmp[lid & ~1];");
}

Test(races, an_unset_read_that_only_lost_a_race_is_no_second_fault)
{
    EXPECT_FAULT(LOCAL_RACE, "tmp[lid] = gid;\nout[gid] = tmp[15 - lid];");
}

Test(races, a_loop_needs_a_barrier_after_its_reads_too)
{
    EXPECT_FAULT(LOCAL_RACE,
                 "for (int i = 0; i < 2; i++) { tmp[lid] = i; LOCAL; out[gid] += tmp[lid ^ 1]; }");
    EXPECT_CLEAN(
        "for (int i = 0; i < 2; i++) { tmp[lid] = i; LOCAL; out[gid] += tmp[lid ^ 1]; LOCAL; }");
}

Test(races, any_of_many_readers_races_with_a_write)
{
    EXPECT_FAULT(LOCAL_RACE, "tmp[lid] = 1; LOCAL; out[gid] = tmp[0]; if (lid == 15) tmp[0] = 2;");
    EXPECT_FAULT(LOCAL_RACE, "tmp[lid] = 1; LOCAL; out[gid] = tmp[0]; GLOBAL;"
                             "if (lid == 0) tmp[0] = 2;");
}

Test(races, no_barrier_orders_two_groups)
{
    EXPECT_FAULT("cannot order two groups", "in[gid] = 7; GLOBAL; out[gid] = in[gid ^ 16];");
    EXPECT_FAULT("cannot order two groups", "if (lid == 0) out[0] += 1;");
    EXPECT_FAULT("cannot order two groups", "out[gid] = in[0]; GLOBAL; if (gid == 63) in[0] = 5;");
    EXPECT_CLEAN("if (lid == 0) out[group] += 1;");
}

Test(races, stores_of_one_value_are_no_fault)
{
    EXPECT_CLEAN("out[0] = 1;");
    EXPECT_CLEAN("tmp[0] = group; LOCAL; out[gid] = tmp[0];");
    EXPECT_FAULT(GLOBAL_RACE, "out[0] = gid == 40;");
    EXPECT_FAULT(GLOBAL_RACE, "in[0] = 1; out[gid] = in[0];");
}

Test(races, bytes_are_told_apart)
{
    EXPECT_CLEAN("((global char *)out)[gid] = gid + 1;");
    EXPECT_CLEAN("out[gid] = 1; ((global short *)out)[2 * gid + 1] = 2;");
    EXPECT_CLEAN("((local char *)tmp)[lid] = lid; LOCAL; out[gid] = tmp[lid / 4];");
    EXPECT_FAULT(GLOBAL_RACE, "((global char *)in)[gid] = 9; out[gid] = gid ? 0 : in[0];");
    EXPECT_FAULT(GLOBAL_RACE, "if (gid < 63) vstore2((int2)gid, 0, out + gid);");
}

Test(races, two_arguments_may_be_one_buffer)
{
    EXPECT_CLEAN("out[gid] = in[63 - gid];");
    EXPECT_CLEAN("out[gid] = in[gid] + 1;", .aliased = true);
    EXPECT_FAULT(GLOBAL_RACE, "out[gid] = gid ? 0 : in[1];", .aliased = true);
}

Test(races, a_read_that_only_feeds_a_compare_and_swap_is_no_fault)
{
    EXPECT_CLEAN(
        "int seen; do { seen = out[0]; } while (atomic_cmpxchg(out, seen, seen + 1) != seen);");
    EXPECT_CLEAN(
        "int old = out[0], seen;"
        "do { seen = old; old = atomic_cmpxchg(out, seen, seen * 3); } while (old != seen);");
    EXPECT_CLEAN("add((global float *)out, 1.0f);",
                 .before = "void add(volatile global float *p, float x) {"
                           "  union { uint u; float f; } seen, next;"
                           "  do { seen.f = *p; next.f = seen.f + x; }"
                           "  while (atomic_cmpxchg((volatile global uint *)p, seen.u, next.u)"
                           "         != seen.u); }");
    EXPECT_CLEAN("union { uint u; float f; } next, expected, now; now.f = *(global float *)out;"
                 "do { expected.f = now.f; next.f = expected.f + 1;"
                 "     now.u = atomic_cmpxchg((global uint *)out, expected.u, next.u);"
                 "} while (now.u != expected.u);");
    EXPECT_CLEAN(
        "int seen = out[0];"
        "while (!atomic_compare_exchange_weak((global atomic_int *)out, &seen, seen + 2));",
        .c2 = true);
    EXPECT_CLEAN("for (;;) { int seen = out[0];"
                 "           if (atomic_cmpxchg(out, seen, max(seen, gid)) == seen) break; }");
    EXPECT_FAULT(GLOBAL_RACE, "int seen, first = out[0]; in[gid] = first;"
                              "do { seen = out[0]; }"
                              "while (atomic_cmpxchg(out, seen, seen + 1) != seen);");
}

Test(races, such_reads_are_excused_in_both_spaces_of_a_kernel_with_labels)
{
    EXPECT_CLEAN(
        "int seen; if (lid == 0) tmp[0] = 0; LOCAL;"
        "again: seen = out[0]; if (atomic_cmpxchg(out, seen, seen + 1) != seen) goto again;"
        "do { seen = tmp[0]; } while (atomic_cmpxchg(tmp, seen, seen + 1) != seen);");
}

Test(races, a_compare_and_swap_excuses_no_other_read)
{
    EXPECT_FAULT(GLOBAL_RACE, "int seen, next; do { next = out[0] + 1; seen = out[0]; }"
                              "while (atomic_cmpxchg(out, seen, next) != seen);");
    EXPECT_FAULT(GLOBAL_RACE,
                 "int seen = out[0]; in[gid] = 2 * seen; atomic_cmpxchg(out, seen, seen + 1);");
    EXPECT_FAULT(
        GLOBAL_RACE,
        "int seen;"
        "again: seen = out[0]; if (atomic_cmpxchg(out, seen, seen + 1) != seen) goto again;"
        "atomic_inc(out + 1); in[gid] = out[1];");
}

Test(races, any_other_plain_access_races_with_an_atomic)
{
    EXPECT_CLEAN("atomic_inc(out);");
    EXPECT_FAULT(GLOBAL_RACE, "if (gid == 0) out[0] = 0; GLOBAL; atomic_inc(out);");
    EXPECT_CLEAN("if (lid == 0) out[group] = 0; GLOBAL; atomic_inc(out + group);");
    EXPECT_CLEAN("out[gid] = 1; atomic_inc(out + gid); in[gid] = out[gid]; out[gid] = 2;");
    EXPECT_FAULT(GLOBAL_RACE, "atomic_inc(out); in[gid] = out[0];");
    EXPECT_FAULT(GLOBAL_RACE, "if (gid == 0) out[0] = 0; atomic_inc(out);");
    EXPECT_FAULT(LOCAL_RACE,
                 "if (lid == 0) tmp[0] = 0; atomic_inc(tmp); LOCAL; out[gid] = tmp[0];");
    EXPECT_CLEAN("if (lid == 0) tmp[0] = 0; LOCAL; atomic_inc(tmp); LOCAL; out[gid] = tmp[0];");
}

Test(races, the_order_of_atomics_is_noted_where_it_shows)
{
    cr_expect(RUN("in[gid] = atomic_inc(out);").report.order_dependent);
    cr_expect(!RUN("atomic_add(out, gid);").report.order_dependent);
    cr_expect(!RUN("in[gid] = atomic_inc(out + gid);").report.order_dependent);
}

#define LAST_GROUP_SUMS(fence)                                                                     \
    "if (lid == 0) { in[group] = 5;" fence                                                         \
    "  if (atomic_inc(out) == 3) out[1] = in[0] + in[1] + in[2] + in[3]; }"

Test(races, a_fence_and_a_counter_order_groups)
{
    EXPECT_CLEAN(LAST_GROUP_SUMS("mem_fence(CLK_GLOBAL_MEM_FENCE);"));
    EXPECT_FAULT(GLOBAL_RACE, LAST_GROUP_SUMS(""));
    EXPECT_FAULT(GLOBAL_RACE, LAST_GROUP_SUMS("mem_fence(CLK_LOCAL_MEM_FENCE);"));
    EXPECT_CLEAN("in[gid] = 5; GLOBAL; if (lid == 0) tmp[0] = atomic_inc(out);"
                 "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
                 "if (tmp[0] == 3) out[1 + lid] = in[lid] + in[16 + lid];");
}

#define MESSAGE(store, load)                                                                       \
    "global atomic_int *flag = (global atomic_int *)out;"                                          \
    "if (gid == 0) { in[0] = 5; atomic_store_explicit(flag, 1, memory_order_" store "); }"         \
    "if (gid == 40 && atomic_load_explicit(flag, memory_order_" load ")) out[1] = in[0];"

Test(races, release_and_acquire_order_a_message)
{
    EXPECT_CLEAN(MESSAGE("release", "acquire"), .c2 = true);
    EXPECT_FAULT(GLOBAL_RACE, MESSAGE("relaxed", "relaxed"), .c2 = true);
}

#define LOCKED(fence)                                                                              \
    "if (lid == 0) { while (atomic_cmpxchg(out, 0, 1)); out[1] += 1;" fence "atomic_xchg(out, "    \
    "0); }"

Test(races, a_lock_orders_its_holders)
{
    EXPECT_CLEAN(LOCKED("mem_fence(CLK_GLOBAL_MEM_FENCE);"));
    EXPECT_FAULT(GLOBAL_RACE, LOCKED(""));
}

#define SWAP_IN_SUB_GROUP(partner)                                                                 \
    "tmp[lid] = 1; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[gid] = tmp[lid ^ " partner "];",    \
        .c2 = true, .sub_group_size = 8

Test(races, a_sub_group_barrier_orders_only_its_sub_group)
{
    EXPECT_CLEAN(SWAP_IN_SUB_GROUP("7"));
    EXPECT_FAULT(LOCAL_RACE, SWAP_IN_SUB_GROUP("8"));
    EXPECT_CLEAN("out[gid] = sub_group_reduce_add(gid) + work_group_scan_inclusive_add(lid);",
                 .c2 = true, .sub_group_size = 8);
}

#define WARP_SUM(qualifier)                                                                        \
    qualifier " local int *v = tmp; v[lid] = 1; LOCAL;"                                            \
              "if (lid < 8) { v[lid] += v[lid + 8]; v[lid] += v[lid + 4]; v[lid] += v[lid + 2];"   \
              "               v[lid] += v[lid + 1]; }"                                             \
              "if (lid == 0) out[group] = v[0];"

Test(races, lock_step_cures_only_volatile_accesses_within_its_width)
{
    outcome loose = RUN(WARP_SUM("volatile"));
    cr_expect(loose.fault_count == 1 && loose.is_volatile, "%s", loose.faults);
    outcome tight = RUN(WARP_SUM("volatile"), .options.lockstep = 8);
    cr_expect_eq(tight.fault_count, 0, "%s", tight.faults);
    cr_expect_eq(tight.out[3], 16);
    EXPECT_FAULT(LOCAL_RACE, WARP_SUM("volatile"), .options.lockstep = 4);
    EXPECT_FAULT(LOCAL_RACE, WARP_SUM(""), .options.lockstep = 8);
}
