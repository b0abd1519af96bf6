/* Reading a JSON report back. Fields that it does not know are left for the release that does. */
#include "diffcheck/case/node.h"
#include "diffcheck/report/formats.h"

#include <string.h>

#define MOST_BYTES (UINT64_C(2) << 30)

static const char *text_at(const twin_node *object, const char *key)
{
    twin_node node = twin_node_get(object, key);
    return node.json ? twin_arena_format(node.reader->arena, "%s", twin_node_string(&node)) : NULL;
}

static const char *required_text_at(const twin_node *object, const char *key)
{
    twin_node_require(object, key);
    return text_at(object, key);
}

static uint64_t count_at(const twin_node *object, const char *key)
{
    twin_node node = twin_node_get(object, key);
    return node.json ? twin_node_size(&node, 0) : 0;
}

static double seconds_at(const twin_node *object, const char *key)
{
    twin_node node = twin_node_get(object, key);
    return node.json ? twin_node_number(&node).real : 0;
}

/* The index of a key's value among `names`, or `absent`. */
static size_t choice_at(const twin_node *object, const char *key, const char *const *names,
                        size_t count, size_t absent)
{
    twin_node node = twin_node_get(object, key);
    return node.json ? twin_node_choice(&node, names, count) : absent;
}

#define CHOICE_AT(object, key, names, absent)                                                      \
    choice_at(object, key, names, TWIN_COUNT(names), absent)

static twin_place read_place(const twin_node *object)
{
    return (twin_place){text_at(object, "file"), (uint32_t)count_at(object, "line"),
                        (uint32_t)count_at(object, "column")};
}

static twin_sample read_sample(const twin_node *object)
{
    return (twin_sample){.element = count_at(object, "element"),
                         .path = required_text_at(object, "path"),
                         .reference = required_text_at(object, "reference"),
                         .actual = required_text_at(object, "actual"),
                         .has_ulps = json_object_get(object->json, "ulps") != NULL,
                         .ulps = count_at(object, "ulps"),
                         .allowed = text_at(object, "allowed")};
}

static const twin_difference *read_difference(const twin_node *object)
{
    twin_difference difference = {.buffer = required_text_at(object, "buffer"),
                                  .reference_side = required_text_at(object, "reference"),
                                  .actual_side = required_text_at(object, "actual"),
                                  .compared = count_at(object, "compared"),
                                  .differing = count_at(object, "differing"),
                                  .first = count_at(object, "first"),
                                  .last = count_at(object, "last"),
                                  .pattern = required_text_at(object, "pattern")};
    twin_node samples = twin_node_list(object, "samples");
    twin_node furthest = twin_node_get(object, "furthest");
    for (size_t i = 0; i < json_array_size(samples.json) && i < TWIN_MAX_SAMPLES; i++) {
        twin_node item = twin_node_item(&samples, i);
        difference.samples[difference.sample_count++] = read_sample(&item);
    }
    if (furthest.json) {
        difference.worst = read_sample(&furthest);
    }
    return twin_arena_copy(object->reader->arena, &difference, sizeof difference);
}

static twin_finding read_finding(const twin_node *object, twin_verdict usual)
{
    twin_node_require(object, "kind");
    twin_node difference = twin_node_get(object, "difference");
    twin_node list = twin_node_list(object, "sites");
    size_t count = json_array_size(list.json);
    twin_fault_site *sites = TWIN_NEW_ARRAY(object->reader->arena, twin_fault_site, count);
    for (size_t i = 0; i < count; i++) {
        twin_node item = twin_node_item(&list, i);
        sites[i] = (twin_fault_site){read_place(&item), required_text_at(&item, "function"),
                                     required_text_at(&item, "statement"),
                                     required_text_at(&item, "action")};
    }
    return (twin_finding){
        .kind = (twin_finding_kind)CHOICE_AT(object, "kind", twin_finding_kind_names, 0),
        .verdict = (twin_verdict)CHOICE_AT(object, "verdict", twin_verdict_names, usual),
        .is_warning =
            CHOICE_AT(object, "severity", twin_severity_names, 0) == TWIN_SEVERITY_WARNING,
        .place = read_place(object),
        .message = required_text_at(object, "message"),
        .detail = text_at(object, "detail"),
        .difference = difference.json ? read_difference(&difference) : NULL,
        .sites = sites,
        .site_count = count,
        .variable = text_at(object, "variable")};
}

static uint32_t read_sizes(const twin_node *object, const char *key, uint64_t out[3])
{
    twin_node list = twin_node_list(object, key);
    uint32_t count = 0;
    for (; count < json_array_size(list.json) && count < 3; count++) {
        twin_node item = twin_node_item(&list, count);
        out[count] = twin_node_size(&item, 0);
    }
    return count;
}

