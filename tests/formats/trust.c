/* Trust records of other releases. */
#include "diffcheck/policy/trust.h"
#include "core/profile_json.h"
#include "diffcheck/policy/record.h"
#include "tests/formats/samples.h"

static const char wrong_path[] = "trust/7102e4492d1ba031502c72f80bc7195a.wrong.json";
static twin_trust *trust;

static void close_trust(void)
{
    twin_trust_destroy(trust);
    cli_tear_down();
}

TestSuite(trust, .init = samples_set_up, .fini = close_trust);

/* The program and the device are those that the records were made for. */
static twin_trust_entry *entry_of(const char *kernel)
{
    static const char text[] = "#include \"n.h\"\nkernel void right(global int *x) { *x = N; }\n"
                               "kernel void wrong(global int *x) { *x = -N; }\n";
    static const char definition[] = "#define N M\n";
    const twin_source_file file = {"k.cl", text, sizeof text - 1};
    const twin_source_file header = {"n.h", definition, sizeof definition - 1};
    const twin_source_unit unit = {&file, 1, &header, 1, .options = "-DM=2"};
    twin_profile device = {0};
    twin_trust_subject subject = {.kernel = kernel, .device = &device};
    twin_policy_settings settings = twin_policy_defaults();
    twin_trust_entry *entry = NULL;
    settings.trust_folder = "trust";
    TWIN_ASSERT_OK(twin_profile_load(&device, "profile.json"));
    TWIN_ASSERT_OK(twin_trust_program_key(&(twin_source){&unit, 1}, &device, &subject.program));
    TWIN_ASSERT_OK(twin_trust_create(&trust, &settings));
    TWIN_ASSERT_OK(twin_trust_find(trust, &subject, &entry));
    return entry;
}

static void pass(twin_trust_entry *entry)
{
    cr_assert(!entry->record.objection && !entry->record.sampling.passes);
    twin_trust_learn(entry, (twin_launch_class){0}, &(twin_branch_coverage){0},
                     &(twin_verification){0});
}

Test(trust, every_field_comes_through)
{
    twin_arena arena = {0};
    twin_trust_record *records = NULL;
    size_t count = 0;
    TWIN_ASSERT_OK(twin_trust_record_list(&arena, "trust", &records, &count));
    cr_assert_eq(count, 2);
    const twin_sampling *sampling = &records[0].sampling;
    cr_assert(records[0].time == 1798219821 && records[0].twin_ratio == 1.5);
    cr_assert(sampling->passes == 3 && sampling->check_seconds == 0.25 && !sampling->is_costly);
    cr_assert(sampling->shapes.count == 1 && sampling->shapes.keys[0] == 1946085506);
    twin_arena_release(&arena);

    ASSERT_EXITS(CLI_RUN("trust", "--folder", "trust"), 0);
    ASSERT_SAYS("passed   right (k.cl) on pthread-haswell-AMD EPYC, driver 3.1+debian");
    ASSERT_SAYS("3 launches verified (under cltwin 0.0.1)");
    ASSERT_SAYS("wrong    wrong (k.cl)");
}

Test(trust, a_wrong_result_stands)
{
    twin_trust_entry *entry = entry_of("wrong");
    cr_assert_str_eq(entry->record.objection,
                     "device-bug: x[0] is 2 on the device, -2 on the twin");
}

Test(trust, passes_are_earned_again)
{
    twin_trust_entry *entry = entry_of("right");
    pass(entry);
    ASSERT_EXITS(CLI_RUN("trust", "--folder", "trust"), 0);
    ASSERT_SAYS("1 launch verified\n");
    ASSERT_SAYS("2 records");
}

Test(trust, a_later_format_costs_a_check_and_is_left_alone)
{
    samples_postdate(wrong_path, JSON_FORMAT);
    twin_trust_entry *entry = entry_of("wrong");
    pass(entry);
    cr_assert(twin_file_exists(wrong_path));
    ASSERT_EXITS(CLI_RUN("trust", "--folder", "trust"), 0);
    ASSERT_SAYS("needs a newer cltwin");
}
