/* The report as SARIF 2.1.0, which code-review tools show beside the lines that it names. */
#include "core/map.h"
#include "diffcheck/report/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define BASE_ID "%SRCROOT%"
#define INCONCLUSIVE_ID "inconclusive"

/* A rule for each kind of finding. */
static const char *const rules[] = {
    [TWIN_FINDING_NOTE] = "Something to know about the check",
    [TWIN_FINDING_ORDER_DEPENDENT] = "The result depends on the order of atomic operations",
    [TWIN_FINDING_WRONG_RESULT] = "The device's result differs from the twin's",
    [TWIN_FINDING_CRASH] = "The launch crashed or failed",
    [TWIN_FINDING_HANG] = "The launch did not end",
    [TWIN_FINDING_BUILD_FAILURE] = "The program does not build on a device",
    [TWIN_FINDING_DATA_RACE] = "Work-items access one place with nothing to order them",
    [TWIN_FINDING_OUT_OF_BOUNDS] = "An access lies outside its buffer or array",
    [TWIN_FINDING_UNINITIALIZED] = "A value is used that was never set",
    [TWIN_FINDING_MISALIGNED] = "An address is not aligned for its type",
    [TWIN_FINDING_BARRIER_DIVERGENCE] = "Not all work-items of a group reach a barrier",
    [TWIN_FINDING_INDEX_OVERFLOW] = "An index overflows its signed type",
    [TWIN_FINDING_UNDEFINED_VALUE] = "An undefined value reaches an output, branch or address",
    [TWIN_FINDING_LAYOUT_MISMATCH] = "The host and the kernel lay a type out differently",
    [TWIN_FINDING_ADDRESS_WIDTH] = "The result depends on the width of addresses",
    [TWIN_FINDING_LOCKSTEP] = "The kernel is right only where work-items run in lock-step",
    [TWIN_FINDING_FORWARD_PROGRESS] = "Work-items wait for others that need not be running",
    [TWIN_FINDING_IMPLEMENTATION_DEFINED] = "The result depends on a choice left to the device",
    [TWIN_FINDING_ALIASING] = "Memory is accessed in two ways that a compiler may take to be apart",
};

typedef struct sarif_writer {
    const twin_result *result; /* the one being written */
    char *root;                /* the current folder, or NULL */
    twin_arena arena;
    twin_map written; /* the keys of the findings so far */
} sarif_writer;

static const char *level_of(const twin_finding *finding)
{
    bool is_certain =
        finding->verdict == TWIN_VERDICT_KERNEL_BUG || finding->verdict == TWIN_VERDICT_DEVICE_BUG;
    twin_severity severity = twin_finding_severity(finding);
    return twin_severity_name(severity == TWIN_SEVERITY_ERROR && !is_certain ? TWIN_SEVERITY_WARNING
                                                                             : severity);
}

static json_t *take_text(twin_text *text)
{
    json_t *string = text->failed ? NULL : twin_json_text(twin_text_string(text));
    twin_text_release(text);
    return string;
}

/* RFC 3986. A colon is encoded too, or a first segment could pass for a scheme. */
static void add_uri(twin_text *out, const char *path)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
    twin_text_add(out, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        if (strchr(plain, *path)) {
            twin_text_append(out, path, 1);
        } else {
            twin_text_format(out, "%%%02X", (unsigned char)*path);
        }
    }
}

/* Relative to the current folder for a file below it, and for one that is not on disk. */
static json_t *file_uri(const sarif_writer *self, const char *file)
{
    char *real = realpath(file, NULL);
    const char *path = real ? real : file;
    size_t length = self->root ? strlen(self->root) : 0;
    if (length && strncmp(path, self->root, length) == 0 && path[length] == '/') {
        path += length + 1;
    }
    twin_text uri = {0};
    add_uri(&uri, path);
    free(real);
    return take_text(&uri);
}

static json_t *artifact(const sarif_writer *self, const char *file)
{
    json_t *uri = file_uri(self, file);
    bool is_relative = uri && strncmp(json_string_value(uri), "file:", strlen("file:")) != 0;
    return json_pack("{s:o,s:s*}", "uri", uri, "uriBaseId", is_relative ? BASE_ID : NULL);
}

/* Our columns count bytes, and SARIF's characters. */
static json_t *region(const sarif_writer *self, twin_place place)
{
    const twin_excerpt *excerpt = twin_exhibits_excerpt(self->result, place);
    const char *line = excerpt ? twin_excerpt_line(excerpt) : "";
    json_int_t column = place.column;
    for (uint32_t i = 0; i + 1 < place.column && line[i]; i++) {
        column -= (line[i] & 0xC0) == 0x80;
    }
    return json_pack("{s:I,s:o*}", "startLine", (json_int_t)place.line, "startColumn",
                     column ? json_integer(column) : NULL);
}

static json_t *message(json_t *text)
{
    return json_pack("{s:o}", "text", text);
}

