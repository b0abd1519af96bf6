/* The report as one HTML page, which needs no script and no other file: an overview of cases
 * against devices, and then each result, the failures first. */
#include "core/embed.h"
#include "diffcheck/report/formats.h"
#include "diffcheck/report/grid.h"

#include <inttypes.h>

extern const twin_embedded_file twin_page_files[];

enum {
    MOST_PICTURES = 16
};

static void add_badge(twin_text *out, twin_verdict verdict)
{
    const char *name = twin_verdict_name(verdict);
    twin_text_format(out, "<span class=\"badge %s\">%s</span>", name, name);
}

static void add_case_name(twin_text *out, const twin_result *result)
{
    twin_markup_add(out, result->case_name ? result->case_name : result->kernel);
    if (twin_result_has_own_name(result)) {
        twin_markup_format(out, " <small>%s</small>", result->kernel);
    }
}

static void add_row(twin_text *out, const twin_verdict_grid *grid, const twin_grid_row *row)
{
    twin_text_add(out, "<tr><th>");
    add_case_name(out, row->entries[0].result);
    twin_text_add(out, "</th>");
    for (size_t column = 0; column < grid->column_count; column++) {
        twin_text_add(out, "<td>");
        for (size_t i = 0; i < row->entry_count; i++) {
            const twin_result *result = row->entries[i].result;
            if (row->entries[i].column == column) {
                twin_text_format(out, "<a href=\"#result-%td\">",
                                 result - grid->report->results + 1);
                add_badge(out, twin_result_verdict(result));
                twin_text_add(out, "</a> ");
            }
        }
        twin_text_add(out, "</td>");
    }
    twin_text_add(out, "</tr>\n");
}

static void add_overview(twin_text *out, const twin_verdict_grid *grid)
{
    twin_text_add(out, "<div class=\"card overview\"><table>\n<thead><tr><th>Case</th>");
    for (size_t i = 0; i < grid->column_count; i++) {
        twin_markup_format(out, "<th>%s<small>%s</small></th>", grid->columns[i]->device,
                           grid->columns[i]->driver_version);
    }
    twin_text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < grid->row_count; i++) {
        add_row(out, grid, &grid->rows[i]);
    }
    twin_text_add(out, "</tbody></table></div>\n");
}

static void add_fact(twin_text *out, const char *name, const char *value, const char *tag)
{
    if (value && *value) {
        twin_markup_format(out, "<dt>%s</dt><dd><%s>%s</%s></dd>\n", name, tag, value, tag);
    }
}

static void add_sizes(twin_text *out, const char *before, const uint64_t *sizes, uint32_t dims)
{
    for (uint32_t i = 0; i < dims && sizes[0]; i++) {
        twin_text_format(out, "%s%" PRIu64, i ? " &times; " : before, sizes[i]);
    }
}

static void add_facts(twin_text *out, const twin_result *result)
{
    static const char *const agreements[] = {[TWIN_OUTPUTS_IDENTICAL] = "identical",
                                             [TWIN_OUTPUTS_CLOSE] = "not identical, but accepted",
                                             [TWIN_OUTPUTS_DIFFERENT] = "different"};
    twin_text_add(out, "<dl>\n");
    add_fact(out, "Reason", result->reason, "span");
    if (result->launches) {
        twin_text_add(out, "<dt>Launches</dt><dd>");
        twin_result_write_launches(result, out);
        twin_text_add(out, "</dd>\n");
    }
    if (result->agreement != TWIN_OUTPUTS_UNKNOWN) {
        twin_text_format(out, "<dt>Outputs</dt><dd>%s; %" PRIu64 " elements compared</dd>\n",
                         agreements[result->agreement], result->coverage.compared);
    }
    add_fact(out, "Evidence", result->evidence ? twin_evidence_name(result->evidence) : NULL,
             "span");
    if (result->coverage.groups) {
        twin_text_format(out, "<dt>Examined</dt><dd>%" PRIu64 " of %" PRIu64 " groups</dd>\n",
                         result->coverage.groups_examined, result->coverage.groups);
    }
    if (result->range.dims) {
        add_sizes(out, "<dt>Range</dt><dd>", result->range.global, result->range.dims);
        add_sizes(out, ", in groups of ", result->range.local, result->range.dims);
        twin_text_add(out, "</dd>\n");
    }
    add_fact(out, "Device", result->device_version, "span");
    add_fact(out, "Driver", result->driver_version, "span");
    add_fact(out, "Again", result->again, "code");
    twin_text_add(out, "</dl>\n");
}

static void add_results(twin_text *out, const twin_report *report, bool failures)
{
    const char *title =
        failures ? "<h2>Failed or inconclusive</h2>\n" : "<h2>Matched or skipped</h2>\n";
    unsigned pictures_left = failures ? MOST_PICTURES : 0;
    for (size_t i = 0; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        if (twin_result_needs_attention(result) != failures) {
            continue;
        }
        twin_text_format(out, "%s<section class=\"card\" id=\"result-%zu\">\n<h3>", title, i + 1);
        title = "";
        add_badge(out, twin_result_verdict(result));
        twin_text_add(out, " ");
        add_case_name(out, result);
        twin_markup_format(out, " <span class=\"faint\">on %s</span></h3>\n", result->device);
        add_facts(out, result);
        twin_html_add_findings(out, result, &pictures_left);
        twin_text_add(out, "</section>\n");
    }
}

static void add_errors(twin_text *out, const twin_report *report)
{
    for (size_t i = 0; i < report->error_count; i++) {
        twin_text_add(out, i ? "" : "<h2>Bad input</h2>\n");
        twin_markup_format(out, "<section class=\"card\"><h3>%s</h3><pre>%s</pre></section>\n",
                           report->errors[i].input, report->errors[i].message);
    }
}

void twin_report_write_html(const twin_report *report, twin_text *out)
{
    twin_text_format(out,
                     "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                     "img-src data:; style-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<title>cltwin report</title>\n<style>\n%s</style>\n</head>\n<body>\n"
                     "<h1>cltwin report <small>" TWIN_VERSION_TEXT "</small></h1>\n<p>",
                     twin_page_files[0].text);
    twin_report_write_summary(report, out);
    twin_text_add(out, "</p>\n");
    twin_verdict_grid_write(report, out, add_overview);
    add_errors(out, report);
    add_results(out, report, true);
    add_results(out, report, false);
    twin_text_add(out, "</body>\n</html>\n");
}
