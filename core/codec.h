/* JSON formats that cltwin both writes and reads. A codec is one function that serves for both: it
 * names each member of a record once, and each call here copies that member to its node or from
 * it, whichever way the document goes. Reading leaves a member alone if its key is absent. */
#ifndef TWIN_CORE_CODEC_H
#define TWIN_CORE_CODEC_H

#include "core/node.h"

/* It may store to the record even as it writes, so a const record needs a copy. */
typedef twin_node_visitor twin_codec;

/* Appends the record's document. */
twin_status twin_codec_write(twin_text *out, twin_codec *codec, void *record);

/* What the record is given lasts only as long as the call, unless the codec changes the arena. */
twin_status twin_codec_read(twin_source_file file, twin_codec *codec, void *record);

/* For a member that may be left out: `has` when writing, and else whether the key is there. */
bool twin_codec_has(const twin_node *node, bool has);

/* Writes a value, which it takes over, and which may be NULL for want of memory. */
void twin_codec_put(twin_node *node, json_t *value);

/* Comes before the members of an object. `required` are the keys that reading cannot do without. */
void twin_codec_object(twin_node *node, const char *const *required, size_t count);

void twin_codec_text(twin_node *node, const char **member); /* NULL is left out */
void twin_codec_real(twin_node *node, double *member);
void twin_codec_whole(twin_node *node, uint64_t *member);

/* A whole number that is left out if it is 0. */
void twin_codec_count(twin_node *node, uint64_t *member);

/* These give the member's new value. */
uint64_t twin_codec_between(twin_node *node, uint64_t value, uint64_t least, uint64_t most);
unsigned twin_codec_choice(twin_node *node, unsigned value, const char *const *names, size_t count);
void *twin_codec_list(twin_node *node, twin_codec *codec, const void *items, size_t *count,
                      size_t size);
void *twin_codec_optional(twin_node *node, twin_codec *codec, const void *record, size_t size);

/* A list in an array with room for `most` items, `size` bytes apart. Gives their new count. */
size_t twin_codec_array(twin_node *node, twin_codec *codec, void *items, size_t count, size_t most,
                        size_t size);

/* The same five, with the assignment to the member. */
#define TWIN_CODEC_BETWEEN(node, member, least, most)                                              \
    ((member) = (__typeof__(member))twin_codec_between(node, member, least, most))
#define TWIN_CODEC_CHOICE(node, member, names)                                                     \
    ((member) = twin_codec_choice(node, member, names, TWIN_COUNT(names)))
#define TWIN_CODEC_LIST(node, codec, items, count)                                                 \
    ((items) = twin_codec_list(node, codec, items, &(count), sizeof *(items)))
#define TWIN_CODEC_OPTIONAL(node, codec, pointer)                                                  \
    ((pointer) = twin_codec_optional(node, codec, pointer, sizeof *(pointer)))
#define TWIN_CODEC_ARRAY(node, codec, array, count)                                                \
    ((count) = (__typeof__(count))twin_codec_array(node, codec, (void *)(array), count,            \
                                                   TWIN_COUNT(array), sizeof *(array)))

/* For documents that are only written. Each gives NULL when memory runs out, which json_pack()
 * passes on. */
json_t *twin_json_text(const char *string); /* printable; NULL for NULL */
json_t *twin_json_append(json_t *list, json_t *item);

/* As in case files, the top of ulong is a string. */
json_t *twin_json_whole(uint64_t value);

/* Appends a document, which may be NULL, and releases it. */
void twin_json_write(json_t *root, twin_text *out);

#endif