static json_t *location(const sarif_writer *self, const twin_fault_site *site)
{
    json_t *physical = NULL;
    if (site->place.file && site->place.line) {
        physical = json_pack("{s:o,s:o}", "artifactLocation", artifact(self, site->place.file),
                             "region", region(self, site->place));
    }
    return json_pack("{s:o*,s:[{s:o,s:s}],s:o*}", "physicalLocation", physical, "logicalLocations",
                     "name", twin_json_text(site->function), "kind", "function", "message",
                     site->action ? message(twin_json_text(site->action)) : NULL);
}

static json_t *related_locations(const sarif_writer *self, const twin_finding *finding)
{
    json_t *list = finding->site_count ? json_array() : NULL;
    for (size_t i = 0; i < finding->site_count; i++) {
        json_t *related = location(self, &finding->sites[i]);
        json_object_set_new(related, "id", json_integer((json_int_t)i));
        list = twin_json_append(list, related);
    }
    return list;
}

static twin_fault_site main_site(const sarif_writer *self, const twin_finding *finding)
{
    const char *function = finding->site_count ? finding->sites[0].function : self->result->kernel;
    return (twin_fault_site){.place = finding->place, .function = function};
}

static bool is_the_sources(const twin_finding *finding)
{
    return finding->site_count && finding->verdict != TWIN_VERDICT_DEVICE_BUG &&
           finding->verdict != TWIN_VERDICT_MISMATCH;
}

static void add_without_spaces(twin_text *out, const char *text)
{
    for (; *text; text++) {
        twin_text_append(out, text, !strchr(" \t", *text));
    }
    twin_text_add(out, "\n");
}

/* The same while lines move, values change and the checkout lies elsewhere. What is wrong in the
 * source is one finding, whatever the case and the device. */
static uint64_t fingerprint(const sarif_writer *self, const twin_finding *finding)
{
    const twin_result *result = self->result;
    const twin_excerpt *excerpt = twin_exhibits_excerpt(result, finding->place);
    json_t *uri = file_uri(self, finding->place.file ? finding->place.file : "");
    twin_text key = {0};
    twin_text_format(&key, "%s\n%s\n%s\n", twin_finding_kind_name(finding->kind),
                     uri ? json_string_value(uri) : "", main_site(self, finding).function);
    add_without_spaces(&key, excerpt ? twin_excerpt_line(excerpt) : "");
    for (size_t i = 0; i < finding->site_count; i++) {
        add_without_spaces(&key, finding->sites[i].statement);
    }
    if (!is_the_sources(finding)) {
        twin_text_format(&key, "%s\n%s\n", result->case_name ? result->case_name : "",
                         result->device);
    }
    if (finding->difference) {
        twin_text_format(&key, "%s\n%s\n%s\n", finding->difference->buffer,
                         finding->difference->reference_side, finding->difference->actual_side);
    }
    uint64_t hash = XXH3_64bits(twin_text_string(&key), key.length);
    twin_text_release(&key);
    json_decref(uri);
    return hash;
}

static bool is_repeat(sarif_writer *self, const twin_finding *finding, uint64_t hash)
{
    const uint64_t key[] = {hash, finding->place.line, finding->place.column,
                            XXH3_64bits(finding->message, strlen(finding->message))};
    void **seen = twin_map_slot(&self->written, &self->arena, key, sizeof key);
    bool repeats = seen && *seen;
    if (seen) {
        *seen = self;
    }
    return repeats;
}

/* In a message, brackets could be taken for a link (3.11.6), and braces for a placeholder (3.11.5).
 * Only `](` makes a link, so an index such as `a[3]` stays as it is. */
static json_t *plain_message(twin_text *text)
{
    twin_text escaped = {.failed = text->failed};
    for (const char *at = twin_text_string(text); *at; at++) {
        twin_text_add(&escaped, at[0] == ']' && at[1] == '(' ? "\\" : "");
        twin_text_append(&escaped, at, 1);
        twin_text_append(&escaped, at, *at == '{' || *at == '}');
    }
    twin_text_release(text);
    return message(take_text(&escaped));
}

static json_t *finding_message(const twin_result *result, const twin_finding *finding)
{
    twin_text text = {0};
    if (finding->verdict != TWIN_VERDICT_MATCH) {
        twin_text_format(&text, "%s: ", twin_verdict_name(finding->verdict));
    }
    twin_text_add(&text, finding->message);
    if (!is_the_sources(finding)) {
        twin_text_format(&text, " (on %s)", result->device);
    }
    if (finding->detail) {
        twin_text_format(&text, "\n%s", finding->detail);
    }
    return plain_message(&text);
}

