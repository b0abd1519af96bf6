/* Results as text, in the manner of a compiler's diagnostics. */
#include "diffcheck/report/exhibits.h"
#include "diffcheck/report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 200,
    MOST_DETAIL_LINES = 40
};

static void add(twin_text *out, const char *text)
{
    twin_text_add_printable(out, text, strlen(text));
}

static void add_verdict(twin_text *out, twin_verdict verdict, const char *word, bool colour)
{
    const char *code = "1;31";
    if (verdict == TWIN_VERDICT_MATCH || verdict >= TWIN_VERDICT_SKIPPED) {
        code = verdict == TWIN_VERDICT_MATCH ? "32" : "33";
    }
    if (colour) {
        twin_text_format(out, "\033[%sm%s\033[0m", code, word);
    } else {
        twin_text_add(out, word);
    }
}

/* Where lines are quoted from: the source, which may be NULL, or else the result's exhibits. */
typedef struct quarry {
    const twin_source *source;
    const twin_result *result;
} quarry;

/* The start of the line, which the caller frees; NULL if it is not at hand. */
static char *find_line(quarry from, const twin_place *place)
{
    const twin_source *source = from.source;
    const twin_excerpt *excerpt = source ? NULL : twin_exhibits_excerpt(from.result, *place);
    if (excerpt) {
        return strndup(twin_excerpt_line(excerpt), LONGEST_QUOTE);
    }
    for (size_t i = 0; source && i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        for (size_t j = 0; j < unit->file_count; j++) {
            const twin_source_file *file = &unit->files[j];
            if (!file->name || strcmp(file->name, place->file) != 0) {
                continue;
            }
            const char *end = file->text + file->length;
            const char *at = file->text;
            for (uint32_t line = 1; at && line < place->line; line++) {
                at = memchr(at, '\n', (size_t)(end - at));
                at = at ? at + 1 : NULL;
            }
            return at ? strndup(at, (size_t)(end - at) < LONGEST_QUOTE ? (size_t)(end - at)
                                                                       : LONGEST_QUOTE)
                      : NULL;
        }
    }
    return NULL;
}

/* Leaves the last line open, after the caret. */
static void quote_line(twin_text *out, const char *line, const twin_place *place)
{
    size_t length = strcspn(line, "\r\n");
    twin_text_format(out, "%5u | ", place->line);
    twin_text_add_printable(out, line, length);
    if (place->column && place->column <= length) {
        twin_text_add(out, "\n      | ");
        for (uint32_t i = 0; i + 1 < place->column; i++) {
            twin_text_add(out, line[i] == '\t' ? "\t" : " ");
        }
        twin_text_add(out, "^");
    }
}

static void add_place(twin_text *out, quarry from, const twin_place *place)
{
    char *line = find_line(from, place);
    if (line) {
        quote_line(out, line, place);
        twin_text_add(out, "\n");
    }
    free(line);
}

/* Generated source has lines that mean little, so a statement that its line does not show is given
 * whole. */
static void add_site(twin_text *out, quarry from, const twin_fault_site *site)
{
    const twin_place *place = &site->place;
    char *line = place->file && place->line ? find_line(from, place) : NULL;
    size_t length = line ? strcspn(line, "\r\n") : 0;
    if (place->column && place->column <= length) {
        line[length] = '\0';
        quote_line(out, line, place);
    } else {
        twin_text_format(out, "%5u | ", place->line);
        add(out, site->statement);
        twin_text_add(out, "\n      |");
        length = 0;
    }
    twin_text_add(out, " ");
    add(out, site->action);
    twin_text_add(out, ", in ");
    add(out, site->function);
    twin_text_add(out, "()\n");
    if (length && !strstr(line, site->statement)) {
        twin_text_add(out, "      | statement: ");
        add(out, site->statement);
        twin_text_add(out, "\n");
    }
    free(line);
}

static void add_detail(twin_text *out, const char *detail)
{
    for (unsigned lines = 0; detail && *detail; lines++) {
        if (lines == MOST_DETAIL_LINES) {
            twin_text_add(out, "        ... (--json has the rest)\n");
            return;
        }
        size_t length = strcspn(detail, "\n");
        twin_text_add(out, "        ");
        twin_text_add_printable(out, detail, length);
        twin_text_add(out, "\n");
        detail += length + (detail[length] != '\0');
    }
}

static void add_finding(twin_text *out, const twin_finding *finding, quarry from, bool colour)
{
    const twin_place *place = &finding->place;
    bool has_place = place->file && place->line;
    if (has_place) {
        add(out, place->file);
        twin_text_format(out, ":%u:%u: ", place->line, place->column);
    } else {
        twin_text_add(out, "  ");
    }
    if (finding->verdict != TWIN_VERDICT_MATCH) {
        add_verdict(out, finding->is_warning ? TWIN_VERDICT_SKIPPED : finding->verdict,
                    finding->is_warning ? "warning" : twin_verdict_name(finding->verdict), colour);
        twin_text_add(out, ": ");
    }
    twin_text_format(out, "%s: ", twin_finding_kind_name(finding->kind));
    add(out, finding->message);
    twin_text_add(out, "\n");
    for (size_t i = 0; i < finding->site_count; i++) {
        add_site(out, from, &finding->sites[i]);
    }
    if (has_place && !finding->site_count) {
        add_place(out, from, place);
    }
    add_detail(out, finding->detail);
}

