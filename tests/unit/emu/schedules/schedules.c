/* What the schedules make of a simulated device: the instrumented twin with its work-items in
 * another order, and perhaps with a fault in its source. */
#include "emu/schedules/schedules.h"
#include "tests/tools/support/harness.h"
#include "tests/unit/emu/bounds/trial.h"

#include <criterion/criterion.h>
#include <math.h>

#define PLANTED "../planted/atomics/"

static void count_cell(void *count, twin_cell cell)
{
    (void)cell;
    ++*(uint64_t *)count;
}

static twin_schedules_report judge_within(uint64_t budget, const char *name, const char *variant,
                                          const char *from, const char *to)
{
    trial t;
    twin_schedules_report report;
    uint64_t cells = 0;
    const twin_tolerance none[8] = {0};
    trial_open(&t, name);
    twin_schedules_request request = {t.module,
                                      &t.binding.launch,
                                      none,
                                      trial_run(&t, variant, from, to),
                                      t.exam.report->operations,
                                      budget,
                                      INFINITY,
                                      count_cell,
                                      &cells};
    TWIN_ASSERT_OK(twin_schedules_judge(&request, &report));
    cr_expect_eq(cells != 0, report.answer != TWIN_SCHEDULES_UNKNOWN, "%s", name);
    trial_close(&t);
    return report;
}

static twin_schedules_report judge(const char *name, const char *variant, const char *from,
                                   const char *to)
{
    return judge_within(UINT32_MAX, name, variant, from, to);
}

static void expect_answer(const char *name, const char *variant, twin_schedules_answer answer)
{
    twin_schedules_answer given = judge(name, variant, "", "").answer;
    cr_expect_eq(given, answer, "%s: %d", name, given);
}

static void expect_broken(const char *name, const char *from, const char *to,
                          twin_invariant_kind kind)
{
    twin_schedules_report report = judge(name, "-DORDER=2", from, to);
    cr_expect(report.answer == TWIN_SCHEDULES_BROKEN && report.broken.kind == kind,
              "%s with `%s`: answer %d, invariant %d", name, to, report.answer, report.broken.kind);
}

Test(correct, the_search_finds_the_order_of_lists_tables_locks_and_allocators)
{
    expect_answer("link_cells", "-DORDER=2", TWIN_SCHEDULES_WITNESS);
    expect_answer("signed_jobs", "-DORDER=3", TWIN_SCHEDULES_WITNESS);
    expect_answer("hash_insert", "-DORDER=2", TWIN_SCHEDULES_WITNESS);
    expect_answer(PLANTED "ticket_lock_log", "-DORDER=2", TWIN_SCHEDULES_WITNESS);
    expect_answer(PLANTED "bump_alloc", "-DORDER=3", TWIN_SCHEDULES_WITNESS);
}

Test(correct, no_invariant_holds_by_chance_where_the_search_fails)
{
    expect_answer(PLANTED "union_find", "-DORDER=2", TWIN_SCHEDULES_CONSISTENT);
    expect_answer(PLANTED "radix_pass_local", "-DORDER=2", TWIN_SCHEDULES_CONSISTENT);
    expect_answer(PLANTED "cas_float_sum", "-DORDER=2", TWIN_SCHEDULES_CONSISTENT);
}

Test(correct, built_ins_at_their_limits_in_another_order)
{
    expect_answer("append_records", "-DORDER=2 -DLEAN=1", TWIN_SCHEDULES_CONSISTENT);
    expect_answer("append_near", "-DORDER=2 -DLEAN=-1", TWIN_SCHEDULES_CONSISTENT);
    expect_answer("work_queue", "-DORDER=1 -DLEAN=0", TWIN_SCHEDULES_CONSISTENT);
}

Test(broken, a_value_that_is_the_same_whoever_computes_it)
{
    expect_broken("work_queue", "1.5f", "1.50015f", TWIN_INVARIANT_VALUE);
    expect_broken("last_group", "*total = sum", "*total = sum * 1.0001f", TWIN_INVARIANT_VALUE);
}

Test(broken, one_lost_term_of_a_float_sum)
{
    expect_broken(PLANTED "cas_float_sum", "atomic_add_float(&", "if (i != 9) atomic_add_float(&",
                  TWIN_INVARIANT_VALUE);
}

Test(broken, a_doubled_item_of_a_list_that_is_staged_in_local_memory)
{
    expect_broken("append_staged", "= list[lid]", "= list[base == 0 && lid == 1 ? 0 : lid]",
                  TWIN_INVARIANT_MULTISET);
}

Test(broken, the_fields_of_two_records_exchanged)
{
    expect_broken("append_kept", "second[at]", "second[at ^ (at < 2)]", TWIN_INVARIANT_RECORD);
}

Test(broken, an_index_that_leads_to_the_wrong_value)
{
    expect_broken("partition", "place[i]", "place[i ^ 1]", TWIN_INVARIANT_GATHER);
}

Test(broken, links_that_join_the_wrong_elements_or_start_at_the_wrong_head)
{
    expect_broken(PLANTED "cell_lists", "pos[me]", "pos[me ^ (me < 2)]", TWIN_INVARIANT_LINKED);
    expect_broken(PLANTED "cell_lists", "head[cell]", "head[cell ^ 1]", TWIN_INVARIANT_LIST);
}

Test(broken, a_counter_that_disagrees_with_what_it_counts)
{
    expect_broken(PLANTED "greedy_matching", "atomic_inc(pairs)", "if (e % 64) atomic_inc(pairs)",
                  TWIN_INVARIANT_TOTAL);
}

Test(broken, a_count_that_is_far_from_that_of_any_schedule)
{
    expect_broken(PLANTED "zbuffer_splat", "atomic_inc(wins)", "atomic_add(wins, 9)",
                  TWIN_INVARIANT_RANGE);
}

Test(broken, a_ledger_that_no_order_of_the_lock_gives)
{
    expect_broken(PLANTED "ticket_lock_log", "get_group_id(0)", "get_group_id(0) ^ 1",
                  TWIN_INVARIANT_ORDER);
}

Test(unknown, a_launch_whose_schedules_are_beyond_the_budget)
{
    cr_expect_eq(judge_within(1 << 16, "append_staged", "-DORDER=2", "", "").answer,
                 TWIN_SCHEDULES_UNKNOWN);
}