static json_t *finding_object(const sarif_writer *self, const twin_finding *finding, uint64_t hash)
{
    const twin_result *result = self->result;
    twin_fault_site site = main_site(self, finding);
    json_t *properties =
        json_pack("{s:s,s:o*,s:o,s:o,s:o*}", "verdict", twin_verdict_name(finding->verdict), "case",
                  twin_json_text(result->case_name), "kernel", twin_json_text(result->kernel),
                  "device", twin_json_text(result->device), "again", twin_json_text(result->again));
    return json_pack("{s:s*,s:s,s:s,s:o,s:[o],s:o*,s:{s:o},s:o}", "baselineState",
                     result->is_known ? "unchanged" : NULL, "ruleId",
                     twin_finding_kind_name(finding->kind), "level", level_of(finding), "message",
                     finding_message(result, finding), "locations", location(self, &site),
                     "relatedLocations", related_locations(self, finding), "partialFingerprints",
                     "cltwin/v1", json_sprintf("%016" PRIx64, hash), "properties", properties);
}

/* Code-review tools show results and no notifications, so what went unchecked is a result too. */
static json_t *inconclusive_object(const sarif_writer *self)
{
    const twin_result *result = self->result;
    twin_text text = {0};
    twin_text_format(&text, "inconclusive: %s (on %s)", result->reason ? result->reason : "",
                     result->device);
    twin_fault_site site = {.place = result->place, .function = result->kernel};
    return json_pack("{s:s,s:s,s:o,s:[o],s:{s:s,s:s,s:o*,s:o,s:o,s:o*}}", "ruleId", INCONCLUSIVE_ID,
                     "level", "warning", "message", plain_message(&text), "locations",
                     location(self, &site), "properties", "verdict", INCONCLUSIVE_ID, "gap",
                     twin_gap_name(result->gap), "case", twin_json_text(result->case_name),
                     "kernel", twin_json_text(result->kernel), "device",
                     twin_json_text(result->device), "again", twin_json_text(result->again));
}

/* A note with no place says nothing about the code. */
static json_t *result_list(sarif_writer *self, const twin_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->result_count; i++) {
        self->result = &report->results[i];
        if (twin_result_verdict(self->result) == TWIN_VERDICT_INCONCLUSIVE) {
            list = twin_json_append(list, inconclusive_object(self));
        }
        for (size_t j = 0; j < self->result->finding_count; j++) {
            const twin_finding *finding = &self->result->findings[j];
            uint64_t hash = fingerprint(self, finding);
            if ((finding->verdict != TWIN_VERDICT_MATCH || finding->place.line) &&
                !is_repeat(self, finding, hash)) {
                list = twin_json_append(list, finding_object(self, finding, hash));
            }
        }
    }
    return list;
}

static json_t *rule_list(void)
{
    json_t *list = json_array();
    for (twin_finding_kind kind = 0; kind < TWIN_COUNT(rules); kind++) {
        list = twin_json_append(list, json_pack("{s:s,s:{s:s}}", "id", twin_finding_kind_name(kind),
                                                "shortDescription", "text", rules[kind]));
    }
    return twin_json_append(list,
                            json_pack("{s:s,s:{s:s}}", "id", INCONCLUSIVE_ID, "shortDescription",
                                      "text", "Values or work-groups went unchecked"));
}

static json_t *add_notification(json_t *list, const char *level, twin_text *text)
{
    return twin_json_append(list,
                            json_pack("{s:s,s:o}", "level", level, "message", plain_message(text)));
}

/* What was not checked must not pass for clean. */
static json_t *invocation(const twin_report *report)
{
    json_t *list = json_array();
    twin_text text = {0};
    for (size_t i = 0; i < report->error_count; i++) {
        twin_text_add(&text, report->errors[i].message);
        list = add_notification(list, "error", &text);
    }
    for (size_t i = 0; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        if (twin_result_verdict(result) == TWIN_VERDICT_SKIPPED) {
            twin_text_format(&text, "%s was skipped on %s: %s", result->kernel, result->device,
                             result->reason);
            list = add_notification(list, "warning", &text);
        }
    }
    return json_pack("{s:b,s:o}", "executionSuccessful", report->error_count == 0,
                     "toolExecutionNotifications", list);
}

static json_t *base_ids(const sarif_writer *self)
{
    if (!self->root) {
        return NULL;
    }
    twin_text uri = {0};
    add_uri(&uri, self->root);
    twin_text_add(&uri, self->root[1] ? "/" : "");
    return json_pack("{s:{s:o}}", BASE_ID, "uri", take_text(&uri));
}

void twin_report_write_sarif(const twin_report *report, twin_text *out)
{
    sarif_writer self = {.root = realpath(".", NULL)};
    json_t *tool = json_pack("{s:{s:s,s:s,s:o}}", "driver", "name", "cltwin", "version",
                             TWIN_VERSION_TEXT, "rules", rule_list());
    json_t *run = json_pack("{s:o,s:[o],s:o*,s:s,s:o}", "tool", tool, "invocations",
                            invocation(report), "originalUriBaseIds", base_ids(&self), "columnKind",
                            "unicodeCodePoints", "results", result_list(&self, report));
    twin_json_write(json_pack("{s:s,s:s,s:[o]}", "$schema",
                              "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                              "sarif-schema-2.1.0.json",
                              "version", "2.1.0", "runs", run),
                    out);
    twin_arena_release(&self.arena);
    free(self.root);
}
