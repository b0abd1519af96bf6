/* Output that breaks what all schedules agree on is a mismatch, which blames no device. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(schedules, .init = cli_set_up, .fini = cli_tear_down);

/* The fault is simulated: the device compiles `to` where the kernel has `from`. It vanishes
 * under replay, whose records define a macro of the kernel's name. */
static void assert_mismatch(const char *body, const char *from, const char *to)
{
    twin_text source = {0};
    twin_text_format(&source,
                     "kernel void k(global int *x, global int *y, global int *n) {\n"
                     "    int i = get_global_id(0);\n    %s\n}\n",
                     body);
    write_case(source.data, "'global': [16], 'local': [8], 'args': {'x': {'count': 16}, "
                            "'y': {'count': 16}, 'n': {'count': 1, 'fill': 100000}}");
    twin_text_release(&source);
    twin_text_format(&source, "\n#ifdef k\n%s\n#else\n%s\n#endif\n", from, to);
    cli_alter_source(from, source.data);
    twin_text_release(&source);
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FIELD(0, "verdict", "mismatch");
    ASSERT_FIELD(0, "evidence", "schedules");
}

Test(schedules, records_whose_fields_are_mixed_up)
{
    assert_mismatch("int p = atomic_inc(n) - 100000; x[p] = i; y[p] = (i);", "(i)", "15 - i");
    ASSERT_SAYS("schedules agree on which values go together in a record");
}

Test(schedules, items_in_the_list_of_another_group)
{
    assert_mismatch("local int c; if (i % 8 == 0) c = 0; barrier(CLK_LOCAL_MEM_FENCE); "
                    "y[(i / 8) * 8 + atomic_inc(&c)] = i;",
                    "(i / 8)", "(1 - i / 8)");
}

Test(schedules, one_ticket_that_is_given_to_all)
{
    assert_mismatch("int t = atomic_inc(n); y[i] = (t);", "(t)", "100000");
}

Test(schedules, a_value_between_those_that_were_exchanged)
{
    assert_mismatch("atomic_xchg(n, 100000 + (2 * i));", "(2 * i)", "7");
}

Test(schedules, a_kernel_that_goes_out_of_bounds_in_another_order_gets_a_note)
{
    write_case("kernel void k(global int *y, global int *n) {\n"
               "    int i = get_global_id(0), t = atomic_inc(n);\n    y[2 * i - t] = (t);\n}\n",
               "'global': [16], 'local': [16], 'args': {'y': {'count': 16}, "
               "'n': {'count': 1, 'fill': 0}}");
    cli_alter_source("y[2 * i - t] = (t)", "y[i] = t ^ 1");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_SAYS("in another order of its atomics, the kernel goes out of bounds");
}

/* The altered source stands in for a correct device on which the lock is held for much longer. */
Test(schedules, counts_of_waits_far_beyond_those_of_any_schedule_are_no_mismatch)
{
    write_case("kernel void k(global int *waits, global int *lock, global int *total) {\n"
               "    int g = get_group_id(0), n = 0;\n"
               "    while (atomic_xchg(lock, 1)) n++;\n"
               "    atomic_xchg(lock, 0);\n"
               "    waits[g] = n;\n    atomic_add(total, n);\n}\n",
               "'global': [64], 'local': [1], 'args': {'waits': {'count': 64}, "
               "'lock': {'count': 1, 'fill': 0}, 'total': {'count': 1, 'fill': 0}}");
    cli_alter_source("while (atomic_xchg(lock, 1)) n++;", "n = 99991 * g; atomic_xchg(lock, 1);");
    CLI_CHECK("k.json");
    cr_assert_str_neq(json_string_value(json_object_get(cli_result(0), "evidence")), "schedules");
}

/* The fault is simulated: one of 16384 terms is lost, which the bound of the sum has room for. The
 * size of the sum's buffer puts the launch beyond the schedules. */
Test(schedules, a_lost_term_is_no_match_in_a_launch_that_is_beyond_them)
{
    write_case("kernel void k(global float *sum, global const float *in) {\n"
               "    uint i = get_global_id(0), seen;\n"
               "    float term = in[i % 64];\n"
               "    do seen = as_uint(*(volatile global float *)sum);\n"
               "    while (atomic_cmpxchg((global uint *)sum, seen,\n"
               "                          as_uint(as_float(seen) + term)) != seen);\n}\n",
               "'global': [16384], 'local': [64], 'args': {'sum': {'count': 2000000, 'fill': 0}, "
               "'in': {'count': 64, 'random': [1, 2]}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cli_alter_source("= in[i % 64]", "= i == 9 ? 0 : in[i % 64]");
    cr_assert_neq(CLI_CHECK("k.json"), 0, "%s", cli_output());
    cr_assert_str_neq(cli_field(0, "verdict"), "match");
}
