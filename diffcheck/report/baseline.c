/* Telling the findings that an earlier report has from new ones. A finding stays the same while its
 * lines move or are indented, and while values and the checkout's place change. */
#include "core/map.h"
#include "diffcheck/report/report.h"

#include <string.h>

static void add_word(twin_text *key, const char *text)
{
    for (; text && *text; text++) {
        twin_text_append(key, text, !strchr(" \t\r\n", *text));
    }
    twin_text_add(key, "\n");
}

/* For the result's gap if `finding` is NULL. A fault of the source is the same on every device. */
static twin_text key_of(const twin_result *result, const twin_finding *finding)
{
    twin_text key = {0};
    add_word(&key, result->kernel);
    if (!finding || !finding->site_count) {
        add_word(&key, result->case_name);
        add_word(&key, result->device);
    }
    if (!finding) {
        add_word(&key, twin_gap_name(result->gap));
        return key;
    }
    add_word(&key, twin_verdict_name(finding->verdict));
    add_word(&key, twin_finding_kind_name(finding->kind));
    add_word(&key, finding->variable);
    for (size_t i = 0; i < finding->site_count; i++) {
        add_word(&key, finding->sites[i].function);
        add_word(&key, finding->sites[i].statement);
    }
    return key;
}

typedef struct key_set {
    twin_arena arena;
    twin_map keys;
} key_set;

/* Whether the set has the key, which `adds` first puts there. A lack of memory makes it new. */
static bool has(key_set *set, twin_text key, bool adds)
{
    void **slot =
        adds && !key.failed ? twin_map_slot(&set->keys, &set->arena, key.data, key.length) : NULL;
    if (slot) {
        *slot = set;
    }
    bool found = !key.failed && twin_map_get(&set->keys, key.data, key.length);
    twin_text_release(&key);
    return found;
}

static bool has_result(key_set *set, const twin_result *result, bool adds)
{
    if (!twin_result_is_failure(result)) {
        return twin_result_needs_attention(result) && has(set, key_of(result, NULL), adds);
    }
    bool has_all = true;
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_finding *finding = &result->findings[i];
        if (twin_finding_severity(finding) == TWIN_SEVERITY_ERROR) {
            has_all &= has(set, key_of(result, finding), adds);
        }
    }
    return has_all;
}

void twin_report_mark_known(twin_report *report, const twin_report *baseline)
{
    key_set set = {0};
    for (size_t i = 0; i < baseline->result_count; i++) {
        has_result(&set, &baseline->results[i], true);
    }
    for (size_t i = 0; baseline->result_count && i < report->result_count; i++) {
        report->results[i].is_known = has_result(&set, &report->results[i], false);
    }
    twin_arena_release(&set.arena);
}
