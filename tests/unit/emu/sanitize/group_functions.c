/* What all work-items of a group or sub-group must reach, and agree on. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

#define IN_EIGHTS .c2 = true, .sub_group_size = 8
#define DIFFERENT "different arguments"

Test(group_functions, a_broadcast_has_one_source)
{
    EXPECT_CLEAN("out[gid] = sub_group_broadcast(gid, lid / 8);", IN_EIGHTS);
    EXPECT_FAULT(DIFFERENT, "out[gid] = sub_group_broadcast(gid, lid % 8 ^ 1);", IN_EIGHTS);
    EXPECT_CLEAN("out[gid] = work_group_broadcast(gid, group);", .c2 = true);
    EXPECT_FAULT(DIFFERENT, "out[gid] = work_group_broadcast(gid, lid / 8);", .c2 = true);
}

Test(group_functions, a_barrier_has_the_same_flags_for_all)
{
    EXPECT_FAULT(DIFFERENT, "barrier(lid ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);");
    EXPECT_CLEAN("barrier(group ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);");
}

Test(group_functions, a_whole_sub_group_must_reach_a_collective)
{
    EXPECT_CLEAN("if (lid < 8) out[gid] = sub_group_reduce_add(gid);", IN_EIGHTS);
    EXPECT_FAULT("only some work-items of a sub-group", "if (lid < 4) sub_group_reduce_add(gid);",
                 IN_EIGHTS);
    EXPECT_FAULT("only some work-items of a sub-group",
                 "if (lid & 1) sub_group_barrier(CLK_LOCAL_MEM_FENCE);", IN_EIGHTS);
}

Test(group_functions, a_shuffle_needs_only_the_work_item_that_it_names)
{
    EXPECT_CLEAN("if (lid < 4) out[gid] = sub_group_shuffle_xor(gid, 1);", IN_EIGHTS);
    EXPECT_FAULT("does not take part",
                 "int x = sub_group_shuffle_xor(gid, 1);"
                 "if (lid < 4) out[gid] = sub_group_shuffle_xor(x, 4);",
                 IN_EIGHTS);
}

Test(group_functions, a_collective_orders_no_access)
{
    EXPECT_FAULT("data race", "tmp[lid] = 1; out[gid] = work_group_any(lid) + tmp[lid ^ 1];",
                 .c2 = true);
}
