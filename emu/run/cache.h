/* The folder of compiled twins.
 *
 * An entry, KEY.so, is a shared library followed by a seal: the format's name and a hash of the key
 * and the library. Entries appear by rename, so a reader needs no lock. */
#ifndef TWIN_EMU_RUN_CACHE_H
#define TWIN_EMU_RUN_CACHE_H

#include "core/os/alias.h"
#include "core/text.h"

#include <limits.h>

#define TWIN_CACHE_BYTES (UINT64_C(1) << 30)

/* 128 bits in hexadecimal. */
typedef struct twin_cache_key {
    char digits[33];
} twin_cache_key;

typedef struct twin_cache_path {
    char text[PATH_MAX + 64];
} twin_cache_path;

typedef struct twin_cache {
    char folder[PATH_MAX]; /* absolute */
    bool is_in_shared_folder;
} twin_cache;

twin_cache_key twin_cache_key_of(const void *bytes, size_t length);

/* $CLTWIN_CACHE_DIR, else $XDG_CACHE_HOME/cltwin, else ~/.cache/cltwin, made if need be. We run
 * what is in it, so where another user owns that folder or can write in it, the cache is a private
 * folder inside it. */
twin_status twin_cache_open(twin_cache *out);

/* Others could exchange a folder inside a shared one for their own. This makes `folder` a name that
 * leads to the same folder until the alias is released, which must follow even a failure. */
twin_status twin_cache_pin(twin_cache *cache, twin_folder_alias *alias);

twin_cache_path twin_cache_entry(const twin_cache *cache, const twin_cache_key *key);

/* Whether the entry is there, ours and whole. If so, it now counts as just used. */
bool twin_cache_has(const twin_cache *cache, const twin_cache_key *key);

/* Seals `library`, by appending to it, and makes it the entry. */
twin_status twin_cache_put(const twin_cache *cache, const twin_cache_key *key, twin_text *library);

/* Notes, KEY.note, are sealed like entries, and hold whatever else is worth keeping between runs.
 * `topic` names their format and its version. One that cannot be written, or read, is only absent.
 */
void twin_cache_note_write(const char *topic, const twin_cache_key *key, const void *bytes,
                           size_t length);
bool twin_cache_note_read(const char *topic, const twin_cache_key *key, twin_text *out);

/* For a note of a known size. `out` is left alone if there is none. */
bool twin_cache_note_load(const char *topic, const twin_cache_key *key, void *out, size_t size);

/* Removes our files, longest unused first, until at most `bytes` are left. */
void twin_cache_trim(const twin_cache *cache, uint64_t bytes);

/* The same, among those whose names end in `suffix`. */
void twin_cache_trim_matching(const twin_cache *cache, uint64_t bytes, const char *suffix);

#endif
