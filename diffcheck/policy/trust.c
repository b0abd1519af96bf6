/* What is known of each kernel on each device: its key, its schedule and its record. */
#include "diffcheck/policy/trust.h"

#include "core/map.h"
#include "core/os/machine.h"
#include "diffcheck/policy/record.h"
#include "emu/emu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* With every launch verified, a record is written no more often than this. */
static const double saving_seconds = 10;

struct twin_trust {
    twin_policy_settings settings;
    const char *folder;   /* NULL where no records are kept */
    pthread_mutex_t lock; /* over the rest, and the entries */
    twin_arena arena;
    twin_map entries;
};

struct twin_trust_entry {
    twin_trust *trust;
    twin_trust_record record;
    double next_saving;
};

twin_status twin_trust_create(twin_trust **out, const twin_policy_settings *settings)
{
    twin_trust *trust = *out = calloc(1, sizeof *trust);
    if (!trust) {
        return twin_fail_memory();
    }
    trust->settings = *settings;
    pthread_mutex_init(&trust->lock, NULL);
    if (settings->keeps_records) {
        twin_trust_folder(&trust->arena, settings->trust_folder, &trust->folder);
    }
    return TWIN_OK;
}

void twin_trust_destroy(twin_trust *trust)
{
    if (trust) {
        pthread_mutex_destroy(&trust->lock);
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
    *entry = (twin_trust_entry){trust, record, 0};
    return entry;
}

twin_status twin_trust_find(twin_trust *trust, const twin_trust_subject *subject,
                            twin_trust_entry **out)
{
    const char *const fields[] = {subject->program.digits, subject->kernel,
                                  subject->terms ? subject->terms : ""};
    twin_cache_key key;
    *out = NULL;
    if (key_make(&(twin_text){0}, fields, TWIN_COUNT(fields), &key) == TWIN_OK) {
        pthread_mutex_lock(&trust->lock);
        void **slot = twin_map_slot(&trust->entries, &trust->arena, &key, sizeof key);
        if (slot) {
            *out = *slot = *slot ? *slot : entry_create(trust, &key, subject);
        }
        pthread_mutex_unlock(&trust->lock);
    }
    return *out ? TWIN_OK : twin_fail_memory();
}

twin_advice twin_trust_advise(twin_trust_entry *entry, const twin_range *range)
{
    twin_trust *trust = entry->trust;
    uint32_t shape = twin_range_shape(range);
    pthread_mutex_lock(&trust->lock);
    bool avoids = entry->record.objection || trust->settings.policy == TWIN_POLICY_HOST;
    bool is_due = twin_sampling_is_due(&entry->record.sampling, &trust->settings, shape);
    pthread_mutex_unlock(&trust->lock);
    return avoids ? TWIN_ADVICE_AVOID : is_due ? TWIN_ADVICE_VERIFY : TWIN_ADVICE_RUN;
}

void twin_trust_ran(twin_trust_entry *entry, double seconds)
{
    pthread_mutex_lock(&entry->trust->lock);
    twin_sampling_ran(&entry->record.sampling, &entry->trust->settings, seconds);
    pthread_mutex_unlock(&entry->trust->lock);
}

void twin_trust_checked(twin_trust_entry *entry, const twin_range *range,
                        const twin_verification *check)
{
    twin_trust *trust = entry->trust;
    twin_trust_record *record = &entry->record;
    twin_sampling *sampling = &record->sampling;
    pthread_mutex_lock(&trust->lock);
    const twin_sampling before = *sampling;
    twin_sampling_checked(sampling, twin_range_shape(range), check);
    record->time = time(NULL);
    record->twin_ratio = check->twin_ratio > 0 ? check->twin_ratio : record->twin_ratio;
    bool is_news =
        sampling->passes > before.passes &&
        (!twin_sampling_is_trusted(&before, &trust->settings) ||
         sampling->shape_count > before.shape_count || twin_clock_now() >= entry->next_saving);
    if (check->reason == TWIN_REASON_WRONG_RESULT && !record->objection) {
        const char *verdict = twin_verdict_name(check->verdict);
        const char *text = twin_arena_format(&trust->arena, "%s: %s", verdict, check->finding);
        record->objection = text ? text : verdict;
        is_news = true;
    }
    if (is_news && trust->folder) {
        twin_trust_record_save(trust->folder, record);
        entry->next_saving = twin_clock_deadline(saving_seconds);
    }
    pthread_mutex_unlock(&trust->lock);
}

const char *twin_trust_objection(twin_trust_entry *entry)
{
    pthread_mutex_lock(&entry->trust->lock);
    const char *objection = entry->record.objection;
    pthread_mutex_unlock(&entry->trust->lock);
    return objection;
}

double twin_trust_twin_ratio(twin_trust_entry *entry)
{
    pthread_mutex_lock(&entry->trust->lock);
    double ratio = entry->record.twin_ratio;
    pthread_mutex_unlock(&entry->trust->lock);
    return ratio;
}
