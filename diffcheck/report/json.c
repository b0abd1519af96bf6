/* The report as JSON, written and read (core/codec.h). A field that is there in one release stays
 * in the later ones, and a field that a release does not know is left for the one that does. */
#include "core/file.h"
#include "diffcheck/report/formats.h"

#include <resolv.h>

enum {
    TWIN_REPORT_FORMAT = 1
};

#define MOST_BYTES (UINT64_C(2) << 30)

static const char *const rerun_names[TWIN_RERUN_COUNT] = {
    [TWIN_RERUN_NOT_TRIED] = "not-tried", [TWIN_RERUN_SAME] = "same",
    [TWIN_RERUN_DIFFERENT] = "different", [TWIN_RERUN_RIGHT] = "right",
    [TWIN_RERUN_UNDECIDED] = "undecided", [TWIN_RERUN_FAILS] = "fails",
    [TWIN_RERUN_HANGS] = "hangs"};

static const char *const agreement_names[] = {"unknown", "identical", "close", "different"};

static void code_place(twin_node *node, twin_place *place, bool is_optional)
{
    if (!is_optional || twin_codec_has(TWIN_KEY(node, "file"), place->file && place->line)) {
        twin_codec_text(TWIN_KEY(node, "file"), &place->file);
        TWIN_CODEC_BETWEEN(TWIN_KEY(node, "line"), place->line, 0, UINT32_MAX);
        TWIN_CODEC_BETWEEN(TWIN_KEY(node, "column"), place->column, 0, UINT32_MAX);
    }
}

static void code_sample(twin_node *node, void *record)
{
    twin_sample *sample = record;
    twin_codec_object(node, TWIN_NAMES("path", "reference", "actual"));
    twin_codec_whole(TWIN_KEY(node, "element"), &sample->element);
    twin_codec_whole(TWIN_KEY(node, "offset"), &sample->offset);
    twin_codec_text(TWIN_KEY(node, "path"), &sample->path);
    twin_codec_text(TWIN_KEY(node, "reference"), &sample->reference);
    twin_codec_text(TWIN_KEY(node, "actual"), &sample->actual);
    sample->has_ulps = twin_codec_has(TWIN_KEY(node, "ulps"), sample->has_ulps);
    if (sample->has_ulps) {
        twin_codec_whole(TWIN_KEY(node, "ulps"), &sample->ulps);
    }
    twin_codec_text(TWIN_KEY(node, "allowed"), &sample->allowed);
}

static void code_difference(twin_node *node, void *record)
{
    twin_difference *self = record;
    twin_codec_object(node, TWIN_NAMES("buffer", "reference", "actual", "pattern"));
    twin_codec_text(TWIN_KEY(node, "buffer"), &self->buffer);
    twin_codec_text(TWIN_KEY(node, "reference"), &self->reference_side);
    twin_codec_text(TWIN_KEY(node, "actual"), &self->actual_side);
    twin_codec_whole(TWIN_KEY(node, "compared"), &self->compared);
    twin_codec_whole(TWIN_KEY(node, "differing"), &self->differing);
    twin_codec_whole(TWIN_KEY(node, "first"), &self->first);
    twin_codec_whole(TWIN_KEY(node, "last"), &self->last);
    twin_codec_text(TWIN_KEY(node, "pattern"), &self->pattern);
    TWIN_CODEC_ARRAY(TWIN_KEY(node, "samples"), code_sample, self->samples, self->sample_count);
    if (twin_codec_has(TWIN_KEY(node, "furthest"), self->worst.has_ulps)) {
        code_sample(TWIN_KEY(node, "furthest"), &self->worst);
    }
}

static void code_site(twin_node *node, void *record)
{
    twin_fault_site *site = record;
    twin_codec_object(node, TWIN_NAMES("function", "statement", "action"));
    code_place(node, &site->place, false);
    twin_codec_text(TWIN_KEY(node, "function"), &site->function);
    twin_codec_text(TWIN_KEY(node, "statement"), &site->statement);
    twin_codec_text(TWIN_KEY(node, "action"), &site->action);
}

static void code_size(twin_node *node, void *record)
{
    twin_codec_whole(node, record);
}

static void code_traced_value(twin_node *node, void *record)
{
    twin_traced_value *self = record;
    twin_codec_object(node, TWIN_NAMES("name", "type", "value"));
    code_place(node, &self->place, false);
    twin_codec_text(TWIN_KEY(node, "name"), &self->name);
    twin_codec_text(TWIN_KEY(node, "type"), &self->type);
    twin_codec_text(TWIN_KEY(node, "value"), &self->value);
}