static void read_evidence(const twin_node *object, twin_result *result)
{
    result->agreement = (twin_agreement)CHOICE_AT(object, "outputs", twin_agreement_names, 0);
    result->evidence = (twin_evidence)CHOICE_AT(object, "evidence", twin_evidence_names, 0);
    result->gap = (twin_gap)CHOICE_AT(object, "gap", twin_gap_names, 0);
    result->repeated = (twin_rerun)CHOICE_AT(object, "repeated", twin_rerun_names, 0);
    result->unoptimised = (twin_rerun)CHOICE_AT(object, "unoptimised", twin_rerun_names, 0);
    result->coverage = (twin_coverage){.examined = count_at(object, "examined"),
                                       .examined_in_part = count_at(object, "examined_in_part"),
                                       .left_out = count_at(object, "left_out"),
                                       .groups = count_at(object, "groups"),
                                       .groups_examined = count_at(object, "groups_examined"),
                                       .compared = count_at(object, "compared"),
                                       .unchecked = count_at(object, "unchecked"),
                                       .records = count_at(object, "printed")};
}

static void read_circumstances(const twin_node *object, twin_result *result)
{
    result->device_version = text_at(object, "device_version");
    result->driver_version = text_at(object, "driver_version");
    result->platform = text_at(object, "platform");
    result->range.dims = read_sizes(object, "global", result->range.global);
    read_sizes(object, "local", result->range.local);
    result->has_seed = json_object_get(object->json, "seed") != NULL;
    result->seed = count_at(object, "seed");
    result->twin_seconds = seconds_at(object, "twin_seconds");
    result->device_seconds = seconds_at(object, "device_seconds");
    result->again = text_at(object, "again");
    result->cause = text_at(object, "cause");
    result->suppressed = count_at(object, "suppressed");
    result->launches = count_at(object, "launches");
    result->first_launch = count_at(object, "first_launch");
    result->tolerated = count_at(object, "tolerated");
    result->repaired = count_at(object, "repaired");
}

/* The node's reader has the result's arena. */
static void read_result(const twin_node *object, twin_result *result)
{
    twin_node_require(object, "verdict");
    twin_node findings = twin_node_list(object, "findings");
    twin_node exhibits = twin_node_get(object, "exhibits");
    result->is_recorded = true;
    result->recorded = (twin_verdict)CHOICE_AT(object, "verdict", twin_verdict_names, 0);
    result->case_name = text_at(object, "case");
    result->kernel = required_text_at(object, "kernel");
    result->device = required_text_at(object, "device");
    result->place = read_place(object);
    result->reason = text_at(object, "reason");
    for (size_t i = 0; i < json_array_size(findings.json); i++) {
        twin_node item = twin_node_item(&findings, i);
        TWIN_PUSH(&result->arena, result->findings, result->finding_count,
                  read_finding(&item, result->recorded));
    }
    read_evidence(object, result);
    read_circumstances(object, result);
    result->exhibits = exhibits.json ? twin_exhibits_read(&exhibits) : NULL;
}

static void check(const twin_reader *reader, twin_status status)
{
    if (status != TWIN_OK) {
        twin_arena_escape(reader->arena, status);
    }
}

static void read_report(const twin_node *root, twin_report *report)
{
    const twin_reader *reader = root->reader;
    if (!json_object_get(root->json, "results")) {
        twin_node_refuse(root, "this is no report of cltwin's: it has no \"results\"");
    }
    twin_node format = twin_node_require(root, "format");
    if (twin_node_size(&format, 1) > TWIN_REPORT_FORMAT) {
        twin_node_refuse(&format, "this report needs a newer cltwin: this one reads format %d",
                         TWIN_REPORT_FORMAT);
    }
    twin_node results = twin_node_list(root, "results");
    for (size_t i = 0; i < json_array_size(results.json); i++) {
        check(reader, twin_report_add(report, &(twin_result){0}));
        twin_result *result = &report->results[report->result_count - 1];
        twin_reader own = {.arena = &result->arena, .path = reader->path};
        twin_node item = twin_node_item(&results, i);
        item.reader = &own;
        result->arena.escape = reader->arena->escape;
        read_result(&item, result);
        result->arena.escape = NULL;
    }
    twin_node errors = twin_node_list(root, "errors");
    for (size_t i = 0; i < json_array_size(errors.json); i++) {
        twin_node item = twin_node_item(&errors, i);
        check(reader, twin_report_add_error(report, required_text_at(&item, "input"),
                                            required_text_at(&item, "message")));
    }
}

static twin_status read_guarded(const twin_node *root, twin_report *report)
{
    jmp_buf escape;
    root->reader->arena->escape = &escape;
    int jumped = setjmp(escape);
    if (!jumped) {
        read_report(root, report);
    }
    root->reader->arena->escape = NULL;
    return (twin_status)jumped;
}

twin_status twin_report_read(twin_report *report, const char *path)
{
    size_t result_count = report->result_count;
    size_t error_count = report->error_count;
    twin_arena arena = {0};
    twin_reader reader = {.arena = &arena, .path = path};
    twin_node root = {.reader = &reader};
    twin_status status = twin_reader_parse(&reader, MOST_BYTES, &root.json);
    status = status == TWIN_OK ? read_guarded(&root, report) : status;
    if (status != TWIN_OK) {
        while (report->result_count > result_count) {
            twin_result_release(&report->results[--report->result_count]);
        }
        report->error_count = error_count;
    }
    json_decref(root.json);
    twin_arena_release(&arena);
    return status;
}
