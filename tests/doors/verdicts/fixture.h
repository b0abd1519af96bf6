/* Small cases for the cltwin program, written where they are used. */
#ifndef TWIN_TESTS_VERDICT_FIXTURE_H
#define TWIN_TESTS_VERDICT_FIXTURE_H

#include "tests/unit/api/cli/fixture.h"

#define CASE(name) TWIN_SOURCE_DIR "/tests/corpus/cases/" name ".json"

/* Writes k.cl, and k.json for its kernel `k`. `keys` are those after "source" and "kernel". */
static inline void write_case(const char *source, const char *keys)
{
    twin_text text = {0};
    twin_text_format(&text, "{'source': 'k.cl', 'kernel': 'k', %s}", keys);
    cli_write("k.cl", source);
    cli_write("k.json", text.data);
    twin_text_release(&text);
}

#define ASSERT_FINDS(index, verdict, kind)                                                         \
    do {                                                                                           \
        ASSERT_FIELD(index, "verdict", verdict);                                                   \
        ASSERT_FIELD(index, "kind", kind);                                                         \
    } while (0)

#endif
