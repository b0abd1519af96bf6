/* Collecting results. */
#include "diffcheck/report/report.h"

twin_status twin_report_add(twin_report *report, twin_result *result)
{
    twin_result *results =
        twin_arena_grow(&report->arena, report->results, report->result_count, sizeof *result);
    if (!results || result->failed) {
        return twin_fail_memory();
    }
    results[report->result_count++] = *result;
    report->results = results;
    *result = (twin_result){0};
    return TWIN_OK;
}

twin_status twin_report_add_error(twin_report *report, const char *input, const char *message)
{
    twin_report_error error = {twin_arena_format(&report->arena, "%s", input),
                               twin_arena_format(&report->arena, "%s", message)};
    twin_report_error *errors =
        twin_arena_grow(&report->arena, report->errors, report->error_count, sizeof error);
    if (!errors || !error.input || !error.message) {
        return twin_fail_memory();
    }
    errors[report->error_count++] = error;
    report->errors = errors;
    return TWIN_OK;
}

size_t twin_report_count(const twin_report *report, twin_verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        count += twin_result_verdict(&report->results[i]) == verdict;
    }
    return count;
}

twin_coverage twin_report_coverage(const twin_report *report)
{
    twin_coverage sum = {0};
    for (size_t i = 0; i < report->result_count; i++) {
        twin_coverage_add(&sum, &report->results[i].coverage);
    }
    return sum;
}

void twin_report_release(twin_report *report)
{
    for (size_t i = 0; i < report->result_count; i++) {
        twin_result_release(&report->results[i]);
    }
    twin_arena_release(&report->arena);
    *report = (twin_report){0};
}
