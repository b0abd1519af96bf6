/* Results that stand for many launches: one for each kernel, device and verdict. */
#include "diffcheck/report/report.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_FINDINGS = 32
};

static bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool is_same_row(const twin_result *a, const twin_result *b)
{
    return a->verdict == b->verdict && is_same_text(a->kernel, b->kernel) &&
           is_same_text(a->device, b->device);
}

static twin_result *find_row(const twin_report *report, const twin_result *result)
{
    for (size_t i = 0; i < report->result_count; i++) {
        twin_result *row = &report->results[i];
        if (is_same_row(row, result) &&
            (row->verdict != TWIN_VERDICT_SKIPPED || is_same_text(row->reason, result->reason))) {
            return row;
        }
    }
    return NULL;
}

/* Programs build one source in many variants, so a statement says more than its line does. Notes
 * are about one launch. */
static bool adds_to(const twin_result *row, const twin_finding *finding)
{
    if (finding->kind == TWIN_FINDING_NOTE || row->finding_count >= MOST_FINDINGS) {
        return false;
    }
    for (size_t i = 0; i < row->finding_count; i++) {
        const twin_finding *known = &row->findings[i];
        if (known->kind == finding->kind &&
            (!known->site_count || !finding->site_count ||
             is_same_text(known->sites[0].statement, finding->sites[0].statement))) {
            return false;
        }
    }
    return true;
}

bool twin_report_is_news(const twin_report *report, const twin_result *result)
{
    const twin_result *row = find_row(report, result);
    bool is_news = !row;
    for (size_t i = 0; !is_news && i < result->finding_count; i++) {
        is_news = adds_to(row, &result->findings[i]);
    }
    return is_news;
}

static void add_counts(twin_result *row, const twin_result *result)
{
    row->launches += result->launches;
    row->examined += result->examined;
    row->glanced += result->glanced;
    row->tolerated += result->tolerated;
    row->repaired += result->repaired;
    row->compared += result->compared;
    row->suppressed += result->suppressed;
    row->twin_seconds += result->twin_seconds;
    row->device_seconds += result->device_seconds;
    row->agreement = result->agreement > row->agreement ? result->agreement : row->agreement;
    if (result->first_launch < row->first_launch && !twin_result_is_failure(row)) {
        row->first_launch = result->first_launch;
    }
}

twin_status twin_report_absorb(twin_report *report, twin_result *result)
{
    twin_result *row = find_row(report, result);
    if (!row) {
        return twin_report_add(report, result);
    }
    add_counts(row, result);
    for (size_t i = 0; i < result->finding_count; i++) {
        twin_finding finding = result->findings[i];
        if (!adds_to(row, &finding)) {
            continue;
        }
        finding.difference = NULL;
        finding.detail =
            twin_result_format(row, "first in launch %" PRIu64 "%s%s\n%s", result->first_launch,
                               result->again ? ": " : "", result->again ? result->again : "",
                               finding.detail ? finding.detail : "");
        twin_result_add(row, &finding);
    }
    twin_result_release(result);
    return row->failed ? twin_fail_memory() : TWIN_OK;
}

void twin_report_join_reasons(twin_report *report)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        twin_result *result = &report->results[i], *row = report->results;
        while (row < report->results + kept && !is_same_row(row, result)) {
            row++;
        }
        if (row == report->results + kept) {
            report->results[kept++] = *result;
            continue;
        }
        twin_result_note(row, "%" PRIu64 " of them for another reason: %s", result->launches,
                         result->reason ? result->reason : "");
        add_counts(row, result);
        twin_result_release(result);
    }
    report->result_count = kept;
}
