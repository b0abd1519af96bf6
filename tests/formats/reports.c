/* Reports and the records of --resume, of earlier releases. */
#include "diffcheck/report/exhibits.h"
#include "diffcheck/report/report.h"
#include "tests/formats/samples.h"

static const char record[] = "resume/af70f81d2f6bb01a771a1c17c95d2ae8.json";
static twin_report report;

static void close_report(void)
{
    twin_report_release(&report);
    cli_tear_down();
}

TestSuite(reports, .init = samples_set_up, .fini = close_report);

Test(reports, every_field_comes_through)
{
    TWIN_ASSERT_OK(twin_report_read(&report, "report.json"));
    cr_assert(report.result_count == 6 && report.error_count == 1);
    const twin_result *result = &report.results[0];
    cr_assert_eq(twin_result_verdict(result), TWIN_VERDICT_DEVICE_BUG);
    cr_assert(result->seed == UINT64_MAX && result->launches == 40 &&
              result->coverage.examined_in_part == 5);
    cr_assert_eq(result->findings[0].kind, TWIN_FINDING_WRONG_RESULT);
    cr_assert_eq(result->findings[0].sites[0].place.line, 21);
    cr_assert_eq(result->findings[0].difference->worst.ulps, 200);

    twin_text text = {0};
    twin_report_write_json(&report, &text);
    samples_expect_within("report.json", &text);
}

Test(reports, a_record_keeps_its_source_and_pictures)
{
    TWIN_ASSERT_OK(twin_report_read(&report, record));
    const twin_exhibits *exhibits = report.results[0].exhibits;
    cr_assert_str_eq(twin_excerpt_line(&exhibits->excerpts[0]),
                     "kernel void triple(global long *x, long extra)");
    cr_assert_arr_eq(exhibits->pictures[0].views[TWIN_VIEW_TWIN], "\xff\xff\xff\x0b\x0b\x0b", 6);

    twin_text text = {0};
    twin_report_write_record(&report, &text);
    samples_expect_within(record, &text);
}

Test(reports, a_folder_of_records_is_merged)
{
    ASSERT_EXITS(CLI_RUN("merge", "resume", "--json", "report.out"), 1);
    ASSERT_FIELD(0, "case", "triple");
    ASSERT_FIELD(0, "verdict", "device-bug");
}

Test(reports, a_later_format_is_refused)
{
    samples_postdate("report.json", JSON_FORMAT);
    ASSERT_EXITS(CLI_RUN("merge", "report.json"), 2);
    ASSERT_SAYS("needs a newer cltwin");
}
