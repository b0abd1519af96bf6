/* Findings are grouped by how the device fails, and by what is left in their kernels. */
#include "tests/unit/diffcheck/fuzz/fixture.h"

static void add(twin_report *report, const char *name, const char *device, twin_finding_kind kind,
                const char *body)
{
    twin_result result = {.case_name = name, .device = device};
    const char *text = twin_result_format(&result, "kernel void k(global int *p) { %s }", body);
    twin_source_file file = {"k.cl", text, strlen(text)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_profile target;
    twin_emu_profile(&target);
    twin_result_report(&result, TWIN_VERDICT_DEVICE_BUG, kind, (twin_place){0}, "it fails");
    twin_fuzz_cause_set(&result, &result, &(twin_outcome){0}, &(twin_source){&unit, 1}, &target);
    TWIN_ASSERT_OK(twin_report_add(report, &result));
}

Test(causes, the_smallest_finding_takes_in_those_that_have_all_its_traits)
{
    twin_report report = {0};
    const twin_finding_kind wrong = TWIN_FINDING_WRONG_RESULT;
    add(&report, "large", "A", wrong, "while (*p) { barrier(0); *p = clz(*p) / 3; }");
    add(&report, "elsewhere", "B", wrong, "*p = clz(*p);");
    add(&report, "small", "A", wrong, "*p = clz(p[get_global_id(0)]);");
    add(&report, "other", "A", wrong, "*p = convert_char2_sat((int2)(*p)).x;");
    add(&report, "fatal", "A", TWIN_FINDING_CRASH, "*p = clz(*p);");
    twin_text text = {0};
    twin_report_write_causes(&report, &text);
    cr_expect_str_eq(text.data, "\nFindings on A, by likely cause:\n"
                                "  wrong-result, clz\n      small large\n"
                                "  crash, clz\n      fatal\n"
                                "  wrong-result, convert_sat, vectors\n      other\n"
                                "\nFindings on B, by likely cause:\n"
                                "  wrong-result, clz\n      elsewhere\n");
    twin_text_release(&text);
    twin_report_release(&report);
}

Test(causes, a_failed_assertion_stands_for_the_kernel)
{
    twin_result result = {0};
    twin_outcome device = {0};
    twin_text_add(&device.error, "it died\ncc: a.cc:9: Assertion `p' failed.\nmore");
    twin_result_report(&result, TWIN_VERDICT_DEVICE_BUG, TWIN_FINDING_CRASH, (twin_place){0},
                       "it crashes");
    result.unoptimised = TWIN_RERUN_RIGHT;
    twin_fuzz_cause_set(&result, &result, &device, NULL, NULL);
    cr_expect_str_eq(result.cause, "crash when optimised, Assertion `p' failed.");
    twin_outcome_release(&device);
    twin_result_release(&result);
}
