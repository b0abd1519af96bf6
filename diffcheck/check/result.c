/* Collecting findings, and the verdict that they lead to. */
#include "diffcheck/check/result.h"

const char *twin_verdict_name(twin_verdict verdict)
{
    static const char *const names[] = {
        [TWIN_VERDICT_MATCH] = "match",
        [TWIN_VERDICT_KERNEL_BUG] = "kernel-bug",
        [TWIN_VERDICT_NON_PORTABLE] = "non-portable",
        [TWIN_VERDICT_DEVICE_BUG] = "device-bug",
        [TWIN_VERDICT_MISMATCH] = "mismatch",
        [TWIN_VERDICT_SKIPPED] = "skipped",
    };
    return (size_t)verdict < TWIN_COUNT(names) ? names[verdict] : "unknown";
}

const char *twin_finding_kind_name(twin_finding_kind kind)
{
    static const char *const names[] = {
        [TWIN_FINDING_NOTE] = "note",
        [TWIN_FINDING_ORDER_DEPENDENT] = "order-dependent",
        [TWIN_FINDING_WRONG_RESULT] = "wrong-result",
        [TWIN_FINDING_CRASH] = "crash",
        [TWIN_FINDING_HANG] = "hang",
        [TWIN_FINDING_BUILD_FAILURE] = "build-failure",
        [TWIN_FINDING_DATA_RACE] = "data-race",
        [TWIN_FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
        [TWIN_FINDING_UNINITIALIZED] = "uninitialized",
        [TWIN_FINDING_MISALIGNED] = "misaligned",
        [TWIN_FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
        [TWIN_FINDING_INDEX_OVERFLOW] = "index-overflow",
        [TWIN_FINDING_UNDEFINED_VALUE] = "undefined-value",
        [TWIN_FINDING_LAYOUT_MISMATCH] = "layout-mismatch",
        [TWIN_FINDING_ADDRESS_WIDTH] = "address-width",
        [TWIN_FINDING_LOCKSTEP] = "lockstep",
        [TWIN_FINDING_FORWARD_PROGRESS] = "forward-progress",
        [TWIN_FINDING_IMPLEMENTATION_DEFINED] = "implementation-defined",
    };
    return (size_t)kind < TWIN_COUNT(names) ? names[kind] : "unknown";
}

/* A fault of the kernel explains a difference, so it outranks what the difference suggests. */
static int gravity(twin_verdict verdict)
{
    static const int ranks[] = {
        [TWIN_VERDICT_MATCH] = 0,        [TWIN_VERDICT_SKIPPED] = 1,
        [TWIN_VERDICT_MISMATCH] = 2,     [TWIN_VERDICT_DEVICE_BUG] = 3,
        [TWIN_VERDICT_NON_PORTABLE] = 4, [TWIN_VERDICT_KERNEL_BUG] = 5,
    };
    return ranks[verdict];
}

static void raise_verdict(twin_result *result, twin_verdict verdict)
{
    if (gravity(verdict) > gravity(result->verdict)) {
        result->verdict = verdict;
    }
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
    raise_verdict(result, finding->verdict);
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
    for (; at > 0 && gravity(findings[at - 1].verdict) < gravity(own.verdict); at--) {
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
    result->reason = vformat(result, format, args);
    va_end(args);
    raise_verdict(result, TWIN_VERDICT_SKIPPED);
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

bool twin_result_is_failure(const twin_result *result)
{
    return gravity(result->verdict) > gravity(TWIN_VERDICT_SKIPPED);
}

void twin_result_release(twin_result *result)
{
    twin_arena_release(&result->arena);
    *result = (twin_result){0};
}
