/* Collecting what a check establishes. */
#include "diffcheck/check/result.h"

twin_severity twin_finding_severity(const twin_finding *finding)
{
    if (finding->verdict == TWIN_VERDICT_MATCH) {
        return TWIN_SEVERITY_NOTE;
    }
    return finding->is_warning ? TWIN_SEVERITY_WARNING : TWIN_SEVERITY_ERROR;
}

/* A fault of the kernel explains a difference, so it outranks what the difference suggests. */
static int gravity(const twin_finding *finding)
{
    static const int ranks[TWIN_VERDICT_COUNT] = {[TWIN_VERDICT_MISMATCH] = 2,
                                                  [TWIN_VERDICT_DEVICE_BUG] = 3,
                                                  [TWIN_VERDICT_NON_PORTABLE] = 4,
                                                  [TWIN_VERDICT_KERNEL_BUG] = 5};
    return finding->is_warning ? 1 : ranks[finding->verdict];
}

TWIN_PRINTF(2, 0) static const char *vformat(twin_result *result, const char *format, va_list args)
{
    const char *text = twin_arena_vformat(&result->arena, format, args);
    result->failed |= !text;
    return text ? text : "";
}

const char *twin_result_format(twin_result *result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = vformat(result, format, args);
    va_end(args);
    return text;
}

static const char *copy(twin_result *result, const char *text)
{
    return text ? twin_result_format(result, "%s", text) : NULL;
}

static const twin_fault_site *copy_sites(twin_result *result, const twin_finding *finding)
{
    twin_fault_site *sites = TWIN_NEW_ARRAY(&result->arena, twin_fault_site, finding->site_count);
    result->failed |= !sites;
    for (size_t i = 0; sites && i < finding->site_count; i++) {
        const twin_fault_site *site = &finding->sites[i];
        sites[i] = (twin_fault_site){site->place, copy(result, site->function),
                                     copy(result, site->statement), copy(result, site->action)};
        sites[i].place.file = copy(result, site->place.file);
    }
    return sites;
}

void twin_result_add(twin_result *result, const twin_finding *finding)
{
    twin_finding own = *finding;
    own.place.file = copy(result, finding->place.file);
    own.message = copy(result, finding->message);
    own.detail = copy(result, finding->detail);
    own.variable = copy(result, finding->variable);
    own.sites = finding->site_count ? copy_sites(result, finding) : NULL;
    own.site_count = own.sites ? finding->site_count : 0;
    twin_finding *findings =
        twin_arena_grow(&result->arena, result->findings, result->finding_count, sizeof own);
    if (!findings) {
        result->failed = true;
        return;
    }
    size_t at = result->finding_count++;
    for (; at > 0 && gravity(&findings[at - 1]) < gravity(&own); at--) {
        findings[at] = findings[at - 1];
    }
    findings[at] = own;
    result->findings = findings;
}

void twin_result_report(twin_result *result, twin_verdict verdict, twin_finding_kind kind,
                        twin_place place, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    twin_finding finding = {kind, verdict, place, .message = vformat(result, format, args)};
    va_end(args);
    twin_result_add(result, &finding);
}

void twin_result_note(twin_result *result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    twin_finding finding = {.kind = TWIN_FINDING_NOTE, .message = vformat(result, format, args)};
    va_end(args);
    twin_result_add(result, &finding);
}

void twin_result_skip(twin_result *result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    result->reason = result->gap ? result->reason : vformat(result, format, args);
    va_end(args);
    result->is_skipped = true;
}

void twin_result_leave_out(twin_result *result, const char *reason)
{
    twin_result_skip(result, "%s", reason);
    result->coverage.left_out = 1;
}

void twin_result_give_up(twin_result *result, twin_gap gap, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!result->gap) {
        result->gap = gap;
        result->reason = vformat(result, format, args);
    }
    va_end(args);
}

void twin_result_note_crash(twin_result *result, const char *signal)
{
    if (result->gap == TWIN_GAP_UNFINISHED) {
        twin_result_report(result, TWIN_VERDICT_MISMATCH, TWIN_FINDING_CRASH, result->place,
                           "the program was killed by SIG%s while this launch was running", signal);
    }
}

twin_gap twin_gap_of(twin_status status)
{
    switch (status) {
    case TWIN_ERR_TIMEOUT:
        return TWIN_GAP_TIME_LIMIT;
    case TWIN_ERR_MEMORY:
    case TWIN_ERR_IO:
    case TWIN_ERR_CRASH:
        return TWIN_GAP_RESOURCES;
    default:
        return TWIN_GAP_UNSUPPORTED;
    }
}

void twin_result_set_target(twin_result *result, const twin_profile *target, bool is_device)
{
    result->device =
        is_device
            ? copy(result, target->name)
            : twin_result_format(result, "twin variants, no OpenCL device (plain, lanes%s; as %s)",
                                 target->address_bits == 64 ? ", 32-bit" : "", target->name);
    result->device_version = copy(result, target->version);
    result->driver_version = copy(result, target->driver_version);
    result->platform = copy(result, target->platform);
}

void twin_coverage_add(twin_coverage *sum, const twin_coverage *part)
{
    sum->examined += part->examined;
    sum->examined_in_part += part->examined_in_part;
    sum->left_out += part->left_out;
    sum->groups += part->groups;
    sum->groups_examined += part->groups_examined;
    sum->compared += part->compared;
    sum->unchecked += part->unchecked;
    sum->records += part->records;
}

void twin_result_release(twin_result *result)
{
    twin_arena_release(&result->arena);
    *result = (twin_result){0};
}
