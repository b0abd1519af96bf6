/* The frozen samples. A test gets its own copy of them, as its current folder. */
#ifndef TWIN_TESTS_FORMATS_SAMPLES_H
#define TWIN_TESTS_FORMATS_SAMPLES_H

#include "tests/tools/support/harness.h"
#include "tests/unit/api/cli/fixture.h"

/* A suite's `init`, which cli_tear_down() undoes. */
void samples_set_up(void);

/* Makes a file's format 1000, where `key` is what comes before the 1. */
void samples_postdate(const char *path, const char *key);
#define JSON_FORMAT "\"format\": "

/* Every value in the JSON file is at the same place in the text, which may have more. The format,
 * and the version of a report, may differ. Releases the text. */
void samples_expect_within(const char *path, twin_text *text);

#endif
