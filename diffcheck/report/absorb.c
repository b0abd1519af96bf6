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
    return twin_result_verdict(a) == twin_result_verdict(b) && is_same_text(a->kernel, b->kernel) &&
           is_same_text(a->device, b->device);
}

/* The words for these gaps hold counts, which differ from launch to launch. */
static bool is_same_reason(const twin_result *a, const twin_result *b)
{
    bool has_counts = a->gap == TWIN_GAP_LOOSE_BOUND || a->gap == TWIN_GAP_BUDGET ||
                      a->gap == TWIN_GAP_TIME_LIMIT || a->gap == TWIN_GAP_PRINTED;
    return twin_result_is_failure(a) ||
           (a->gap == b->gap && (has_counts || is_same_text(a->reason, b->reason)));
}

static twin_result *find_row(const twin_report *report, const twin_result *result)
{
    for (size_t i = 0; i < report->result_count; i++) {
        twin_result *row = &report->results[i];
        if (is_same_row(row, result) && is_same_reason(row, result)) {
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
    twin_coverage_add(&row->coverage, &result->coverage);
    row->tolerated += result->tolerated;
    row->repaired += result->repaired;
    row->suppressed += result->suppressed;
    row->twin_seconds += result->twin_seconds;
    row->device_seconds += result->device_seconds;
    row->agreement = result->agreement > row->agreement ? result->agreement : row->agreement;
    row->evidence = result->evidence > row->evidence ? result->evidence : row->evidence;
    if (result->first_launch < row->first_launch && !twin_result_needs_attention(row)) {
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
        finding.departure = NULL;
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