static void code_departure(twin_node *node, void *record)
{
    static const char *const kinds[TWIN_DEPARTURE_KIND_COUNT] = {"value", "branch", "path",
                                                                 "store"};
    static const char *const causes[TWIN_CAUSE_COUNT] = {
        "unknown",           "no-effect", "fused",   "regrouped-sum",
        "regrouped-product", "32-bits",   "16-bits", "flushed"};
    static const char *const runs[] = {"different", "same"};
    twin_departure *self = record;
    size_t dims = TWIN_COUNT(self->group);
    twin_codec_object(node, TWIN_NAMES("kind", "function", "statement"));
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "kind"), self->kind, kinds);
    code_place(node, &self->place, false);
    twin_codec_text(TWIN_KEY(node, "function"), &self->function);
    twin_codec_text(TWIN_KEY(node, "statement"), &self->statement);
    TWIN_CODEC_ARRAY(TWIN_KEY(node, "work_item"), code_size, self->work_item, dims);
    TWIN_CODEC_ARRAY(TWIN_KEY(node, "group"), code_size, self->group, dims);
    if (self->kind == TWIN_DEPARTURE_STORE) {
        return;
    }
    twin_codec_count(TWIN_KEY(node, "iteration"), &self->iteration);
    twin_codec_text(TWIN_KEY(node, "name"), &self->name);
    twin_codec_text(TWIN_KEY(node, "type"), &self->type);
    twin_codec_text(TWIN_KEY(node, "reference"), &self->reference);
    twin_codec_text(TWIN_KEY(node, "actual"), &self->actual);
    twin_codec_text(TWIN_KEY(node, "allowed"), &self->allowed);
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "cause"), self->cause, causes);
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "recorded_run"), self->is_repeat, runs);
    TWIN_CODEC_LIST(TWIN_KEY(node, "operands"), code_traced_value, self->operands,
                    self->operand_count);
    TWIN_CODEC_LIST(TWIN_KEY(node, "trace"), code_traced_value, self->steps, self->step_count);
}

static void code_finding(twin_node *node, void *record)
{
    twin_finding *finding = record;
    twin_severity severity = node->json ? TWIN_SEVERITY_ERROR : twin_finding_severity(finding);
    twin_codec_object(node, TWIN_NAMES("kind", "message"));
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "kind"), finding->kind, twin_finding_kind_names);
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "severity"), severity, twin_severity_names);
    finding->is_warning = severity == TWIN_SEVERITY_WARNING;
    /* One with no verdict of its own has its result's. */
    const twin_node *owner =
        twin_codec_has(TWIN_KEY(node, "verdict"), true) ? node : node->parent->parent;
    TWIN_CODEC_CHOICE(TWIN_KEY(owner, "verdict"), finding->verdict, twin_verdict_names);
    code_place(node, &finding->place, true);
    twin_codec_text(TWIN_KEY(node, "message"), &finding->message);
    twin_codec_text(TWIN_KEY(node, "detail"), &finding->detail);
    TWIN_CODEC_OPTIONAL(TWIN_KEY(node, "difference"), code_difference, finding->difference);
    TWIN_CODEC_OPTIONAL(TWIN_KEY(node, "departure"), code_departure, finding->departure);
    twin_codec_text(TWIN_KEY(node, "variable"), &finding->variable);
    if (twin_codec_has(TWIN_KEY(node, "sites"), finding->site_count)) {
        TWIN_CODEC_LIST(TWIN_KEY(node, "sites"), code_site, finding->sites, finding->site_count);
    }
}

static void code_circumstances(twin_node *node, twin_result *result)
{
    twin_range *range = &result->range;
    twin_codec_text(TWIN_KEY(node, "device_version"), &result->device_version);
    twin_codec_text(TWIN_KEY(node, "driver_version"), &result->driver_version);
    twin_codec_text(TWIN_KEY(node, "platform"), &result->platform);
    if (twin_codec_has(TWIN_KEY(node, "global"), range->dims && range->global[0])) {
        TWIN_CODEC_ARRAY(TWIN_KEY(node, "global"), code_size, range->global, range->dims);
    }
    uint32_t local_dims = range->dims;
    if (twin_codec_has(TWIN_KEY(node, "local"), range->dims && range->local[0])) {
        TWIN_CODEC_ARRAY(TWIN_KEY(node, "local"), code_size, range->local, local_dims);
    }
    result->has_seed = twin_codec_has(TWIN_KEY(node, "seed"), result->has_seed);
    if (result->has_seed) {
        twin_codec_whole(TWIN_KEY(node, "seed"), &result->seed);
    }
    twin_codec_real(TWIN_KEY(node, "twin_seconds"), &result->twin_seconds);
    twin_codec_real(TWIN_KEY(node, "device_seconds"), &result->device_seconds);
    twin_codec_text(TWIN_KEY(node, "again"), &result->again);
    twin_codec_text(TWIN_KEY(node, "cause"), &result->cause);
    twin_codec_count(TWIN_KEY(node, "suppressed"), &result->suppressed);
    if (result->is_known) {
        twin_codec_put(TWIN_KEY(node, "in_baseline"), json_true());
    }
}

