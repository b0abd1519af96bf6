/* The journal: how to compute again, on the twin, whatever only the device holds.
 *
 * It lists the launches, writes and copies that the device has done, over storages that hold what
 * the host last knew. A storage that the journal refers to is frozen: only a replay writes to it,
 * and a buffer whose host copy is to change takes a new one. So a replay leaves each buffer that
 * only the device held with its present contents. */
#ifndef TWIN_API_RUNTIME_JOURNAL_H
#define TWIN_API_RUNTIME_JOURNAL_H

#include "api/runtime/storage.h"
#include "cltwin.h"
#include "core/arena.h"

typedef struct twin_journal_entry twin_journal_entry;

/* A zeroed one is empty, and needs its limits. */
typedef struct twin_journal {
    uint64_t most_bytes;
    double most_seconds;

    twin_arena arena;
    twin_journal_entry *first, *last;
    twin_journal_entry *unplayed; /* the first that has not been replayed */
    uint64_t launches;            /* among the unplayed */
    double seconds;               /* that they would take the twin */
    uint64_t abandoned_bytes;     /* in storages that no buffer has any more */
} twin_journal;

/* A launch is drafted before the device runs it, and entered once it has: that cannot fail. Nothing
 * may clear the journal in between. `storages` are those of the call's memories. */
twin_status twin_journal_draft_launch(twin_journal *journal, twin_program *program,
                                      const twin_call *call, twin_storage *const *storages,
                                      size_t count, twin_journal_entry **out);
void twin_journal_enter_launch(twin_journal *journal, twin_journal_entry *entry,
                               double twin_seconds);

/* The regions are resolved. A write keeps a copy of its bytes. */
twin_status twin_journal_add_write(twin_journal *journal, twin_storage *to,
                                   const twin_region *to_region, const void *bytes,
                                   const twin_region *from_region, const uint64_t extent[3]);
twin_status twin_journal_add_copy(twin_journal *journal, twin_storage *to,
                                  const twin_region *to_region, twin_storage *from,
                                  const twin_region *from_region, const uint64_t extent[3]);

/* Whether it is half way to a limit. */
bool twin_journal_is_half_full(const twin_journal *journal);

/* Whether it would be past a limit with `more` bytes. */
bool twin_journal_is_full(const twin_journal *journal, uint64_t more);

/* Plays what has not been played, without using the device. After a failure, it can be resumed.
 * The last `spared` launches, and what comes after the first of them, are left unplayed. */
twin_status twin_journal_replay(twin_journal *journal, uint64_t spared);

void twin_journal_clear(twin_journal *journal);

#endif
