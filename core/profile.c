/* Questions about a device profile. */
#include "core/profile.h"

#include <string.h>

static bool has_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    while (*list) {
        size_t span = strcspn(list, " ");
        if (span == length && memcmp(list, word, length) == 0) {
            return true;
        }
        list += span + strspn(list + span, " ");
    }
    return false;
}

bool twin_profile_has(const twin_profile *profile, const char *name)
{
    return has_word(profile->extensions, name) || has_word(profile->features, name);
}
