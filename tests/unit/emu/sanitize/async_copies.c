/* Async copies: each is an actor of its own, from its call to the wait for its event. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

#define COPY_IN "event_t e = async_work_group_copy(tmp, in + 16 * group, 16, 0);"
#define COPY_OUT "event_t f = async_work_group_copy(out + 16 * group, tmp, 16, 0);"
#define WAIT(event) "wait_group_events(1, &" #event ");"
#define UNWAITED "nothing has waited for the event of an async copy"

Test(async_copies, neither_side_may_be_used_before_the_wait)
{
    outcome o = RUN(COPY_IN WAIT(e) "out[gid] = tmp[15 - lid];");
    cr_expect(!o.fault_count && o.out[16] == 31, "%s", o.faults);
    EXPECT_FAULT(UNWAITED, COPY_IN "out[gid] = tmp[lid];" WAIT(e));
    EXPECT_FAULT(UNWAITED, COPY_IN "LOCAL; out[gid] = tmp[lid];" WAIT(e));
    EXPECT_FAULT(UNWAITED, COPY_IN "in[gid] = 3;" WAIT(e));
    EXPECT_FAULT(UNWAITED, COPY_IN COPY_OUT WAIT(e) WAIT(f));
    EXPECT_CLEAN(COPY_IN "out[gid] = in[gid];" WAIT(e) "in[gid] = tmp[15 - lid];");
    EXPECT_CLEAN(COPY_IN WAIT(e) COPY_OUT WAIT(f) "tmp[lid] = out[gid ^ 1];");
}

Test(async_copies, the_kernel_must_wait_before_it_ends)
{
    EXPECT_FAULT("ends without waiting", COPY_IN);
    EXPECT_FAULT(UNWAITED, COPY_IN "out[gid] = tmp[lid];");
}

#define TWO_HALVES(second_event)                                                                   \
    "event_t e = async_work_group_copy(tmp, in, 8, 0);"                                            \
    "event_t f = async_work_group_copy(tmp + 8, in + 8, 8, " second_event ");"

Test(async_copies, a_wait_orders_only_the_copies_of_its_event)
{
    EXPECT_CLEAN(TWO_HALVES("e") WAIT(e) "out[gid] = tmp[lid];");
    EXPECT_CLEAN(TWO_HALVES("0") WAIT(e) "out[gid] = tmp[lid / 2];" WAIT(f));
    EXPECT_FAULT(UNWAITED, TWO_HALVES("0") WAIT(e) "out[gid] = tmp[lid];" WAIT(f));
    EXPECT_CLEAN(TWO_HALVES("0") "event_t both[] = {e, f}; wait_group_events(2, both);"
                                 "out[gid] = tmp[lid];");
}

Test(async_copies, an_event_that_is_unset_or_released_is_a_warning)
{
    cr_expect_eq(RUN(COPY_IN WAIT(e) WAIT(e)).report.warning_count, 1);
    cr_expect_eq(
        RUN("event_t e; e = async_work_group_copy(tmp, in, 8, e);" WAIT(e)).report.warning_count,
        1);
    cr_expect_eq(RUN("event_t e = 0;" WAIT(e)).report.warning_count, 0);
}

Test(async_copies, neither_a_copy_nor_a_wait_is_a_barrier)
{
    EXPECT_CLEAN("tmp[lid] = gid; LOCAL;" COPY_OUT WAIT(f));
    EXPECT_FAULT("waits for no work-item", "tmp[lid] = gid;" COPY_OUT WAIT(f));
    EXPECT_FAULT("waits for no work-item", "tmp[lid] = -1;" COPY_IN WAIT(e));
    EXPECT_FAULT("is no barrier",
                 "local int own[16];" COPY_IN "own[lid] = 1;" WAIT(e) "out[gid] = own[15 - lid];");
    EXPECT_FAULT(
        "cannot order two groups",
        "tmp[lid] = gid; LOCAL; event_t e = async_work_group_copy(out, tmp, 16, 0);" WAIT(e));
}

#define DOUBLE_BUFFERED(end)                                                                       \
    "local int tiles[2][16]; event_t e = async_work_group_copy(tiles[0], in, 16, 0);"              \
    "for (int i = 0; i < 4; i++) { wait_group_events(1, &e);"                                      \
    "  if (i < 3) e = async_work_group_copy(tiles[~i & 1], in + 16 * (i + 1), 16, 0);"             \
    "  out[gid] += tiles[i & 1][15 - lid];" end "}"

Test(async_copies, double_buffering_needs_a_barrier_after_the_reads)
{
    EXPECT_CLEAN(DOUBLE_BUFFERED("LOCAL;"));
    EXPECT_FAULT("data race on local `tiles[0]", DOUBLE_BUFFERED(""));
}

#define SCATTER(stride)                                                                            \
    "tmp[lid] = gid; LOCAL;"                                                                       \
    "event_t e = async_work_group_strided_copy(out + 16 * group, tmp, 8, " stride ", 0);"

Test(async_copies, a_strided_copy_has_only_its_own_elements)
{
    EXPECT_CLEAN(SCATTER("2") "if (lid & 1) out[gid] = 1;" WAIT(e));
    EXPECT_FAULT(UNWAITED, SCATTER("2") "if (lid == 14) out[gid] = 1;" WAIT(e));
    EXPECT_FAULT("stride of an async copy is 0", SCATTER("0") WAIT(e));
}

Test(async_copies, all_work_items_must_call_alike)
{
    EXPECT_FAULT("this async copy different arguments",
                 "event_t e = async_work_group_copy(tmp, in + lid, 16, 0);" WAIT(e));
    EXPECT_FAULT("this async copy different arguments",
                 "event_t e = async_work_group_copy(tmp + lid, in, 1, 0);" WAIT(e));
    EXPECT_FAULT("reach this async copy",
                 "event_t e = 0; if (!lid) e = async_work_group_copy(tmp, in, 16, 0);" WAIT(e));
    EXPECT_FAULT("reach this wait", COPY_IN "if (!lid)" WAIT(e));
    EXPECT_FAULT("this wait for async copies different arguments",
                 TWO_HALVES("0") "event_t own = e; if (lid) own = f;" WAIT(own));
}

Test(async_copies, a_copy_of_3_vectors_may_carry_their_unset_padding)
{
    EXPECT_CLEAN("local int3 threes[4]; if (lid < 4) threes[lid] = gid; LOCAL;"
                 "event_t e = async_work_group_copy((global int3 *)out + 4 * group, threes, 4, 0);"
                 "wait_group_events(1, &e);");
}
