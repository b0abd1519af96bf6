/* What a reduction leaves: the case, the standalone program and the bug report in Markdown. */
#include "core/file.h"
#include "diffcheck/case/case.h"
#include "diffcheck/export/standalone.h"
#include "diffcheck/reduce/reduce.h"
#include "diffcheck/report/report.h"

#include <inttypes.h>
#include <string.h>

typedef struct report_writer {
    const twin_reduction *reduction;
    const twin_store_target *target;
    twin_arena arena;
    twin_text page;
} report_writer;

/* Text on one line, in which nothing is markup. */
static void add_plain(report_writer *w, const char *string)
{
    twin_text clean = {0};
    twin_text_add_printable(&clean, string, strlen(string));
    for (const char *c = twin_text_keep(&clean, &w->arena); *c; c++) {
        twin_text_add(&w->page, strchr("\\`*_[]<>|&#~$!", *c) ? "\\" : "");
        twin_text_append(&w->page, *c == '\n' ? " " : c, 1);
    }
}

/* The fence is longer than any run of backticks inside it. */
static void add_block(report_writer *w, const char *language, const char *bytes, size_t length)
{
    twin_text clean = {0};
    twin_text_add_printable(&clean, bytes, length);
    const char *text = twin_text_keep(&clean, &w->arena), *fence = "```";
    while (strstr(text, fence)) {
        fence = twin_arena_format(&w->arena, "%s%s", fence, fence);
    }
    const bool ends_line = *text && text[strlen(text) - 1] == '\n';
    twin_text_format(&w->page, "%s%s\n%s%s%s\n\n", fence, language, text, ends_line ? "" : "\n",
                     fence);
}

static void add_row(report_writer *w, const char *title, const char *value)
{
    twin_text_format(&w->page, "| %s | ", title);
    add_plain(w, value);
    twin_text_add(&w->page, " |\n");
}

static const char *sizes_text(report_writer *w, const uint64_t *sizes, uint32_t dims)
{
    const char *text = "";
    for (uint32_t d = 0; d < dims; d++) {
        text = twin_arena_format(&w->arena, "%s%s%" PRIu64, text, d ? " x " : "", sizes[d]);
    }
    return text;
}

static const char *blame_text(const twin_result *result)
{
    bool is_clean = result->coverage.examined && !result->gap && !result->suppressed;
    for (size_t i = 0; i < result->finding_count; i++) {
        is_clean &= !result->findings[i].is_warning;
    }
    switch (twin_result_verdict(result)) {
    case TWIN_VERDICT_DEVICE_BUG:
        if (!is_clean) {
            return "The kernel has findings of its own that were suppressed or are warnings. What "
                   "the device does is outside what OpenCL C allows if those are harmless.";
        }
        return "The kernel is well defined for these arguments: run under cltwin's checks, it has "
               "no data race, access out of bounds, use of an unset value, divergent barrier or "
               "undefined arithmetic. What the device does is outside what OpenCL C allows.";
    case TWIN_VERDICT_KERNEL_BUG:
        return "The fault is in the kernel or its launch, and is there on every device.";
    case TWIN_VERDICT_NON_PORTABLE:
        return "The kernel relies on something that only some devices offer.";
    default:
        return "The device and the reference disagree, and whose fault that is has not been "
               "established.";
    }
}

static void add_summary(report_writer *w)
{
    const twin_result *result = &w->reduction->result;
    const twin_profile *target = w->reduction->best.target;
    const twin_launch *launch = w->reduction->best.launch;
    const twin_range *range = &launch->call.range;
    twin_text_format(&w->page, "# %s: %s on ", twin_verdict_name(twin_result_verdict(result)),
                     twin_finding_kind_name(result->findings[0].kind));
    add_plain(w, result->device);
    twin_text_format(&w->page, "\n\n%s\n\n| | |\n|---|---|\n", blame_text(result));
    add_row(w, "Device", target->name);
    add_row(w, "Vendor", target->vendor);
    add_row(w, "Device version", target->version);
    add_row(w, "Driver version", target->driver_version);
    add_row(w, "Platform", target->platform);
    add_row(w, "Kernel", launch->call.kernel);
    add_row(w, "Global size", sizes_text(w, range->global, range->dims));
    add_row(w, "Local size", sizes_text(w, range->local, range->dims));
    add_row(w, "Global offset", sizes_text(w, range->offset, range->dims));
    for (size_t i = 0; i < launch->source.unit_count; i++) {
        const char *options = launch->source.units[i].options;
        add_row(w, "Build options", *options ? options : "none");
    }
    add_row(w, "Found with", "cltwin " TWIN_VERSION_TEXT);
}

