/* The report as JUnit XML, which CI services show: a test for each case and device. */
#include "diffcheck/report/formats.h"

/* What the user accepts, by a flag or a baseline, is still no pass, and counts as skipped. */
static bool fails(const twin_report *report, const twin_result *result)
{
    return !result->is_known && (report->allows_inconclusive ? twin_result_is_failure(result)
                                                             : twin_result_needs_attention(result));
}

static void add_result(twin_text *out, const twin_result *result, bool is_failure)
{
    const bool has_name = twin_result_has_own_name(result);
    twin_markup_format(out, "    <testcase classname=\"%s\" name=\"%s%s%s", result->device,
                       has_name ? result->case_name : "", has_name ? ": " : "", result->kernel);
    /* Written as integers, since a locale may have a decimal comma. */
    unsigned long milliseconds =
        (unsigned long)((result->twin_seconds + result->device_seconds) * 1e3);
    twin_text_format(out, "\" time=\"%lu.%03lu\">\n      <", milliseconds / 1000,
                     milliseconds % 1000);

    const twin_verdict verdict = twin_result_verdict(result);
    const char *tag = is_failure                      ? "failure"
                      : verdict != TWIN_VERDICT_MATCH ? "skipped"
                                                      : "system-out";
    twin_text_add(out, tag);
    if (is_failure) {
        const bool has_finding = verdict != TWIN_VERDICT_INCONCLUSIVE && result->finding_count;
        twin_markup_format(out, " type=\"%s\" message=\"%s\"", twin_verdict_name(verdict),
                           has_finding ? result->findings[0].message : result->reason);
    } else if (verdict != TWIN_VERDICT_MATCH) {
        twin_markup_format(out, " message=\"%s\"",
                           result->is_known ? "in the baseline" : result->reason);
    }
    twin_text text = {0};
    twin_result_write_text(result, NULL, false, &text);
    twin_text_format(&text, "  device: %s, driver %s\n", result->device_version,
                     result->driver_version);
    twin_markup_format(out, ">%s</%s>\n    </testcase>\n", twin_text_string(&text), tag);
    out->failed |= text.failed;
    twin_text_release(&text);
}

void twin_report_write_junit(const twin_report *report, twin_text *out)
{
    size_t failures = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        failures += fails(report, &report->results[i]);
    }
    size_t skipped =
        report->result_count - failures - twin_report_count(report, TWIN_VERDICT_MATCH);
    twin_text_format(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite "
        "name=\"cltwin\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
        report->result_count + report->error_count, failures, report->error_count, skipped);
    for (size_t i = 0; i < report->result_count; i++) {
        add_result(out, &report->results[i], fails(report, &report->results[i]));
    }
    for (size_t i = 0; i < report->error_count; i++) {
        twin_markup_format(out,
                           "    <testcase classname=\"input\" name=\"%s\">\n      <error "
                           "message=\"%s\"/>\n    </testcase>\n",
                           report->errors[i].input, report->errors[i].message);
    }
    twin_text_add(out, "  </testsuite>\n</testsuites>\n");
}
