/* The results of a run of checks, and the formats of docs/reports.md. */
#ifndef TWIN_DIFFCHECK_REPORT_H
#define TWIN_DIFFCHECK_REPORT_H

#include "core/text.h"
#include "diffcheck/check/verdict.h"

/* An input that gave no result. */
typedef struct twin_report_error {
    const char *input, *message;
} twin_report_error;

/* A zeroed one is empty. */
typedef struct twin_report {
    twin_result *results;
    size_t result_count;
    twin_report_error *errors;
    size_t error_count;
    twin_arena arena;
    bool allows_inconclusive; /* the user accepts that verdict */
} twin_report;

/* Takes the result over and zeroes it, unless it fails. */
twin_status twin_report_add(twin_report *report, twin_result *result);
twin_status twin_report_add_error(twin_report *report, const char *input, const char *message);
size_t twin_report_count(const twin_report *report, twin_verdict verdict);

/* The sum of the results' coverage. */
twin_coverage twin_report_coverage(const twin_report *report);
void twin_report_release(twin_report *report);

/* Adds what a JSON report or a record holds. One that is refused adds nothing. */
twin_status twin_report_read(twin_report *report, const char *path);
twin_status twin_report_parse(twin_report *report, twin_source_file file);

/* Marks the failed and inconclusive results that have nothing which the baseline lacks. */
void twin_report_mark_known(twin_report *report, const twin_report *baseline);

/* For results that count launches. This is twin_report_add(), unless there is a result for the same
 * kernel, device, verdict and kind of reason: that then gets the counts and the new findings. */
twin_status twin_report_absorb(twin_report *report, twin_result *result);

/* Whether absorbing the result would add more than its counts. */
bool twin_report_is_news(const twin_report *report, const twin_result *result);

/* Leaves one result for each kernel, device and verdict. Further reasons become notes. */
void twin_report_join_reasons(twin_report *report);

/* Each of these appends to `out`. */

/* The lines of findings are quoted from `source` or, if that is NULL, from the exhibits. */
void twin_result_write_text(const twin_result *result, const twin_source *source, bool colour,
                            twin_text *out);
void twin_result_write_launches(const twin_result *result, twin_text *out); /* part of a line */
void twin_report_write_summary(const twin_report *report, twin_text *out);
void twin_report_write_json(const twin_report *report, twin_text *out);
void twin_report_write_junit(const twin_report *report, twin_text *out);

/* The JSON report with the results' exhibits, for another process to read and show. */
void twin_report_write_record(const twin_report *report, twin_text *out);

/* Cases against devices, as text. Of a long table, only the rows with a failure are given. */
void twin_report_write_table(const twin_report *report, twin_text *out);

/* These two use the results' exhibits (diffcheck/report/exhibits.h) where there are any. SARIF
 * names files as they are seen from the current folder. */
void twin_report_write_html(const twin_report *report, twin_text *out);
void twin_report_write_sarif(const twin_report *report, twin_text *out);

#endif