static void code_evidence(twin_node *node, twin_result *result)
{
    twin_coverage *coverage = &result->coverage;
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "evidence"), result->evidence, twin_evidence_names);
    if (twin_codec_has(TWIN_KEY(node, "gap"), result->gap)) {
        TWIN_CODEC_CHOICE(TWIN_KEY(node, "gap"), result->gap, twin_gap_names);
    }
    twin_codec_whole(TWIN_KEY(node, "examined"), &coverage->examined);
    twin_codec_whole(TWIN_KEY(node, "examined_in_part"), &coverage->examined_in_part);
    twin_codec_whole(TWIN_KEY(node, "groups"), &coverage->groups);
    twin_codec_whole(TWIN_KEY(node, "groups_examined"), &coverage->groups_examined);
    twin_codec_whole(TWIN_KEY(node, "unchecked"), &coverage->unchecked);
    twin_codec_whole(TWIN_KEY(node, "printed"), &coverage->records);
    if (twin_codec_has(TWIN_KEY(node, "repeated"), result->repeated)) {
        TWIN_CODEC_CHOICE(TWIN_KEY(node, "repeated"), result->repeated, rerun_names);
    }
    if (twin_codec_has(TWIN_KEY(node, "unoptimised"), result->unoptimised)) {
        TWIN_CODEC_CHOICE(TWIN_KEY(node, "unoptimised"), result->unoptimised, rerun_names);
    }
    if (result->launches) {
        twin_codec_whole(TWIN_KEY(node, "left_out"), &coverage->left_out);
        twin_codec_whole(TWIN_KEY(node, "tolerated"), &result->tolerated);
        twin_codec_whole(TWIN_KEY(node, "repaired"), &result->repaired);
    }
}

static void code_result(twin_node *node, void *record)
{
    twin_result *result = record;
    twin_codec_object(node, TWIN_NAMES("verdict", "kernel", "device"));
    twin_codec_text(TWIN_KEY(node, "case"), &result->case_name);
    twin_codec_text(TWIN_KEY(node, "kernel"), &result->kernel);
    twin_codec_text(TWIN_KEY(node, "device"), &result->device);
    result->recorded = twin_result_verdict(result);
    result->is_recorded = true;
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "verdict"), result->recorded, twin_verdict_names);
    twin_codec_count(TWIN_KEY(node, "launches"), &result->launches);
    twin_codec_count(TWIN_KEY(node, "first_launch"), &result->first_launch);
    twin_codec_text(TWIN_KEY(node, "reason"), &result->reason);
    TWIN_CODEC_LIST(TWIN_KEY(node, "findings"), code_finding, result->findings,
                    result->finding_count);
    TWIN_CODEC_CHOICE(TWIN_KEY(node, "outputs"), result->agreement, agreement_names);
    twin_codec_whole(TWIN_KEY(node, "compared"), &result->coverage.compared);
    code_circumstances(node, result);
    code_place(node, &result->place, true);
    code_evidence(node, result);
}

/* The exhibits, which only a record has: by it they pass from one process to another. */

static void code_line(twin_node *node, void *record)
{
    twin_codec_text(node, (const char **)record);
}

static void code_excerpt(twin_node *node, void *record)
{
    twin_excerpt *self = record;
    twin_codec_object(node, TWIN_NAMES("file", "line", "first_line"));
    twin_codec_text(TWIN_KEY(node, "file"), &self->file);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "line"), self->line, 1, UINT32_MAX);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "first_line"), self->first_line, 1, self->line);
    TWIN_CODEC_ARRAY(TWIN_KEY(node, "lines"), code_line, self->lines, self->line_count);
    if (self->line - self->first_line >= self->line_count) {
        twin_node_refuse(node, "these are not the lines round line %u", self->line);
    }
}

/* The record is the picture, and the node's index says which of its views. */
static void code_view(twin_node *node, void *record)
{
    twin_picture *picture = record;
    const size_t size = (size_t)picture->width * picture->height * sizeof **picture->views;
    void *room = twin_arena_alloc(node->arena, 2 * size + 1, 1);
    if (node->document->is_being_written) {
        b64_ntop(*picture->views[node->index], size, room, 2 * size + 1);
        twin_codec_put(node, json_string(room));
    } else if (b64_pton(twin_node_string(node, ""), room, size + 1) == (int)size) {
        picture->views[node->index] = room;
    } else {
        twin_node_refuse(node, "this is not %zu bytes in Base64", size);
    }
}

