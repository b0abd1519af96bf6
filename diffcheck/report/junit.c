/* The report as JUnit XML, which CI services show: a test for each case and device. */
#include "diffcheck/report/formats.h"

#include <string.h>

static void add_attribute(twin_text *out, const char *name, const char *value)
{
    twin_text_format(out, " %s=\"", name);
    twin_markup_add(out, value);
    twin_text_add(out, "\"");
}

/* What the user accepts, by a flag or a baseline, is still no pass, and counts as skipped. */
static bool fails(const twin_report *report, const twin_result *result)
{
    return !result->is_known && (report->allows_inconclusive ? twin_result_is_failure(result)
                                                             : twin_result_needs_attention(result));
}

static void add_result(twin_text *out, const twin_result *result, bool is_failure)
{
    twin_text_add(out, "    <testcase");
    add_attribute(out, "classname", result->device);
    twin_text_add(out, " name=\"");
    if (result->case_name && strcmp(result->case_name, result->kernel) != 0) {
        twin_markup_add(out, result->case_name);
        twin_text_add(out, ": ");
    }
    twin_markup_add(out, result->kernel);
    /* Written as integers, since a locale may have a decimal comma. */
    unsigned long milliseconds =
        (unsigned long)((result->twin_seconds + result->device_seconds) * 1e3);
    twin_text_format(out, "\" time=\"%lu.%03lu\">\n      <", milliseconds / 1000,
                     milliseconds % 1000);

    bool is_inconclusive = twin_result_verdict(result) == TWIN_VERDICT_INCONCLUSIVE;
    const char *tag = "system-out";
    if (is_failure) {
        tag = "failure";
        twin_text_add(out, tag);
        add_attribute(out, "type", twin_verdict_name(twin_result_verdict(result)));
        add_attribute(out, "message",
                      is_inconclusive || !result->finding_count ? result->reason
                                                                : result->findings[0].message);
    } else if (twin_result_verdict(result) != TWIN_VERDICT_MATCH) {
        tag = "skipped";
        twin_text_add(out, tag);
        add_attribute(out, "message", result->is_known ? "in the baseline" : result->reason);
    } else {
        twin_text_add(out, tag);
    }
    twin_text text = {0};
    twin_result_write_text(result, NULL, false, &text);
    twin_text_format(&text, "  device: %s, driver %s\n", result->device_version,
                     result->driver_version);
    twin_text_add(out, ">");
    twin_markup_add(out, twin_text_string(&text));
    twin_text_format(out, "</%s>\n    </testcase>\n", tag);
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
        twin_text_add(out, "    <testcase classname=\"input\"");
        add_attribute(out, "name", report->errors[i].input);
        twin_text_add(out, ">\n      <error");
        add_attribute(out, "message", report->errors[i].message);
        twin_text_add(out, "/>\n    </testcase>\n");
    }
    twin_text_add(out, "  </testsuite>\n</testsuites>\n");
}
