/* Trust records between processes. */
#include "diffcheck/policy/trust.h"
#include "core/os/process.h"
#include "tests/unit/api/runtime/fallback/fixture.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

TestSuite(trust, .init = policy_set_up, .fini = policy_tear_down);

static void expect_afresh(const char *fault, const char *name, const char *letters)
{
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(policy_context(fault), name, &x);
    ASSERT_LAUNCHES(kernel, letters);
}

static const char *only_record(const char *suffix)
{
    const char **paths;
    size_t count;
    TWIN_ASSERT_OK(
        twin_folder_list(&policy_scratch.arena, policy_scratch.path, suffix, &paths, &count));
    cr_assert_eq(count, 1);
    return paths[0];
}

/* What `cltwin trust` prints, with at most three more words. */
static const char *command(const char *first, const char *second, const char *third, int status)
{
    const char *argv[] = {TWIN_PROGRAM, "trust", "--folder", policy_scratch.path,
                          first,        second,  third,      NULL};
    twin_text output = {0};
    int code = -1;
    TWIN_ASSERT_OK(twin_process_run(argv, 60, &output, &code));
    const char *text = twin_arena_format(&policy_scratch.arena, "%s", twin_text_string(&output));
    twin_text_release(&output);
    cr_assert_eq(code, status, "%s", text);
    return text;
}

Test(trust, is_remembered_until_it_is_cleared)
{
    expect_afresh("narrow-long", "add", "vv");
    expect_afresh("narrow-long", "add", "vd");
    expect_afresh("narrow-long", "triple", "t");
    expect_afresh("narrow-long", "triple", "t");
    ASSERT_HEARD("distrusted triple: device-bug: x[0] is 3 on the device");

    const char *list = command(NULL, NULL, NULL, 0);
    cr_assert(strstr(list, "passed   add (program.cl) on cltwin (simulated"), "%s", list);
    cr_assert(strstr(list, "3 launches verified") && strstr(list, "wrong    triple"), "%s", list);
    cr_assert(strstr(command("clean", NULL, NULL, 2), "`list` or `clear`"));
    cr_assert(strstr(command("clear", "--kernel", "triple", 0), "1 record removed"));
    expect_afresh("narrow-long", "add", "vd");
    cr_assert(strstr(command("clear", NULL, NULL, 0), "1 record removed"));
    expect_afresh("narrow-long", "add", "vvvd");
}

Test(trust, a_damaged_record_costs_a_check)
{
    expect_afresh("narrow-long", "add", "v");
    const char *path = only_record(".passed.json");
    const char *text;
    size_t length;
    TWIN_ASSERT_OK(twin_file_load(&policy_scratch.arena, path, 4096, &text, &length));
    strstr(text, "\"passes\": 1")[strlen("\"passes\": ")] = '9';
    TWIN_ASSERT_OK(twin_file_write(path, text, length));
    cr_assert(strstr(command(NULL, NULL, NULL, 0), "damaged"));
    expect_afresh("narrow-long", "add", "vvvd");
    TWIN_ASSERT_OK(twin_file_write(path, text, length / 2));
    expect_afresh("narrow-long", "add", "vvvd");

    expect_afresh("narrow-long", "triple", "t");
    TWIN_ASSERT_OK(twin_file_write(only_record(".wrong.json"), "", 0));
    expect_afresh("narrow-long", "triple", "t");
    cr_assert_null(strstr(policy_heard(), "distrusted"));
}

Test(trust, needs_no_folder)
{
    twin_scratch_write(&policy_scratch, "file", "");
    setenv("CLTWIN_TRUST_DIR", twin_scratch_path(&policy_scratch, "file/below"), 1);
    expect_afresh("narrow-long", "add", "vvvd");
    expect_afresh("narrow-long", "add", "v");
}

static bool is_new_key(const char *options, const twin_profile *device)
{
    static twin_cache_key last;
    static const char text[] = "#include \"n.h\"\nkernel void k(global int *x) { *x = N; }";
    twin_source_file file = {twin_scratch_path(&policy_scratch, "k.cl"), text, sizeof text - 1};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    twin_cache_key earlier = last;
    TWIN_ASSERT_OK(twin_trust_program_key(&(twin_source){&unit, 1}, device, &last));
    return strcmp(earlier.digits, last.digits) != 0;
}

Test(trust, is_by_header_options_and_driver)
{
    twin_profile device;
    twin_emu_profile(&device);
    twin_scratch_write(&policy_scratch, "n.h", "#define N 1");
    cr_assert(is_new_key("", &device));
    cr_assert_not(is_new_key("", &device));
    twin_scratch_write(&policy_scratch, "n.h", "#define N 2");
    cr_assert(is_new_key("", &device));
    cr_assert(is_new_key("-cl-opt-disable", &device));
    device.driver_version[0]++;
    cr_assert(is_new_key("-cl-opt-disable", &device));
}

Test(trust, one_process_cannot_undo_the_wrong_result_of_another)
{
    twin_policy_settings settings = twin_policy_defaults();
    settings.trust_folder = policy_scratch.path;
    twin_profile device = {.name = "Ger\xE4t"};
    twin_trust_subject subject = {.kernel = "k", .device = &device};
    twin_trust *stores[3];
    twin_trust_entry *entries[3];
    for (size_t i = 0; i < 3; i++) {
        TWIN_ASSERT_OK(twin_trust_create(&stores[i], &settings));
    }
    TWIN_ASSERT_OK(twin_trust_find(stores[0], &subject, &entries[0]));
    TWIN_ASSERT_OK(twin_trust_find(stores[1], &subject, &entries[1]));
    twin_trust_object(entries[0], "device-bug", "");
    twin_trust_learn(entries[1], (twin_launch_class){0}, &(twin_branch_coverage){0},
                     &(twin_verification){0});
    TWIN_ASSERT_OK(twin_trust_find(stores[2], &subject, &entries[2]));
    cr_assert_not_null(entries[2]->record.objection);
    for (size_t i = 0; i < 3; i++) {
        twin_trust_destroy(stores[i]);
    }
}

Test(trust, a_crash_is_remembered)
{
    twin_context_options options = policy_options("crash");
    options.flags = 0;
    for (int run = 0; run < 2; run++) {
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(fixture_context_with(&options), "triple", &x);
        ASSERT_LAUNCHES(kernel, "t");
        cr_assert_eq(twin_kernel_last_run(kernel)->fallback,
                     run ? TWIN_REASON_DISTRUSTED : TWIN_REASON_CRASH);
    }
    ASSERT_HEARD("distrusted triple: crash: the process was killed by SIGSEGV");
}

Test(trust, a_simulated_crash_in_a_build_is_remembered_for_the_whole_program)
{
    failing_attach();
    setenv("FAILING_BUILD_CRASHES", "1", 1);
    twin_context_options options = policy_options(NULL);
    options.flags = 0;
    for (int run = 0; run < 2; run++) {
        twin_buffer *x;
        twin_kernel *kernel =
            policy_kernel(fixture_context_with(&options), run ? "add" : "triple", &x);
        ASSERT_LAUNCHES(kernel, "t");
    }
    ASSERT_HEARD("crash triple: ");
    ASSERT_HEARD("distrusted add: crash: ");
}
