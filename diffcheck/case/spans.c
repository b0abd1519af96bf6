/* The parts of a memory that a case names by their bytes. */
#include "diffcheck/case/contents.h"

#include <inttypes.h>
#include <string.h>

twin_byte_span twin_node_span(const twin_node *pair, uint64_t total)
{
    if (json_array_size(pair->json) != 2) {
        twin_node_refuse(pair, "expected [OFFSET, SIZE], in bytes");
    }
    twin_byte_span span = {twin_node_size(TWIN_ITEM(pair, 0), 0),
                           twin_node_size(TWIN_ITEM(pair, 1), 1)};
    if (span.offset >= total || span.size > total - span.offset) {
        twin_node_refuse(pair, "this reaches past the %" PRIu64 " bytes of the contents", total);
    }
    return span;
}

static const uint8_t *read_bitmap(const twin_node *node, uint64_t size)
{
    twin_source_file file = twin_node_file(node, size);
    if (file.length != size) {
        twin_node_refuse(node, "%s has %zu bytes, and a bit for each byte takes %" PRIu64,
                         file.name, file.length, size);
    }
    return (const uint8_t *)file.text;
}

const uint8_t *twin_node_unset(const twin_node *node, uint64_t total)
{
    uint64_t size = (total + 7) / 8;
    if (!node->json || json_is_false(node->json)) {
        return NULL;
    }
    if (json_is_string(node->json)) {
        return read_bitmap(node, size);
    }
    if (!json_is_true(node->json) && !json_is_array(node->json)) {
        twin_node_refuse_type(node, "true, a list of [OFFSET, SIZE], or a file's name");
    }
    uint8_t *bits = twin_arena_alloc(node->arena, size, 1);
    if (json_is_true(node->json)) {
        memset(bits, UINT8_MAX, size);
    }
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        twin_byte_span span = twin_node_span(TWIN_ITEM(node, i), total);
        for (uint64_t at = span.offset; at < span.offset + span.size; at++) {
            bits[at / 8] |= (uint8_t)(1U << at % 8);
        }
    }
    return bits;
}
