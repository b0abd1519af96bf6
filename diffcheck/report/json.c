/* The report as JSON. A field that is there in one release stays in the later ones. */
#include "diffcheck/report/formats.h"

#include <inttypes.h>

/* Each builder gives NULL when memory runs out, which json_pack() passes on. */

/* As in case files, the top of ulong is a string. */
static json_t *number(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *sizes(const uint64_t *values, uint32_t count)
{
    json_t *list = count && values[0] ? json_array() : NULL;
    for (uint32_t i = 0; i < count; i++) {
        list = twin_json_append(list, number(values[i]));
    }
    return list;
}

static json_t *sample_object(const twin_sample *sample)
{
    return json_pack("{s:o,s:o,s:o,s:o,s:o*,s:o*}", "element", number(sample->element), "path",
                     twin_json_text(sample->path), "reference", twin_json_text(sample->reference),
                     "actual", twin_json_text(sample->actual), "ulps",
                     sample->has_ulps ? number(sample->ulps) : NULL, "allowed",
                     twin_json_text(sample->allowed));
}

static json_t *difference_object(const twin_difference *difference)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < difference->sample_count; i++) {
        samples = twin_json_append(samples, sample_object(&difference->samples[i]));
    }
    return json_pack(
        "{s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o,s:o*}", "buffer", twin_json_text(difference->buffer),
        "reference", twin_json_text(difference->reference_side), "actual",
        twin_json_text(difference->actual_side), "compared", number(difference->compared),
        "differing", number(difference->differing), "first", number(difference->first), "last",
        number(difference->last), "pattern", twin_json_text(difference->pattern), "samples",
        samples, "furthest", difference->worst.has_ulps ? sample_object(&difference->worst) : NULL);
}

static json_t *site_list(const twin_finding *finding)
{
    json_t *list = finding->site_count ? json_array() : NULL;
    for (size_t i = 0; i < finding->site_count; i++) {
        const twin_fault_site *site = &finding->sites[i];
        list = twin_json_append(
            list,
            json_pack("{s:o*,s:o,s:o,s:o,s:o,s:o}", "file", twin_json_text(site->place.file),
                      "line", number(site->place.line), "column", number(site->place.column),
                      "function", twin_json_text(site->function), "statement",
                      twin_json_text(site->statement), "action", twin_json_text(site->action)));
    }
    return list;
}

static json_t *finding_object(const twin_finding *finding)
{
    const twin_place *place = &finding->place;
    bool placed = place->file && place->line;
    return json_pack(
        "{s:s,s:s,s:s,s:o*,s:o*,s:o*,s:o,s:o*,s:o*,s:o*,s:o*}", "kind",
        twin_finding_kind_name(finding->kind), "severity",
        twin_severity_name(twin_finding_severity(finding)), "verdict",
        twin_verdict_name(finding->verdict), "file", placed ? twin_json_text(place->file) : NULL,
        "line", placed ? number(place->line) : NULL, "column",
        placed ? number(place->column) : NULL, "message", twin_json_text(finding->message),
        "detail", twin_json_text(finding->detail), "difference",
        finding->difference ? difference_object(finding->difference) : NULL, "variable",
        twin_json_text(finding->variable), "sites", site_list(finding));
}

static json_t *launch_counts(const twin_result *result)
{
    return json_pack("{s:o,s:o,s:o}", "left_out", number(result->coverage.left_out), "tolerated",
                     number(result->tolerated), "repaired", number(result->repaired));
}

static json_t *evidence_fields(const twin_result *result)
{
    const twin_coverage *coverage = &result->coverage;
    const twin_place *place = &result->place;
    bool placed = place->file && place->line;
    return json_pack(
        "{s:o*,s:o*,s:o*,s:s,s:s*,s:o,s:o,s:o,s:o,s:o,s:o,s:s*,s:s*}", "file",
        placed ? twin_json_text(place->file) : NULL, "line", placed ? number(place->line) : NULL,
        "column", placed ? number(place->column) : NULL, "evidence",
        twin_evidence_name(result->evidence), "gap",
        result->gap ? twin_gap_name(result->gap) : NULL, "examined", number(coverage->examined),
        "examined_in_part", number(coverage->examined_in_part), "groups", number(coverage->groups),
        "groups_examined", number(coverage->groups_examined), "unchecked",
        number(coverage->unchecked), "printed", number(coverage->records), "repeated",
        result->repeated ? twin_rerun_names[result->repeated] : NULL, "unoptimised",
        result->unoptimised ? twin_rerun_names[result->unoptimised] : NULL);
}

static json_t *result_object(const twin_result *result, bool with_exhibits)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < result->finding_count; i++) {
        findings = twin_json_append(findings, finding_object(&result->findings[i]));
    }
    json_t *object = json_pack(
        "{s:o*,s:o,s:o,s:s,s:o*,s:o*,s:o*,s:o}", "case", twin_json_text(result->case_name),
        "kernel", twin_json_text(result->kernel), "device", twin_json_text(result->device),
        "verdict", twin_verdict_name(twin_result_verdict(result)), "launches",
        result->launches ? number(result->launches) : NULL, "first_launch",
        result->first_launch ? number(result->first_launch) : NULL, "reason",
        twin_json_text(result->reason), "findings", findings);
    json_t *circumstances = json_pack(
        "{s:s,s:o,s:o*,s:o*,s:o*,s:o*,s:o*,s:o*,s:f,s:f,s:o*,s:o*,s:o*}", "outputs",
        twin_agreement_names[result->agreement], "compared", number(result->coverage.compared),
        "device_version", twin_json_text(result->device_version), "driver_version",
        twin_json_text(result->driver_version), "platform", twin_json_text(result->platform),
        "global", sizes(result->range.global, result->range.dims), "local",
        sizes(result->range.local, result->range.dims), "seed",
        result->has_seed ? number(result->seed) : NULL, "twin_seconds", result->twin_seconds,
        "device_seconds", result->device_seconds, "again", twin_json_text(result->again), "cause",
        twin_json_text(result->cause), "suppressed",
        result->suppressed ? number(result->suppressed) : NULL);
    if (json_object_update_new(object, circumstances) != 0 ||
        (result->is_known && json_object_set_new(object, "in_baseline", json_true()) != 0) ||
        json_object_update_new(object, evidence_fields(result)) != 0 ||
        (result->launches && json_object_update_new(object, launch_counts(result)) != 0) ||
        (with_exhibits && result->exhibits &&
         json_object_set_new(object, "exhibits", twin_exhibits_object(result->exhibits)) != 0)) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static void write_report(const twin_report *report, bool with_exhibits, twin_text *out)
{
    json_t *results = json_array();
    for (size_t i = 0; i < report->result_count; i++) {
        results = twin_json_append(results, result_object(&report->results[i], with_exhibits));
    }
    json_t *errors = json_array();
    for (size_t i = 0; i < report->error_count; i++) {
        errors = twin_json_append(
            errors, json_pack("{s:o,s:o}", "input", twin_json_text(report->errors[i].input),
                              "message", twin_json_text(report->errors[i].message)));
    }
    json_t *root = json_pack("{s:i,s:s,s:o,s:o}", "format", TWIN_REPORT_FORMAT, "version",
                             TWIN_VERSION_TEXT, "results", results, "errors", errors);
    twin_json_write(root, out);
}

void twin_report_write_json(const twin_report *report, twin_text *out)
{
    write_report(report, false, out);
}

void twin_report_write_record(const twin_report *report, twin_text *out)
{
    write_report(report, true, out);
}
