/* The public record of a launch. It is a copy of the checker's result, which is free to change. */
#include "api/runtime/runtime.h"

typedef struct difference_record {
    twin_run_difference difference;
    twin_run_sample samples[TWIN_MAX_SAMPLES];
} difference_record;

typedef struct twin_finding_record {
    twin_run_finding finding;
    twin_run_site *sites;
} finding_record;

static const twin_run_difference *difference_publish(twin_arena *arena, const twin_difference *from)
{
    difference_record *record = TWIN_NEW(arena, difference_record);
    if (!record) {
        return NULL;
    }
    record->difference =
        (twin_run_difference){from->buffer, from->compared, from->differing,   from->first,
                              from->last,   from->pattern,  from->sample_count};
    for (size_t i = 0; i < from->sample_count; i++) {
        const twin_sample *sample = &from->samples[i];
        record->samples[i] = (twin_run_sample){sample->element, sample->offset,
                                               sample->path,    sample->reference,
                                               sample->actual,  sample->has_ulps ? sample->ulps : 0,
                                               sample->allowed};
    }
    return &record->difference;
}

static bool finding_publish(twin_arena *arena, const twin_finding *from, finding_record *out)
{
    out->finding = (twin_run_finding){
        .kind = from->kind,
        .verdict = from->verdict,
        .file = from->place.line ? from->place.file : NULL,
        .line = from->place.line,
        .column = from->place.column,
        .message = from->message,
        .detail = from->detail,
        .difference = from->difference ? difference_publish(arena, from->difference) : NULL,
        .variable = from->variable,
        .site_count = from->site_count,
        .severity = twin_finding_severity(from),
    };
    out->sites = TWIN_NEW_ARRAY(arena, twin_run_site, from->site_count);
    for (size_t i = 0; out->sites && i < from->site_count; i++) {
        const twin_fault_site *site = &from->sites[i];
        out->sites[i] = (twin_run_site){site->place.file, site->place.line, site->place.column,
                                        site->function,   site->statement,  site->action};
    }
    return out->sites && (!from->difference || out->finding.difference);
}

twin_status twin_run_publish(twin_run_record *record)
{
    twin_result *result = &record->result;
    record->findings = TWIN_NEW_ARRAY(&result->arena, finding_record, result->finding_count);
    if (!record->findings) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < result->finding_count; i++) {
        if (!finding_publish(&result->arena, &result->findings[i], &record->findings[i])) {
            return twin_fail_memory();
        }
    }
    twin_run *run = &record->run;
    run->verdict = twin_result_verdict(result);
    run->reason = twin_result_is_failure(result) ? NULL : result->reason;
    run->evidence = result->evidence;
    run->gap = result->gap;
    run->groups = result->coverage.groups;
    run->groups_examined = result->coverage.groups_examined;
    run->unchecked = result->coverage.unchecked;
    run->device = result->device;
    run->compared = result->coverage.compared;
    run->finding_count = result->finding_count;
    run->outputs = result->agreement;
    run->suppressed = result->suppressed;
    run->host_seconds = result->twin_seconds;
    run->device_seconds = result->device_seconds;
    return TWIN_OK;
}

void twin_run_release(twin_run_record *record)
{
    twin_result_release(&record->result);
    twin_text_release(&record->printed);
    *record = (twin_run_record){0};
}

const twin_run *twin_kernel_last_run(const twin_kernel *kernel)
{
    return kernel && kernel->launched ? &kernel->last.run : NULL;
}

const twin_run_finding *twin_run_finding_at(const twin_run *run, size_t index)
{
    return run && index < run->finding_count
               ? &((const twin_run_record *)run)->findings[index].finding
               : NULL;
}

const twin_run_site *twin_run_site_at(const twin_run_finding *finding, size_t index)
{
    return finding && index < finding->site_count ? &((const finding_record *)finding)->sites[index]
                                                  : NULL;
}

const twin_run_sample *twin_run_sample_at(const twin_run_difference *difference, size_t index)
{
    return difference && index < difference->sample_count
               ? &((const difference_record *)difference)->samples[index]
               : NULL;
}
