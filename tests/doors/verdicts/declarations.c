/* Suppressions, and what a user may declare of lock-step, sub-groups and the address width. */
#include "tests/doors/verdicts/fixture.h"

TestSuite(declare, .init = cli_set_up, .fini = cli_tear_down);

static const char racy[] = "void note(global int *last, int i) { *last = i; }\n"
                           "kernel void k(global int *out, global int *last) {\n"
                           "  int i = get_global_id(0);\n"
                           "  note(last, i);\n"
                           "  out[i] = 3 * i;\n"
                           "}\n";
#define RACY_KEYS                                                                                  \
    "'global': [256], 'local': [16], 'args': {'out': {'count': 256}, 'last': {'count': 1}}"

Test(declare, a_rule_takes_a_finding_only_if_all_its_words_hold)
{
    static const struct {
        const char *rule;
        int status;
    } rules[] = {
        {"data-race", 0},
        {"kind=data-race,function=no*,variable=last,file=k.cl,line=1", 0},
        {"uninitialized; variable=last # on purpose", 0},
        {"uninitialized", 1},
        {"data-race function=other", 1},
        {"data-race variable=out", 1},
        {"data-race line=5", 1},
        {"# data-race; data-race", 1},
    };
    cli_use_no_driver();
    write_case(racy, RACY_KEYS);
    for (size_t i = 0; i < TWIN_COUNT(rules); i++) {
        cr_expect_eq(CLI_CHECK("--suppress", rules[i].rule, "k.json"), rules[i].status, "%s: %s",
                     rules[i].rule, cli_output());
    }
}

Test(declare, rules_come_from_a_case_or_a_file_and_are_counted)
{
    cli_use_no_driver();
    write_case(racy, RACY_KEYS ", 'suppress': ['data-race variable=last']");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cr_assert_eq(json_integer_value(json_object_get(cli_result(0), "suppressed")), 1);
    write_case(racy, RACY_KEYS);
    cli_write("rules",
              "\xEF\xBB\xBFmisaligned\r\n# any winner will do\r\n\r\ndata-race line=1\r\n");
    ASSERT_EXITS(CLI_CHECK("--suppressions", "rules", "k.json"), 0);
    ASSERT_SAYS("1 finding is suppressed");
}

Test(declare, what_a_suppressed_race_cannot_reach_is_still_judged)
{
    write_case(racy, RACY_KEYS ", 'suppress': ['data-race']");
    cli_alter_source("*last = i", "*last = 7");
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
    cli_alter_source("3 * i", "2 * i");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_SAYS("out[1] is 2 on the device, 3 on the twin");
}

Test(declare, mistakes_are_bad_input)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK("--suppress", "data-rase", CASE("pad")), 2);
    ASSERT_SAYS("did you mean \"data-race\"");
    ASSERT_EXITS(CLI_CHECK("--suppress", "wrong-result", CASE("pad")), 2);
    ASSERT_EXITS(CLI_CHECK("--suppress", "line=x", CASE("pad")), 2);
    ASSERT_EXITS(CLI_CHECK("--suppressions", "absent", CASE("pad")), 2);
    ASSERT_EXITS(CLI_CHECK("--assume-address-bits", "48", CASE("pad")), 2);
    write_case(racy, RACY_KEYS ", 'suppress': ['funtion=k']");
    ASSERT_EXITS(CLI_CHECK("k.json"), 2);
    ASSERT_SAYS("k.json: suppress[0]: ");
    write_case(racy, RACY_KEYS ", 'assume': {'lockstep': 256}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 2);
    ASSERT_SAYS("1 to 128");
}

Test(declare, the_least_lockstep_is_named_and_can_be_declared)
{
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK("--assume-lockstep", "16", CASE("warp_sum")), 1);
    ASSERT_SAYS("right only where 32 work-items run in lock-step");
    ASSERT_EXITS(CLI_CHECK("--assume-lockstep", "64", CASE("warp_sum"), CASE("ids3d")), 0);
    ASSERT_FIELD(0, "verdict", "match");
    ASSERT_EXITS(CLI_CHECK("--suppress", "lockstep", CASE("warp_sum")), 0);
    ASSERT_EXITS(CLI_CHECK("--assume-lockstep", "128", CASE("mirror")), 1);
    ASSERT_FIELD(0, "kind", "data-race");
}

Test(declare, a_device_without_the_declared_lockstep_is_not_blamed)
{
    write_case(
        "kernel void k(global int *out) {\n"
        "  volatile local int slot[8];\n"
        "  int i = get_local_id(0);\n"
        "  slot[i] = i + 1;\n"
        "  out[i] = slot[7 - i];\n"
        "}",
        "'global': [8], 'local': [8], 'args': {'out': {'count': 8}}, 'assume': {'lockstep': 8}");
    ASSERT_EXITS(CLI_CHECK("--simulate", "dropped-barrier", "k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "lockstep");
    ASSERT_SAYS("8 on the twin");
}

#define SUB_GROUP_KEYS                                                                             \
    "'options': '-cl-std=CL3.0', 'global': [64], 'local': [64], 'args': {'out': {'count': 64, "    \
    "'fill': 0}}"

Test(declare, a_kernel_that_is_right_at_some_sub_group_sizes_names_them)
{
    cli_use_no_driver();
    write_case("kernel void k(global int *out) {\n"
               "  int part[4] = {1, 2, 3, 4};\n"
               "  out[get_global_id(0)] = part[get_sub_group_id()];\n"
               "}",
               SUB_GROUP_KEYS);
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "lockstep");
    ASSERT_SAYS("right only with sub-groups of 16, 32, 64, 128; with 4, 8: ");
    ASSERT_EXITS(CLI_CHECK("--assume-sub-group", "16", "k.json"), 0);
    ASSERT_EXITS(CLI_CHECK("--assume-sub-group", "8", "k.json"), 1);
    ASSERT_FINDS(0, "kernel-bug", "out-of-bounds");
}

Test(declare, output_may_follow_the_sub_group_size_only_if_the_kernel_asks_for_it)
{
    cli_use_no_driver();
    write_case(
        "kernel void k(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }",
        SUB_GROUP_KEYS);
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_SAYS("never asks for their size");
    write_case(
        "kernel void k(global int *out) { out[get_sub_group_id()] = sub_group_reduce_add(1); }",
        SUB_GROUP_KEYS);
    ASSERT_EXITS(CLI_CHECK("k.json"), 0);
}

Test(declare, a_declared_address_width_is_the_only_one_checked)
{
    ASSERT_EXITS(
        CLI_CHECK("--assume-address-bits", "64", CASE("scatter_key"), CASE("shape_fields")), 0);
    ASSERT_EXITS(CLI_CHECK("--assume-address-bits", "32", CASE("scatter_key")), 3);
    ASSERT_SAYS("declared to need 32 address bits");
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK("--assume-address-bits", "32", CASE("scatter_key")), 0);
}

Test(declare, a_fault_at_the_other_address_width_is_not_portable)
{
    cli_use_no_driver();
    write_case("kernel void k(global int *out) { out[((size_t)-1 >> 16 >> 16) ? 0 : 9] = 1; }",
               "'global': [1], 'args': {'out': {'count': 1}}");
    ASSERT_EXITS(CLI_CHECK("k.json"), 1);
    ASSERT_FINDS(0, "non-portable", "address-width");
    ASSERT_SAYS("with 32 address bits: write out of bounds");
}