static void add_source(report_writer *w)
{
    const twin_source *source = &w->reduction->best.launch->source;
    twin_text_add(&w->page, "\n## Kernel\n\n");
    for (const twin_source_unit *unit = source->units; unit < source->units + source->unit_count;
         unit++) {
        for (size_t i = 0; i < unit->file_count; i++) {
            add_block(w, "c", unit->files[i].text, unit->files[i].length);
        }
    }
}

static void add_evidence(report_writer *w)
{
    twin_result result = w->reduction->result;
    twin_text text = {0};
    result.case_name = w->target->name;
    twin_result_write_text(&result, &w->reduction->best.launch->source, false, &text);
    const char *evidence = twin_text_keep(&text, &w->arena);
    twin_text_add(&w->page, "## Evidence\n\nThe twin is cltwin's reference: the same source, run "
                            "without any OpenCL driver.\n\n");
    add_block(w, "text", evidence, strlen(evidence));
}

static void add_recipe(report_writer *w)
{
    twin_arena *arena = &w->arena;
    const char *simulated = strstr(w->reduction->best.target->name, TWIN_SIMULATED_MARK);
    const char *fault = simulated ? strchr(simulated, ':') + 2 : "";
    const char *name = twin_shell_quote(arena, w->target->name);
    const char *device = twin_shell_quote(arena, w->reduction->best.target->name);
    fault = twin_arena_string(arena, fault, strcspn(fault, ")"));
    twin_text_add(&w->page,
                  "## How to repeat it\n\nThe program holds the kernel, its arguments and the "
                  "expected values, and needs only OpenCL. It prints the values that are wrong, "
                  "and exits with 1 on the fault.\n\n");
    const char *commands = twin_arena_format(
        arena, "cc %s.c -o repro -lOpenCL\n%s%s%s./repro %s\n", name,
        simulated ? "OCL_ICD_VENDORS=/usr/local/share/cltwin/ CLTWIN_SIMULATE=" : "", fault,
        simulated ? " " : "", device);
    add_block(w, "sh", commands, strlen(commands));
    twin_text_add(&w->page, "On Windows, link with `OpenCL.lib`. With cltwin:\n\n");
    commands = twin_arena_format(arena, "cltwin check %s.json %s %s\n", name,
                                 simulated ? "--simulate" : "--device", simulated ? fault : device);
    add_block(w, "sh", commands, strlen(commands));
}

static void write_page(report_writer *w, const char *suffix)
{
    const char *name = twin_arena_format(&w->arena, "%s%s", w->target->name, suffix);
    twin_arena_require(&w->arena, twin_text_status(&w->page));
    twin_arena_require(&w->arena,
                       twin_output_write(w->target->files, w->target->kind,
                                         twin_path_join(&w->arena, w->target->folder, name),
                                         w->page.data, w->page.length));
    twin_text_release(&w->page);
}

/* A source that has kept its conditionals fails only with them. */
static void write_program(report_writer *w)
{
    const twin_check_request *check = &w->reduction->best;
    twin_portable_launch portable;
    twin_status status = twin_portable_launch_create(&portable, check, true);
    if (status == TWIN_OK) {
        const twin_standalone_request request = {check, &portable, TWIN_DEFAULT_SEED, true};
        status = twin_standalone_write(&w->page, &request, NULL);
    }
    twin_portable_launch_release(&portable);
    twin_arena_require(&w->arena, status);
    write_page(w, ".c");
}

static void write_all(void *context)
{
    report_writer *w = context;
    const twin_reduction *reduction = w->reduction;
    const twin_result *result = &reduction->result;
    const char *description = twin_arena_format(
        &w->arena, "Reduced: %s (%s) on %s", twin_verdict_name(twin_result_verdict(result)),
        twin_finding_kind_name(result->findings[0].kind), result->device);
    twin_arena_require(&w->arena, twin_launch_store(&reduction->best, description, w->target));
    write_program(w);
    add_summary(w);
    add_source(w);
    add_evidence(w);
    add_recipe(w);
    write_page(w, ".md");
}

twin_status twin_reduction_write(const twin_reduction *reduction, const twin_store_target *target)
{
    report_writer w = {reduction, .target = target};
    const twin_status status = twin_arena_guard(&w.arena, write_all, &w);
    twin_text_release(&w.page);
    twin_arena_release(&w.arena);
    return status;
}
