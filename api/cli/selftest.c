/* `cltwin selftest`: the bundled cases and the probes of known faults, and what their failures mean
 * for the user's own kernels. */
#include "api/cli/inputs.h"
#include "api/cli/scan.h"
#include "core/file.h"
#include "core/suggest.h"

#include <string.h>

extern const twin_embedded_file twin_kernel_files[], twin_fault_files[];

static const twin_embedded_file *bundle_of(twin_arena *arena, const char *name)
{
    const char *file = twin_arena_format(arena, "%s.json", name);
    if (twin_embedded_find(twin_kernel_files, file)) {
        return twin_kernel_files;
    }
    return twin_embedded_find(twin_fault_files, file) ? twin_fault_files : NULL;
}

static void add_names(twin_arena *arena, const twin_embedded_file *file, const char ***names,
                      size_t *count)
{
    for (; file->name; file++) {
        if (twin_path_has_suffix(file->name, ".json")) {
            const char *name = twin_arena_string(arena, file->name, strcspn(file->name, "."));
            TWIN_PUSH(arena, *names, *count, name);
        }
    }
}

static void choose_cases(const twin_command_line *line, const char ***names, size_t *count)
{
    twin_arena *arena = line->arena;
    add_names(arena, twin_kernel_files, names, count);
    if (line->operand_count || !twin_flag_value(line, "--no-probes")) {
        add_names(arena, twin_fault_files, names, count);
    }
    for (size_t i = 0; i < line->operand_count; i++) {
        twin_cli_require(
            line, twin_name_find(&(size_t){0}, "bundled case", line->operands[i], *names, *count));
    }
    if (line->operand_count) {
        *names = line->operands;
        *count = line->operand_count;
    }
}

/* TWIN_IDIOM_COUNT for a case that has none. */
static twin_idiom idiom_of(const char *name)
{
    for (size_t i = 0; i < TWIN_IDIOM_COUNT; i++) {
        for (const char *const *probe = twin_idioms[i].probes; *probe; probe++) {
            if (strcmp(*probe, name) == 0) {
                return (twin_idiom)i;
            }
        }
    }
    return TWIN_IDIOM_COUNT;
}

static bool shows_known_fault(twin_arena *arena, const twin_result *result)
{
    return twin_result_verdict(result) == TWIN_VERDICT_DEVICE_BUG &&
           (bundle_of(arena, result->case_name) == twin_fault_files ||
            idiom_of(result->case_name) != TWIN_IDIOM_COUNT);
}

static bool same_device(const twin_result *a, const twin_result *b)
{
    return strcmp(a->device, b->device) == 0 && strcmp(a->driver_version, b->driver_version) == 0;
}

/* Lists the faults of the device that has the result `first`, which is the earliest of them. */
static void list_faults(twin_session *session, size_t first, bool *listed, twin_text *out)
{
    const twin_report *report = &session->report;
    const twin_result *device = &report->results[first];
    twin_text_add(out, "\nKnown faults of ");
    twin_text_add_printable(out, device->device, strlen(device->device));
    twin_text_add(out, ":\n");
    for (size_t i = first; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        if (same_device(result, device) && shows_known_fault(session->line->arena, result)) {
            twin_idiom idiom = idiom_of(result->case_name);
            listed[i] = true;
            twin_text_format(out, "  %-24s %s", result->case_name,
                             twin_finding_kind_name(result->findings[0].kind));
            if (idiom != TWIN_IDIOM_COUNT) {
                twin_text_format(out, ", with %s", twin_idioms[idiom].description);
            }
            twin_text_add(out, "\n");
        }
    }
}

/* Each use also becomes a note of the results that it bears on, and so reaches the reports. */
static void list_uses(twin_session *session, const twin_scan_findings *findings, twin_text *out)
{
    twin_arena *arena = session->line->arena;
    size_t count = 0;
    twin_text_add(out, "\n");
    for (size_t i = 0; i < findings->use_count; i++) {
        const twin_idiom_use *use = &findings->uses[i];
        bool is_at_risk = false;
        for (size_t j = 0; j < session->report.result_count; j++) {
            twin_result *result = &session->report.results[j];
            if (twin_result_verdict(result) == TWIN_VERDICT_DEVICE_BUG &&
                idiom_of(result->case_name) == use->idiom) {
                twin_result_report(result, TWIN_VERDICT_MATCH, TWIN_FINDING_NOTE, use->kernel_place,
                                   "%s", twin_cli_describe_use(arena, use));
                is_at_risk = true;
            }
        }
        if (is_at_risk) {
            twin_cli_write_use(arena, use, out);
            count++;
        }
    }
    twin_text_format(out, "%zu use%s of the idiom of a failed probe, in %zu kernel%s\n", count,
                     count == 1 ? "" : "s", findings->kernel_count,
                     findings->kernel_count == 1 ? "" : "s");
}

static void conclude(twin_session *session, const twin_scan_findings *findings)
{
    twin_arena *arena = session->line->arena;
    bool *listed = TWIN_NEW_ARRAY(arena, bool, session->report.result_count);
    twin_text text = {0};
    for (size_t i = 0; i < session->report.result_count; i++) {
        if (!listed[i] && shows_known_fault(arena, &session->report.results[i])) {
            list_faults(session, i, listed, &text);
        }
    }
    if (twin_flag_value(session->line, "--scan")) {
        list_uses(session, findings, &text);
    }
    twin_text_add(&text, text.length ? "\n" : "");
    twin_session_print(session, &text);
}

static int run_selftest(const twin_command_line *line)
{
    const char **names = NULL;
    size_t count = 0;
    choose_cases(line, &names, &count);
    const twin_scan_findings findings =
        twin_cli_scan(line->files, twin_flag_values(line, "--scan"));
    twin_session session;
    twin_session_open(&session, line);
    twin_session_start(&session);
    session.input_count = count;
    for (size_t i = 0; i < count; i++, session.inputs_done++) {
        twin_inputs_visit_file(&(twin_inputs){&session, twin_inputs_check_case, &session},
                               twin_arena_format(line->arena, "%s.json", names[i]),
                               bundle_of(line->arena, names[i]));
    }
    if (!session.batch.is_job) {
        conclude(&session, &findings);
    }
    return twin_session_finish(&session);
}

const twin_command twin_selftest_command = {
    .name = "selftest",
    .summary = "check devices with the bundled kernels, and tell which known faults they have",
    .operands = "[CASE]...",
    .description =
        "Checks each device with the bundled cases and the probes of known faults, or with\n"
        "those that are named." TWIN_EXIT_STATUS_HELP,
    .handles_interrupts = true,
    .run = run_selftest,
};
