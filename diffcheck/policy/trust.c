/* What is known of each kernel on each device: its key, its schedule and its record. */
#include "diffcheck/policy/trust.h"

#include "core/map.h"
#include "core/names.h"
#include "core/os/machine.h"
#include "emu/emu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct twin_trust {
    twin_policy_settings settings;
    const char *folder; /* NULL where no records are kept */
    twin_arena arena;
    twin_map entries;
    twin_trust_entry *latest; /* the head of their list */
};

twin_status twin_trust_create(twin_trust **out, const twin_policy_settings *settings)
{
    twin_trust *trust = *out = calloc(1, sizeof *trust);
    if (!trust) {
        return twin_fail_memory();
    }
    trust->settings = *settings;
    if (settings->keeps_records) {
        twin_trust_folder(&trust->arena, settings->trust_folder, &trust->folder);
    }
    return TWIN_OK;
}

void twin_trust_destroy(twin_trust *trust)
{
    if (trust) {
        twin_arena_release(&trust->arena);
        free(trust);
    }
}

static void field_add(twin_text *text, const char *bytes, size_t length)
{
    twin_text_append(text, &length, sizeof length);
    twin_text_append(text, bytes, length);
}

static twin_status key_make(twin_text *text, const char *const *fields, size_t count,
                            twin_cache_key *out)
{
    for (size_t i = 0; i < count; i++) {
        field_add(text, fields[i], strlen(fields[i]));
    }
    *out = twin_cache_key_of(text->data, text->length);
    twin_status status = twin_text_status(text);
    twin_text_release(text);
    return status;
}

/* The files count as they are too, since a driver acts on pragmas that the twin drops. The key is
 * part of the records' format: a release that made another would forget the wrong results. */
twin_status twin_trust_program_key(const twin_source *source, const twin_profile *target,
                                   twin_cache_key *out)
{
    twin_text text = {0};
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < source->unit_count && status == TWIN_OK; i++) {
        const twin_source_unit *unit = &source->units[i];
        status = twin_unit_check(unit, target, &text, NULL);
        field_add(&text, unit->options, strlen(unit->options));
        for (size_t j = 0; j < unit->file_count; j++) {
            field_add(&text, unit->files[j].text, unit->files[j].length);
        }
    }
    const char *const fields[] = {target->name, target->vendor, target->version,
                                  target->driver_version, target->platform};
    twin_status made = key_make(&text, fields, TWIN_COUNT(fields), out);
    return status == TWIN_OK ? made : status;
}

static twin_trust_entry *entry_create(twin_trust *trust, const twin_cache_key *key,
                                      const twin_trust_subject *subject)
{
    twin_arena *arena = &trust->arena;
    twin_trust_record record = {
        .key = *key,
        .kernel = twin_arena_format(arena, "%s", subject->kernel),
        .source = twin_arena_format(arena, "%s", subject->source_name ? subject->source_name : ""),
        .device = twin_arena_format(arena, "%s", subject->device->name),
        .driver = twin_arena_format(arena, "%s", subject->device->driver_version),
    };
    twin_trust_entry *entry = TWIN_NEW(arena, twin_trust_entry);
    if (!entry || !record.kernel || !record.source || !record.device || !record.driver) {
        return NULL;
    }
    /* Another version may judge otherwise, so its passes are earned again. Its wrong result stands:
     * the launch that showed it may be too rare for a sample to meet. */
    if (trust->folder && twin_trust_record_load(arena, trust->folder, key, &record) &&
        strcmp(record.version, TWIN_VERSION_TEXT) != 0) {
        record.sampling = (twin_sampling){0};
    }
    twin_sampling_start(&record.sampling, (uint64_t)(twin_clock_now() * 1e9));
    *entry = (twin_trust_entry){trust, trust->latest, .record = record};
    return trust->latest = entry;
}

twin_status twin_trust_find(twin_trust *trust, const twin_trust_subject *subject,
                            twin_trust_entry **out)
{
    const char *const fields[] = {subject->program.digits, subject->kernel,
                                  subject->terms ? subject->terms : ""};
    twin_cache_key key;
    *out = NULL;
    if (key_make(&(twin_text){0}, fields, TWIN_COUNT(fields), &key) == TWIN_OK) {
        void **slot = twin_map_slot(&trust->entries, &trust->arena, &key, sizeof key);
        if (slot) {
            *out = *slot = *slot ? *slot : entry_create(trust, &key, subject);
        }
    }
    return *out ? TWIN_OK : twin_fail_memory();
}

void twin_trust_save(twin_trust_entry *entry)
{
    entry->record.time = time(NULL);
    if (entry->trust->folder) {
        twin_trust_record_save(entry->trust->folder, &entry->record);
    }
}

void twin_trust_object(twin_trust_entry *entry, const char *kind, const char *message)
{
    if (!entry->record.objection) {
        const char *text = twin_arena_format(&entry->trust->arena, "%s: %.*s", kind,
                                             (int)strcspn(message, "\n"), message);
        entry->record.objection = text ? text : kind;
        twin_trust_save(entry);
    }
}

void twin_trust_learn(twin_trust_entry *entry, twin_launch_class class,
                      const twin_branch_coverage *taken, const twin_verification *check)
{
    twin_sampling *sampling = &entry->record.sampling;
    bool is_news = sampling->passes > 0;
    if (check->reason == TWIN_REASON_WRONG_RESULT) {
        twin_trust_object(entry, twin_verdict_name(check->verdict), check->finding);
        return;
    }
    if (check->reason) {
        twin_sampling_revoke(sampling);
    } else {
        is_news = twin_sampling_passed(sampling, &entry->trust->settings, class, taken, check);
    }
    if (is_news) {
        twin_trust_save(entry);
    }
}

/* NULL for want of memory. Under another time limit, the driver might not count as hung. */
static twin_trust_entry *driver_entry(twin_trust *trust, const char *driver)
{
    char terms[32];
    snprintf(terms, sizeof terms, "%.0f ms", 1e3 * trust->settings.hang_seconds);
    twin_profile device = {.name = "any device", .driver_version = "of any version"};
    twin_trust_subject subject = {twin_cache_key_of(driver, strlen(driver)), "(start)", terms,
                                  driver, &device};
    twin_trust_entry *entry;
    twin_trust_find(trust, &subject, &entry);
    return entry;
}

twin_status twin_trust_admit_driver(twin_trust *trust, const char *driver)
{
    enum {
        HOUR = 3600
    };
    twin_trust_entry *entry = driver_entry(trust, driver);
    if (!entry || !entry->record.objection) {
        return TWIN_OK;
    }
    if (llabs(time(NULL) - entry->record.time) < HOUR) {
        return twin_fail(TWIN_ERR_NO_DEVICE, "less than an hour ago: %s", entry->record.objection);
    }
    entry->record.objection = NULL;
    if (trust->folder) {
        twin_trust_record_remove(trust->folder, &entry->record.key);
    }
    return TWIN_OK;
}

const char *twin_trust_driver_hung(twin_trust *trust, const char *driver, const char *message)
{
    twin_trust_entry *entry = driver_entry(trust, driver);
    if (entry) {
        twin_trust_object(entry, twin_reason_name(TWIN_REASON_HANG), message);
    }
    return entry ? entry->record.objection : "the driver hung";
}

void twin_trust_recheck(twin_trust *trust)
{
    for (twin_trust_entry *entry = trust->latest; entry; entry = entry->next) {
        entry->record.sampling.is_checked = false;
    }
}
