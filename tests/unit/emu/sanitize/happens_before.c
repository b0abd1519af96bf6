/* What atomics, fences and barriers order: through which object, and in which scope. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

#define FENCE "mem_fence(CLK_GLOBAL_MEM_FENCE);"
#define TWO_GROUPS "cannot order two groups"

#define LOCKED(lock, sum)                                                                          \
    "if (lid == 0) { while (atomic_cmpxchg(out + " lock ", 0, 1));" FENCE "in[" sum                \
    "] += 1;" FENCE "atomic_xchg(out + " lock ", 0); }"

Test(happens_before, a_lock_orders_only_its_own_holders)
{
    EXPECT_CLEAN(LOCKED("group % 2", "group % 2"));
    EXPECT_CLEAN(LOCKED("0", "group % 3"), .global = 4096);
    EXPECT_FAULT(TWO_GROUPS, LOCKED("group % 2", "group % 3"));
}

#define ATOMICS "global atomic_int *flag = (global atomic_int *)out;"
#define MESSAGE(send, receive)                                                                     \
    ATOMICS "if (gid == 0) { in[0] = 5;" send "} if (gid == 40) { " receive " out[9] = in[0]; }",  \
        .c2 = true
#define STORE(order) "atomic_store_explicit(flag, 1, memory_order_" order ");"
#define LOAD(order) "if (!atomic_load_explicit(flag, memory_order_" order ")) return;"
#define FENCE_IN(order, scope)                                                                     \
    "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_" order ","                         \
    "memory_scope_" scope ");"

Test(happens_before, relaxed_atomics_need_a_fence_on_each_side)
{
    EXPECT_CLEAN(MESSAGE(FENCE_IN("release", "device") STORE("relaxed"),
                         LOAD("relaxed") FENCE_IN("acquire", "device")));
    EXPECT_FAULT(TWO_GROUPS, MESSAGE(STORE("release"), LOAD("relaxed")));
    EXPECT_FAULT(TWO_GROUPS, MESSAGE(STORE("relaxed"), LOAD("acquire")));
    EXPECT_FAULT(TWO_GROUPS,
                 MESSAGE(FENCE_IN("acquire", "device") STORE("relaxed"), LOAD("acquire")));
    EXPECT_FAULT(TWO_GROUPS,
                 MESSAGE("atomic_store(flag + 1, 1);" STORE("relaxed"), LOAD("acquire")));
}

Test(happens_before, a_fence_orders_only_within_its_scope)
{
    EXPECT_FAULT(TWO_GROUPS,
                 MESSAGE(FENCE_IN("release", "work_group") STORE("relaxed"), LOAD("acquire")));
    EXPECT_FAULT(TWO_GROUPS,
                 MESSAGE(STORE("release"), LOAD("relaxed") FENCE_IN("acquire", "work_group")));
    EXPECT_CLEAN(MESSAGE(FENCE_IN("release", "work_group") STORE("relaxed"),
                         LOAD("relaxed") FENCE_IN("acquire", "work_group")),
                 .local = 64);
}

#define LAST_GROUP(scope)                                                                          \
    ATOMICS "in[gid] = 5; work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_" scope ");"       \
            "if (!lid) tmp[0] = atomic_fetch_add_explicit(flag, 1, memory_order_relaxed);"         \
            "work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);" \
            "if (tmp[0] == 3) out[1 + lid] = in[lid];",                                            \
        .c2 = true

Test(happens_before, so_does_a_barrier)
{
    EXPECT_CLEAN(LAST_GROUP("device"));
    EXPECT_FAULT(TWO_GROUPS, LAST_GROUP("work_group"));
}

#define COUNT(at, scope)                                                                           \
    ATOMICS "atomic_fetch_add_explicit(flag + " at ", 1, memory_order_relaxed, " scope ");",       \
        .c2 = true, .sub_group_size = 8

Test(happens_before, atomics_race_outside_their_scope)
{
    EXPECT_CLEAN(COUNT("0", "memory_scope_device"));
    EXPECT_CLEAN(COUNT("group", "memory_scope_work_group"));
    EXPECT_FAULT("memory scope", COUNT("0", "memory_scope_work_group"));
    EXPECT_FAULT("memory scope", COUNT("0", "n ? memory_scope_device : memory_scope_work_group"));
    EXPECT_CLEAN(COUNT("gid / 8", "memory_scope_sub_group"));
    EXPECT_FAULT("memory scope", COUNT("group", "memory_scope_sub_group"));
}

Test(happens_before, order_is_handed_on_along_a_chain)
{
    EXPECT_CLEAN("if (!lid) { if (group && !atomic_add(out + group - 1, 0)) return;"
                 "  for (int g = 0; g < group; g++) in[group] += in[g];" FENCE
                 "  atomic_xchg(out + group, 1); }");
    EXPECT_CLEAN("in[gid] = 5;" FENCE "LOCAL; if (!lid) tmp[0] = atomic_inc(out); LOCAL;"
                 "if (tmp[0] == 3) out[1 + lid] = in[lid] + in[63 - lid];");
}

Test(happens_before, the_holder_of_the_last_ticket_may_reset_the_counter)
{
    EXPECT_CLEAN("if (atomic_inc(out) == 63) out[0] = 0;");
    EXPECT_CLEAN("if (!lid) tmp[0] = atomic_inc(out) == 3; LOCAL;"
                 "if (tmp[0] && lid == 1) out[0] = 0;");
    EXPECT_FAULT("data race on global `out[0]`", "if (atomic_inc(out) == 5) out[0] = 99;");
    EXPECT_FAULT("data race on global `out[0]`",
                 "in[gid] = atomic_inc(out); if (gid == 63) out[1] = out[0];");
}

#define FENCED_SUM(flag)                                                                           \
    "tmp[lid] = 1; LOCAL; for (int s = 8; s; s /= 2) {"                                            \
    "  if (lid < 8) tmp[lid] += tmp[lid + s]; mem_fence(CLK_" flag "_MEM_FENCE); }"                \
    "if (lid == 0) out[group] = tmp[0];"

Test(happens_before, fences_order_work_items_that_run_in_lock_step)
{
    outcome loose = RUN(FENCED_SUM("LOCAL"));
    cr_expect(loose.fault_count && loose.is_volatile, "%s", loose.faults);
    outcome tight = RUN(FENCED_SUM("LOCAL"), .options.lockstep = 8);
    cr_expect(!tight.fault_count && tight.out[3] == 16, "%s", tight.faults);
    EXPECT_FAULT("data race", FENCED_SUM("LOCAL"), .options.lockstep = 4);
    EXPECT_FAULT("data race", FENCED_SUM("GLOBAL"), .options.lockstep = 8);
}

Test(happens_before, a_barrier_with_the_wrong_flag_is_one_finding)
{
    outcome o = RUN("local int more[16];\ntmp[lid] = 1;\nmore[lid] = 2;\nGLOBAL;\n"
                    "out[gid] = tmp[lid ^ 1];\nout[gid] += more[lid ^ 2];");
    cr_expect(o.fault_count == 1 && o.lines[0] == 4 &&
                  strstr(o.faults, "has CLK_GLOBAL_MEM_FENCE, and lacks CLK_LOCAL_MEM_FENCE"),
              "%s", o.faults);
}

Test(happens_before, ordinary_atomics_still_run_in_batches_if_anything_does)
{
    cr_expect_eq(RUN("atomic_inc(out);").report.in_batches, RUN("out[gid] = 1;").report.in_batches);
    cr_expect_eq(RUN(ATOMICS "atomic_fetch_add(flag, 1);", .c2 = true).report.in_batches,
                 RUN("out[gid] = 1;").report.in_batches);
}
