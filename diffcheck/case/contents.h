/* Turning a case's description of a value or a buffer into bytes. All refuse as core/node.h does.
 */
#ifndef TWIN_DIFFCHECK_CASE_CONTENTS_H
#define TWIN_DIFFCHECK_CASE_CONTENTS_H

#include "core/node.h"
#include "core/shape.h"
#include "diffcheck/case/case.h"

/* The keys that describe contents, for the lists of keys that allow them. */
#define TWIN_CONTENTS_FORMS "fill", "random", "range", "fields", "values", "file", "bytes"
#define TWIN_CONTENTS_KEYS TWIN_CONTENTS_FORMS, "raw"

typedef struct twin_contents {
    void *bytes;
    uint64_t size;
    bool is_raw; /* the host's own bytes, which need not be whole elements */
} twin_contents;

/* Writes a number, a list or an object of fields over zeroed bytes. */
void twin_value_write(const twin_node *node, const twin_layout *layout, void *bytes);

/* Writes the items of a list as the components of as many elements as they fill, or a number as
 * each component of one. */
void twin_value_write_components(const twin_node *node, twin_shape shape, void *bytes);

/* Refuses all but an object of the record's fields, and gives those, `offset` from its start. */
const twin_field *twin_value_fields(const twin_node *object, const twin_layout *record,
                                    size_t *count);

/* The one key of TWIN_CONTENTS_FORMS that the object has, or "". */
const char *twin_contents_form(const twin_node *object);

/* `name` picks the random stream. `usual_count` stands in for a "count" that is needed and
 * missing, unless it is 0. */
twin_contents twin_contents_read(const twin_node *object, const twin_layout *element,
                                 const char *name, uint64_t usual_count);

/* The bytes that so many elements take, if a case may still have that much. */
uint64_t twin_contents_size(const twin_node *node, const twin_layout *element, uint64_t count);

/* All zeros for a node that is absent. */
twin_tolerance twin_node_tolerance(const twin_node *node);

/* The file that the node names, relative to the case. */
twin_source_file twin_node_file(const twin_node *node, uint64_t limit);

/* The file at a path, from `files` unless that is NULL. This one returns on failure. */
twin_status twin_case_file_load(twin_arena *arena, const twin_embedded_file *files,
                                const char *path, uint64_t limit, twin_source_file *out);

typedef struct twin_byte_span {
    uint64_t offset, size;
} twin_byte_span;

/* [OFFSET, SIZE], within a memory of `total` bytes. */
twin_byte_span twin_node_span(const twin_node *pair, uint64_t total);

/* The `unset` of a twin_memory of `total` bytes; NULL for a node that is absent. */
const uint8_t *twin_node_unset(const twin_node *node, uint64_t total);

/* What the file is, such as "a PNG image", or NULL for raw data. The bytes decide; the name only
 * confirms signs that raw data could show by chance. Text that is not a table of numbers counts as
 * raw data unless `wants_floats`, since kernels do search and hash text. */
const char *twin_sniff_format(const twin_source_file *file, bool wants_floats);

#endif
