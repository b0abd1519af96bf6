/* Device profiles as JSON files, and the bundled ones. docs/profiles.md gives the format. */
#ifndef TWIN_CORE_PROFILE_JSON_H
#define TWIN_CORE_PROFILE_JSON_H

#include "core/profile.h"
#include "core/text.h"

/* Appends a file that holds every field. */
twin_status twin_profile_to_json(const twin_profile *profile, twin_text *out);

/* Lays the fields that the text holds over `profile`, which a failure leaves as it was. `name`
 * stands for the text in messages. */
twin_status twin_profile_from_json(twin_profile *profile, const char *name, const char *text,
                                   size_t length);

/* The same, from the bundled profile of that name or else from the file at that path. */
twin_status twin_profile_load(twin_profile *profile, const char *name_or_path);

enum {
    TWIN_PROFILE_NAME_BYTES = 64
};

/* The name of a bundled profile, counting from 0. False past the last. */
bool twin_profile_bundled(size_t index, char name[TWIN_PROFILE_NAME_BYTES]);

#endif
