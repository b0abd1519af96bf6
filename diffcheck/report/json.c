/* The report as JSON. A field that is there in one release stays in the later ones. */
#include "diffcheck/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum {
    REPORT_FORMAT = 1
};

/* Each builder gives NULL when memory runs out, which json_pack() passes on. */

static json_t *text(const char *string)
{
    twin_text clean = {0};
    twin_text_add_printable(&clean, string, string ? strlen(string) : 0);
    json_t *value = string && !clean.failed ? json_string(twin_text_string(&clean)) : NULL;
    twin_text_release(&clean);
    return value;
}

/* As in case files, the top of ulong is a string. */
static json_t *number(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

static json_t *sizes(const uint64_t *values, uint32_t count)
{
    json_t *list = count && values[0] ? json_array() : NULL;
    for (uint32_t i = 0; i < count; i++) {
        list = append(list, number(values[i]));
    }
    return list;
}

static json_t *sample_object(const twin_sample *sample)
{
    return json_pack("{s:o,s:o,s:o,s:o,s:o*,s:o*}", "element", number(sample->element), "path",
                     text(sample->path), "reference", text(sample->reference), "actual",
                     text(sample->actual), "ulps", sample->has_ulps ? number(sample->ulps) : NULL,
                     "allowed", text(sample->allowed));
}

static json_t *difference_object(const twin_difference *difference)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < difference->sample_count; i++) {
        samples = append(samples, sample_object(&difference->samples[i]));
    }
    return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o*}", "buffer",
                     text(difference->buffer), "reference", text(difference->reference_side),
                     "actual", text(difference->actual_side), "compared",
                     number(difference->compared), "differing", number(difference->differing),
                     "first", number(difference->first), "last", number(difference->last),
                     "pattern", text(difference->pattern), "samples", samples, "furthest",
                     difference->worst.has_ulps ? sample_object(&difference->worst) : NULL);
}

static json_t *site_list(const twin_finding *finding)
{
    json_t *list = finding->site_count ? json_array() : NULL;
    for (size_t i = 0; i < finding->site_count; i++) {
        const twin_fault_site *site = &finding->sites[i];
        list = append(list,
                      json_pack("{s:o*,s:o,s:o,s:o,s:o,s:o}", "file", text(site->place.file),
                                "line", number(site->place.line), "column",
                                number(site->place.column), "function", text(site->function),
                                "statement", text(site->statement), "action", text(site->action)));
    }
    return list;
}

static json_t *finding_object(const twin_finding *finding)
{
    const twin_place *place = &finding->place;
    bool placed = place->file && place->line;
    return json_pack("{s:s,s:o*,s:o*,s:o*,s:o,s:o*,s:o*,s:o*,s:o*}", "kind",
                     twin_finding_kind_name(finding->kind), "file",
                     placed ? text(place->file) : NULL, "line", placed ? number(place->line) : NULL,
                     "column", placed ? number(place->column) : NULL, "message",
                     text(finding->message), "detail", text(finding->detail), "difference",
                     finding->difference ? difference_object(finding->difference) : NULL,
                     "variable", text(finding->variable), "sites", site_list(finding));
}

static json_t *result_object(const twin_result *result)
{
    static const char *const agreements[] = {"unknown", "identical", "close", "different"};
    json_t *findings = json_array();
    for (size_t i = 0; i < result->finding_count; i++) {
        findings = append(findings, finding_object(&result->findings[i]));
    }
    json_t *object = json_pack("{s:o*,s:o,s:o,s:s,s:o*,s:o}", "case", text(result->case_name),
                               "kernel", text(result->kernel), "device", text(result->device),
                               "verdict", twin_verdict_name(result->verdict), "reason",
                               text(result->reason), "findings", findings);
    json_t *circumstances = json_pack(
        "{s:s,s:o,s:o*,s:o*,s:o*,s:o*,s:o*,s:o*,s:f,s:f,s:o*,s:o*}", "outputs",
        agreements[result->agreement], "compared", number(result->compared), "device_version",
        text(result->device_version), "driver_version", text(result->driver_version), "platform",
        text(result->platform), "global", sizes(result->range.global, result->range.dims), "local",
        sizes(result->range.local, result->range.dims), "seed",
        result->has_seed ? number(result->seed) : NULL, "twin_seconds", result->twin_seconds,
        "device_seconds", result->device_seconds, "again", text(result->again), "suppressed",
        result->suppressed ? number(result->suppressed) : NULL);
    if (json_object_update_new(object, circumstances) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static int collect(const char *bytes, size_t size, void *out)
{
    twin_text_append(out, bytes, size);
    return 0;
}

void twin_report_write_json(const twin_report *report, twin_text *out)
{
    json_t *results = json_array();
    for (size_t i = 0; i < report->result_count; i++) {
        results = append(results, result_object(&report->results[i]));
    }
    json_t *errors = json_array();
    for (size_t i = 0; i < report->error_count; i++) {
        errors = append(errors, json_pack("{s:o,s:o}", "input", text(report->errors[i].input),
                                          "message", text(report->errors[i].message)));
    }
    json_t *root = json_pack("{s:i,s:s,s:o,s:o}", "format", REPORT_FORMAT, "version",
                             TWIN_VERSION_TEXT, "results", results, "errors", errors);
    out->failed |=
        json_dump_callback(root, collect, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0;
    twin_text_add(out, "\n");
    json_decref(root);
}
