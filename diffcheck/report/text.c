/* Results as text, in the manner of a compiler's diagnostics. */
#include "diffcheck/report/formats.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_QUOTE = 200,
    MOST_DETAIL_LINES = 40
};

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

/* The start of a place's line, without its end; NULL if it is not at hand. */
static const char *find_line(const twin_result *result, const twin_place *place, size_t *length)
{
    const twin_excerpt *excerpt = twin_exhibits_excerpt(result, *place);
    const char *line = excerpt ? twin_excerpt_line(excerpt) : NULL;
    *length = line ? strnlen(line, LONGEST_QUOTE) : 0;
    return line;
}

/* Leaves the last line open, after the caret. */
static void quote_line(twin_text *out, const char *line, size_t length, const twin_place *place)
{
    twin_printable_format(out, "%5u | %.*s", place->line, (int)length, line);
    if (place->column && place->column <= length) {
        twin_text_add(out, "\n      | ");
        for (uint32_t i = 0; i + 1 < place->column; i++) {
            twin_text_add(out, line[i] == '\t' ? "\t" : " ");
        }
        twin_text_add(out, "^");
    }
}

/* Generated source has lines that mean little, so a statement that its line does not show is given
 * whole. */
static void add_site(twin_text *out, const twin_result *result, const twin_fault_site *site)
{
    const twin_place *place = &site->place;
    size_t length = 0;
    const char *line = find_line(result, place, &length);
    const bool is_quoted = line && place->column && place->column <= length;
    if (is_quoted) {
        quote_line(out, line, length, place);
    } else {
        twin_printable_format(out, "%5u | %s\n      |", place->line, site->statement);
    }
    twin_printable_format(out, " %s, in %s()\n", site->action, site->function);
    if (is_quoted && !memmem(line, length, site->statement, strlen(site->statement))) {
        twin_printable_format(out, "      | statement: %s\n", site->statement);
    }
}

static void add_detail(twin_text *out, const char *detail)
{
    for (unsigned lines = 0; detail && *detail; lines++) {
        if (lines == MOST_DETAIL_LINES) {
            twin_text_add(out, "        ... (--json has the rest)\n");
            return;
        }
        size_t length = strcspn(detail, "\n");
        twin_printable_format(out, "        %.*s\n", (int)length, detail);
        detail += length + (detail[length] != '\0');
    }
}

static void add_finding(twin_text *out, const twin_result *result, const twin_finding *finding,
                        bool colour)
{
    const twin_place *place = &finding->place;
    if (place->file && place->line) {
        twin_printable_format(out, "%s:%u:%u: ", place->file, place->line, place->column);
    } else {
        twin_text_add(out, "  ");
    }
    if (finding->verdict != TWIN_VERDICT_MATCH) {
        add_verdict(out, finding->is_warning ? TWIN_VERDICT_SKIPPED : finding->verdict,
                    finding->is_warning ? "warning" : twin_verdict_name(finding->verdict), colour);
        twin_text_add(out, ": ");
    }
    twin_printable_format(out, "%s: %s\n", twin_finding_kind_name(finding->kind), finding->message);
    for (size_t i = 0; i < finding->site_count; i++) {
        add_site(out, result, &finding->sites[i]);
    }
    size_t length = 0;
    const char *line = finding->site_count ? NULL : find_line(result, place, &length);
    if (line) {
        quote_line(out, line, length, place);
        twin_text_add(out, "\n");
    }
    add_detail(out, finding->detail);
}

static void add_heading(twin_text *out, const twin_result *result, bool colour)
{
    const char *verdict = twin_verdict_name(twin_result_verdict(result));
    add_verdict(out, twin_result_verdict(result), verdict, colour);
    twin_text_format(out, "%*s", (int)(strlen("non-portable ") - strlen(verdict)), "");
    if (twin_result_has_own_name(result)) {
        twin_printable_format(out, "%s: ", result->case_name);
    }
    twin_printable_format(out, "%s on %s", result->kernel, result->device);
    bool is_unexamined = result->is_quick && !result->launches && !result->coverage.examined;
    if (result->agreement == TWIN_OUTPUTS_IDENTICAL || result->agreement == TWIN_OUTPUTS_CLOSE) {
        twin_text_format(out, " (%" PRIu64 " elements %s%s)", result->coverage.compared,
                         result->agreement == TWIN_OUTPUTS_IDENTICAL ? "identical"
                         : twin_evidence_is_proof(result->evidence)
                             ? "within what is allowed"
                             : "statistically like legal runs",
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
        twin_printable_format(out, "  reason: %s\n", result->reason);
    }
    /* A copy takes the source's lines, in an arena of its own. */
    twin_result quoted = *result;
    quoted.arena = (twin_arena){0};
    if (source && result->finding_count) {
        const twin_launch launch = {.source = *source};
        out->failed |= twin_exhibits_gather(&quoted, &(twin_scene){.launch = &launch}) != TWIN_OK;
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        add_finding(out, &quoted, &result->findings[i], colour);
    }
    twin_arena_release(&quoted.arena);
    if (result->again && twin_result_needs_attention(result)) {
        twin_printable_format(out, "  again: %s\n", result->again);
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
