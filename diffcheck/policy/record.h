/* Trust records as files. docs/fallback.md gives the format.
 *
 * A kernel's passes are in KEY.passed.json, and a wrong result in KEY.wrong.json, which overrules
 * them. Files appear by rename, so there are no locks: of two processes, one may undo the other's
 * passes, which costs a check, but neither can undo a wrong result. */
#ifndef TWIN_DIFFCHECK_TRUST_RECORD_H
#define TWIN_DIFFCHECK_TRUST_RECORD_H

#include "diffcheck/policy/sampling.h"
#include "emu/run/cache.h"

typedef struct twin_trust_record {
    twin_cache_key key;
    const char *kernel, *source, *device, *driver;
    const char *version;    /* of the cltwin that wrote it */
    const char *objection;  /* NULL unless the device was wrong, crashed or hung */
    int64_t time;           /* of the latest check, in seconds since 1970 */
    double twin_ratio;      /* the twin's time over the device's; 0 if that is not known */
    twin_sampling sampling; /* only the part that is kept between processes */
    bool is_newer;          /* of a later format, so that nothing else of it is known */
} twin_trust_record;

/* `named`, or with NULL `trust` in the cache folder. */
twin_status twin_trust_folder(twin_arena *arena, const char *named, const char **out);

/* False, leaving all of `out` but `is_newer` alone, if there is no whole record of this format.
 * Texts go in the arena. */
bool twin_trust_record_load(twin_arena *arena, const char *folder, const twin_cache_key *key,
                            twin_trust_record *out);
twin_status twin_trust_record_save(const char *folder, const twin_trust_record *record);
twin_status twin_trust_record_remove(const char *folder, const twin_cache_key *key);

/* In the order of their keys. One that is damaged or newer has a NULL `kernel`. */
twin_status twin_trust_record_list(twin_arena *arena, const char *folder,
                                   twin_trust_record **records, size_t *count);

#endif