static void code_picture(twin_node *node, void *record)
{
    twin_picture *self = record;
    twin_codec_object(node, TWIN_NAMES("buffer", "columns", "rows", "width", "height"));
    twin_codec_text(TWIN_KEY(node, "buffer"), &self->buffer);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "columns"), self->columns, 1, UINT64_MAX);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "rows"), self->rows, 1, UINT64_MAX);
    twin_codec_real(TWIN_KEY(node, "black"), &self->black);
    twin_codec_real(TWIN_KEY(node, "white"), &self->white);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "width"), self->width, 1, TWIN_PICTURE_SIDE);
    TWIN_CODEC_BETWEEN(TWIN_KEY(node, "height"), self->height, 1, TWIN_PICTURE_SIDE);
    if (twin_codec_array(TWIN_KEY(node, "views"), code_view, self, TWIN_VIEW_COUNT, TWIN_VIEW_COUNT,
                         0) < TWIN_VIEW_COUNT) {
        twin_node_refuse(node, "a picture has %d views", TWIN_VIEW_COUNT);
    }
}

static void code_exhibits(twin_node *node, void *record)
{
    twin_exhibits *self = record;
    twin_codec_object(node, NULL, 0);
    TWIN_CODEC_LIST(TWIN_KEY(node, "excerpts"), code_excerpt, self->excerpts, self->excerpt_count);
    TWIN_CODEC_LIST(TWIN_KEY(node, "pictures"), code_picture, self->pictures, self->picture_count);
}

static void code_exhibited_result(twin_node *node, void *record)
{
    twin_result *result = record;
    code_result(node, result);
    TWIN_CODEC_OPTIONAL(TWIN_KEY(node, "exhibits"), code_exhibits, result->exhibits);
}

/* The whole. */

static void code_error(twin_node *node, void *record)
{
    twin_report_error *error = record;
    twin_codec_object(node, TWIN_NAMES("input", "message"));
    twin_codec_text(TWIN_KEY(node, "input"), &error->input);
    twin_codec_text(TWIN_KEY(node, "message"), &error->message);
}

typedef struct report_writer {
    twin_report report;
    twin_codec *result;
} report_writer;

static void write_report(twin_node *root, void *context)
{
    report_writer *self = context;
    twin_report *report = &self->report;
    twin_codec_put(
        root, json_pack("{s:i,s:s}", "format", TWIN_REPORT_FORMAT, "version", TWIN_VERSION_TEXT));
    TWIN_CODEC_LIST(TWIN_KEY(root, "results"), self->result, report->results, report->result_count);
    TWIN_CODEC_LIST(TWIN_KEY(root, "errors"), code_error, report->errors, report->error_count);
}

void twin_report_write_json(const twin_report *report, twin_text *out)
{
    twin_codec_write(out, write_report, &(report_writer){*report, code_result});
}

void twin_report_write_record(const twin_report *report, twin_text *out)
{
    twin_codec_write(out, write_report, &(report_writer){*report, code_exhibited_result});
}

/* Each result is read into its own arena. */
static void read_report(twin_node *root, void *context)
{
    twin_report *report = context;
    const twin_node *results = TWIN_KEY(root, "results"), *errors = TWIN_KEY(root, "errors");
    if (!results->json) {
        twin_node_refuse(root, "this is no report of cltwin's: it has no \"results\"");
    }
    twin_node_require(TWIN_KEY(root, "format"));
    twin_node_check_format(root, "report", TWIN_REPORT_FORMAT);
    for (size_t i = 0; i < twin_node_length(results, "a list"); i++) {
        twin_arena_require(root->arena, twin_report_add(report, &(twin_result){0}));
        twin_result *result = &report->results[report->result_count - 1];
        twin_node *item = TWIN_ITEM(results, i);
        item->arena = &result->arena;
        twin_arena_require(root->arena, twin_node_guard(item, code_exhibited_result, result));
    }
    for (size_t i = 0; i < twin_node_length(errors, "a list"); i++) {
        twin_report_error error = {0};
        code_error(TWIN_ITEM(errors, i), &error);
        twin_arena_require(root->arena, twin_report_add_error(report, error.input, error.message));
    }
}

twin_status twin_report_parse(twin_report *report, twin_source_file file)
{
    const size_t result_count = report->result_count, error_count = report->error_count;
    twin_status status = twin_codec_read(file, read_report, report);
    if (status != TWIN_OK) {
        while (report->result_count > result_count) {
            twin_result_release(&report->results[--report->result_count]);
        }
        report->error_count = error_count;
    }
    return status;
}

twin_status twin_report_read(twin_report *report, const char *path)
{
    twin_text text = {0};
    twin_status status = twin_file_read(&text, path, MOST_BYTES);
    if (status == TWIN_OK) {
        status = twin_report_parse(report,
                                   (twin_source_file){path, twin_text_string(&text), text.length});
    }
    twin_text_release(&text);
    return status;
}
