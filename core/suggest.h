/* Telling someone who mistyped a name what they may have meant. */
#ifndef TWIN_DIFFCHECK_SUGGEST_H
#define TWIN_DIFFCHECK_SUGGEST_H

#include "core/arena.h"

/* `did you mean "x"?` if one of `names` is close, and otherwise a list of them. Fails as the arena
 * does. */
const char *twin_suggest(twin_arena *arena, const char *name, const char *const *names,
                         size_t count);

/* The index of `name`. If it is none of them, fails with `there is no NOUN "x"; ` and that hint. */
twin_status twin_name_find(size_t *index, const char *noun, const char *name,
                           const char *const *names, size_t count);

#endif
