/* Running build tools in a scratch folder. */
#ifndef TWIN_TESTS_EMBED_TOOLS_H
#define TWIN_TESTS_EMBED_TOOLS_H

#include "tests/tools/support/scratch.h"

/* A suite's `init` and `fini`. The folder becomes the current one. */
void tools_set_up(void);
void tools_tear_down(void);

/* Makes the folders on the way. */
void tools_write(const char *path, const char *text);
const char *tools_read(const char *path);

/* Asserts the exit status, and gives what the program printed. */
const char *tools_run(int status, const char *const *argv);
#define TOOLS_RUN(status, ...) tools_run(status, (const char *[]){__VA_ARGS__, NULL})

void tools_expect(const char *text, const char *words);

#endif