static void add_heading(twin_text *out, const twin_result *result, bool colour)
{
    const char *verdict = twin_verdict_name(twin_result_verdict(result));
    add_verdict(out, twin_result_verdict(result), verdict, colour);
    twin_text_format(out, "%*s", (int)(strlen("non-portable ") - strlen(verdict)), "");
    if (result->case_name && strcmp(result->case_name, result->kernel) != 0) {
        add(out, result->case_name);
        twin_text_add(out, ": ");
    }
    add(out, result->kernel);
    twin_text_add(out, " on ");
    add(out, result->device);
    bool is_unexamined = result->is_quick && !result->launches && !result->coverage.examined;
    if (result->agreement == TWIN_OUTPUTS_IDENTICAL || result->agreement == TWIN_OUTPUTS_CLOSE) {
        twin_text_format(out, " (%" PRIu64 " elements %s%s)", result->coverage.compared,
                         result->agreement == TWIN_OUTPUTS_IDENTICAL ? "identical"
                                                                     : "within what is allowed",
                         is_unexamined ? "; the kernel was not examined" : "");
    } else if (result->agreement == TWIN_OUTPUTS_DIFFERENT) {
        twin_text_add(out, " (the outputs differ)");
    } else if (twin_result_is_failure(result)) {
        twin_text_add(out, " (no outputs to compare)");
    }
    twin_text_add(out, "\n");
}

void twin_result_write_launches(const twin_result *result, twin_text *out)
{
    const struct {
        uint64_t count;
        const char *what;
    } parts[] = {{result->coverage.examined, "with the kernel examined"},
                 {result->coverage.examined_in_part, "with it examined in part"},
                 {result->tolerated, "passed by a precedent"},
                 {result->repaired, "repaired"}};
    if (result->launches == 1) {
        twin_text_format(out, "1 launch, number %" PRIu64, result->first_launch);
    } else {
        twin_text_format(out, "%" PRIu64 " launches, first number %" PRIu64, result->launches,
                         result->first_launch);
    }
    for (size_t i = 0; i < TWIN_COUNT(parts); i++) {
        if (parts[i].count) {
            twin_text_format(out, "; %" PRIu64 " %s", parts[i].count, parts[i].what);
        }
    }
}

void twin_result_write_text(const twin_result *result, const twin_source *source, bool colour,
                            twin_text *out)
{
    add_heading(out, result, colour);
    if (result->launches) {
        twin_text_add(out, "  ");
        twin_result_write_launches(result, out);
        twin_text_add(out, "\n");
    }
    if (result->reason) {
        twin_text_add(out, "  reason: ");
        add(out, result->reason);
        twin_text_add(out, "\n");
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        add_finding(out, &result->findings[i], (quarry){source, result}, colour);
    }
    if (result->again && twin_result_needs_attention(result)) {
        twin_text_add(out, "  again: ");
        add(out, result->again);
        twin_text_add(out, "\n");
    }
}

static void add_seed(const twin_report *report, twin_text *out)
{
    const twin_result *first = report->results;
    if (!report->result_count || !first->has_seed) {
        return;
    }
    bool same = true;
    for (size_t i = 1; i < report->result_count; i++) {
        same &= report->results[i].seed == first->seed;
    }
    twin_text_format(out, "; seed %" PRIu64 "%s", first->seed,
                     same ? "" : " and others, as the cases give them");
}

void twin_report_write_summary(const twin_report *report, twin_text *out)
{
    twin_text_format(out, "%zu result%s", report->result_count,
                     report->result_count == 1 ? "" : "s");
    const char *separator = ": ";
    for (twin_verdict verdict = 0; verdict < (twin_verdict)TWIN_VERDICT_COUNT; verdict++) {
        size_t count = twin_report_count(report, verdict);
        if (count) {
            twin_text_format(out, "%s%zu %s", separator, count, twin_verdict_name(verdict));
            separator = ", ";
        }
    }
    size_t known = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        known += report->results[i].is_known;
    }
    if (known) {
        twin_text_format(out, "; %zu in the baseline", known);
    }
    if (report->error_count) {
        twin_text_format(out, "; %zu bad input%s", report->error_count,
                         report->error_count == 1 ? "" : "s");
    }
    if (twin_report_count(report, TWIN_VERDICT_SKIPPED) == report->result_count) {
        twin_text_add(out, "; nothing was compared");
    }
    add_seed(report, out);
    twin_text_add(out, "\n");
}
