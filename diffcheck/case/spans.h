/* The parts of a memory that a case names by their bytes. Both refuse as node.h does. */
#ifndef TWIN_DIFFCHECK_CASE_SPANS_H
#define TWIN_DIFFCHECK_CASE_SPANS_H

#include "diffcheck/case/node.h"

typedef struct twin_byte_span {
    uint64_t offset, size;
} twin_byte_span;

/* [OFFSET, SIZE], within a memory of `total` bytes. */
twin_byte_span twin_node_span(const twin_node *pair, uint64_t total);

/* The `unset` of a twin_memory of `total` bytes; NULL for a node that is absent. */
const uint8_t *twin_node_unset(const twin_node *node, uint64_t total);

#endif
