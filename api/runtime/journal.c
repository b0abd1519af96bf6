/* The journal's entries, and playing them on the twin. */
#include "api/runtime/runtime.h"

#include "core/region.h"

#include <string.h>

/* A launch has a program. A copy has two storages, the target first, and a write has one. */
struct twin_journal_entry {
    twin_journal_entry *next;
    twin_storage **storages;
    size_t storage_count;
    twin_program *program;
    union {
        twin_call call;
        struct {
            const void *bytes;
            twin_region to, from;
            uint64_t extent[3];
        } transfer;
    };
};

static twin_journal_entry *entry_draft(twin_journal *journal, twin_storage *const *storages,
                                       size_t count)
{
    twin_journal_entry *entry = TWIN_NEW(&journal->arena, twin_journal_entry);
    twin_storage **kept = TWIN_NEW_ARRAY(&journal->arena, twin_storage *, count);
    if (!entry || !kept) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        kept[i] = storages[i];
    }
    *entry = (twin_journal_entry){.storages = kept, .storage_count = count};
    return entry;
}

static void entry_enter(twin_journal *journal, twin_journal_entry *entry)
{
    for (size_t i = 0; i < entry->storage_count; i++) {
        entry->storages[i]->references++;
    }
    *(journal->last ? &journal->last->next : &journal->first) = entry;
    journal->last = entry;
    journal->unplayed = journal->unplayed ? journal->unplayed : entry;
}

twin_status twin_journal_draft_launch(twin_journal *journal, twin_program *program,
                                      const twin_call *call, twin_storage *const *storages,
                                      size_t count, twin_journal_entry **out)
{
    twin_journal_entry *entry = entry_draft(journal, storages, count);
    twin_arg *args = TWIN_NEW_ARRAY(&journal->arena, twin_arg, call->arg_count);
    if (!entry || !args) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < call->arg_count; i++) {
        args[i] = call->args[i];
        if (args[i].value) {
            args[i].value = twin_arena_copy(&journal->arena, args[i].value, args[i].size);
            if (!args[i].value) {
                return twin_fail_memory();
            }
        }
    }
    entry->program = program;
    entry->call = *call;
    entry->call.args = args;
    *out = entry;
    return TWIN_OK;
}

void twin_journal_enter_launch(twin_journal *journal, twin_journal_entry *entry,
                               double twin_seconds)
{
    entry->program->references++;
    journal->launches++;
    journal->seconds += twin_seconds;
    entry_enter(journal, entry);
}

static twin_status transfer_add(twin_journal *journal, twin_storage *const *storages,
                                const void *bytes, const twin_region *to, const twin_region *from,
                                const uint64_t extent[3])
{
    twin_journal_entry *entry = entry_draft(journal, storages, bytes ? 1 : 2);
    if (!entry) {
        return twin_fail_memory();
    }
    entry->transfer.bytes = bytes;
    entry->transfer.to = *to;
    entry->transfer.from = *from;
    memcpy(entry->transfer.extent, extent, sizeof entry->transfer.extent);

    /* A slow machine copies this many bytes in a second. */
    journal->seconds += (double)(extent[0] * extent[1] * extent[2]) / 2e9;
    entry_enter(journal, entry);
    return TWIN_OK;
}

twin_status twin_journal_add_write(twin_journal *journal, twin_storage *to,
                                   const twin_region *to_region, const void *bytes,
                                   const twin_region *from_region, const uint64_t extent[3])
{
    twin_region packed = {.row_pitch = extent[0], .slice_pitch = extent[0] * extent[1]};
    void *kept = twin_arena_alloc(&journal->arena, extent[2], packed.slice_pitch);
    if (!kept) {
        return twin_fail_memory();
    }
    twin_region_copy(kept, &packed, bytes, from_region, extent);
    return transfer_add(journal, (twin_storage *[]){to, NULL}, kept, to_region, &packed, extent);
}

twin_status twin_journal_add_copy(twin_journal *journal, twin_storage *to,
                                  const twin_region *to_region, twin_storage *from,
                                  const twin_region *from_region, const uint64_t extent[3])
{
    return transfer_add(journal, (twin_storage *[]){to, from}, NULL, to_region, from_region,
                        extent);
}

bool twin_journal_is_full(const twin_journal *journal, uint64_t more)
{
    return journal->arena.total + journal->abandoned_bytes + more > journal->most_bytes ||
           journal->seconds > journal->most_seconds;
}

bool twin_journal_is_half_full(const twin_journal *journal)
{
    return twin_journal_is_full(journal, journal->most_bytes / 2) ||
           2 * journal->seconds > journal->most_seconds;
}

static twin_status entry_play(const twin_journal_entry *entry)
{
    if (entry->program) {
        return twin_program_run(entry->program, (twin_host_run){0}, &entry->call, entry->storages,
                                entry->storage_count, NULL);
    }
    const void *from = entry->transfer.bytes ? entry->transfer.bytes : entry->storages[1]->bytes;
    twin_region_copy(entry->storages[0]->bytes, &entry->transfer.to, from, &entry->transfer.from,
                     entry->transfer.extent);
    return TWIN_OK;
}

twin_status twin_journal_replay(twin_journal *journal, uint64_t spared)
{
    for (; journal->unplayed; journal->unplayed = journal->unplayed->next) {
        if (journal->unplayed->program && journal->launches <= spared) {
            return TWIN_OK;
        }
        twin_status status = entry_play(journal->unplayed);
        if (status != TWIN_OK) {
            return twin_fail(status, "the twin cannot restore what the device held: %s: %s",
                             journal->unplayed->call.kernel, twin_last_error());
        }
        journal->launches -= journal->unplayed->program != NULL;
    }
    journal->seconds = 0;
    return TWIN_OK;
}

void twin_journal_clear(twin_journal *journal)
{
    twin_journal old = *journal;
    *journal = (twin_journal){.most_bytes = old.most_bytes, .most_seconds = old.most_seconds};
    for (const twin_journal_entry *entry = old.first; entry; entry = entry->next) {
        for (size_t i = 0; i < entry->storage_count; i++) {
            twin_storage_release(entry->storages[i]);
        }
        twin_program_destroy(entry->program);
    }
    twin_arena_release(&old.arena);
}
