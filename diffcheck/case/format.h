/* Making the JSON of a case, and its text. A value is NULL when memory runs out. */
#ifndef TWIN_DIFFCHECK_CASE_FORMAT_H
#define TWIN_DIFFCHECK_CASE_FORMAT_H

#include "core/codec.h"

/* With the fewest digits that give that value of the type again. */
json_t *twin_json_number(twin_datum number, twin_scalar type);
json_t *twin_json_sizes(const uint64_t *sizes, size_t count);
json_t *twin_json_hexadecimal(const void *bytes, uint64_t size);

/* Adds "kernel", "global", and "local" and "offset" if the range has them. Gives "args", empty. */
twin_node twin_case_put_call(const twin_node *root, const char *kernel, const twin_range *range);

/* A line for each member, and for each of the "args". The arena's `escape` is set. */
const char *twin_case_text(twin_arena *arena, json_t *root);

#endif
