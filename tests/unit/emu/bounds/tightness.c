/* One small simulated fault is outside the bounds, also where much else is open. */
#include "tests/unit/emu/bounds/trial.h"

#include <criterion/criterion.h>

static void assert_caught(const char *name, const char *from, const char *to)
{
    trial t;
    trial_open(&t, name);
    cr_expect_eq(trial_alter(&t, from, from).wrong, 0);
    cr_expect_gt(trial_alter(&t, from, to).wrong, 0, "%s: `%s` was allowed", name, to);
    trial_close(&t);
}

Test(caught, one_wrong_value_beside_thresholds_that_rounding_decides)
{
    assert_caught("threshold", "kept[i] = c * 1.5f;", "kept[i] = c * 1.5f; if (!i) kept[i] = 9;");
    assert_caught("threshold", "above[i] = 7", "above[i] = 8");
    assert_caught("peaks", "last[i] = passed[count];", "last[i] = passed[count] + (i == 7);");
}

Test(caught, one_wrong_value_after_a_loop_that_rounding_ends)
{
    assert_caught("march", "depth[i] = t;", "depth[i] = t * 1.001f;");
    assert_caught("newton", "steps[i] = n;", "steps[i] = n + 3 * (i == 5);");
}

Test(caught, an_early_step_of_a_chaotic_loop)
{
    assert_caught("chaos", "0.97f", "0.970097f");
}

Test(caught, a_dropped_and_a_doubled_item)
{
    assert_caught("append", "out[atomic_inc(count)] =",
                  "out[atomic_inc(count) + (get_global_id(0) > 1000)] =");
    assert_caught("bucket_scatter", "= i + 1", "= i == 9 ? 9 : i + 1");
}

Test(caught, a_dropped_and_a_doubled_item_where_others_may_be_left_out)
{
    assert_caught("append_near", "= i + 1", "= i % 64 == 9 ? 0 : i + 1");
    assert_caught("append_near", "= i + 1", "= i % 256 < 4 ? 2 : i + 1");
}

Test(caught, a_value_that_another_group_reads_after_an_atomic)
{
    assert_caught("last_group", "= sum;", "= sum * 1.0001f;");
}

Test(caught, a_member_beside_free_padding)
{
    assert_caught("arena", "{1, in", "{2, in");
    assert_caught("to_half", "x + 2.0f", "x + 2.01f");
}

Test(caught, a_vote_that_is_false)
{
    assert_caught("group_sums", "? 4 : 0", "? 0 : 0");
}

Test(allowed, a_vote_that_is_true_but_not_one)
{
    trial t;
    trial_open(&t, "group_sums");
    trial_ruling ruling = trial_alter(&t, "= work_group_any", "= -work_group_any");
    cr_assert_gt(ruling.differing, 0);
    cr_assert_eq(ruling.wrong, 0);
    cr_assert_eq(ruling.unchecked, 0, "and a branch on a vote is not in doubt");
    trial_close(&t);
}

Test(caught, a_wrong_value_beside_a_list_whose_length_is_open)
{
    assert_caught("relax_edges", "], cost[e]) >", "], cost[e] + (to[e] == 5)) >");
    assert_caught("append_near", "atomic_inc(count)", "atomic_add(count, 1 + (i % 16 == 0))");
}

Test(caught, a_place_that_no_ticket_has)
{
    assert_caught("bucket_scatter", "&next[key[i]])]", "&next[key[i]]) + 1]");
}

Test(caught, a_wrong_term_of_a_sum_by_exchanges)
{
    assert_caught("swap_exchange", "left = in[i]", "left = in[i ^ 1]");
}

static uint64_t undecided(const char *name, const char *from, const char *to)
{
    trial t;
    trial_open(&t, name);
    trial_ruling ruling = trial_alter(&t, from, to);
    trial_close(&t);
    cr_expect(ruling.differing && !ruling.wrong, "%s: `%s`", name, to);
    return ruling.undecided;
}

Test(undecided, a_value_that_differs_inside_a_bound_that_has_blown_up)
{
    cr_expect_gt(undecided("chaos", "late[i] = x;", "late[i] = x * 0.5f;"), 0);
}

Test(undecided, not_one_inside_a_tight_bound_nor_a_shuffled_one)
{
    cr_expect_eq(undecided("append", "sqrt(x)", "nextafter(sqrt(x), 9.0f)"), 0);
}
