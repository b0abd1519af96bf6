/* Running the cltwin program as a user does, in a scratch folder with PoCL as the only driver. */
#ifndef TWIN_TESTS_CLI_FIXTURE_H
#define TWIN_TESTS_CLI_FIXTURE_H

#include "tests/tools/support/scratch.h"

#include <jansson.h>

void cli_set_up(void);
void cli_tear_down(void);
void cli_use_no_driver(void);

/* The twin's own driver, with a simulated fault unless that is NULL. */
void cli_use_twin_driver(const char *fault);

/* Has the driver compile `to` in place of `from`. */
void cli_alter_source(const char *from, const char *to);

/* Writes a file into the current folder. In a .json file, ' stands for ". */
void cli_write(const char *name, const char *text);
const char *cli_read(const char *name);

/* Each gives the exit status. A check also writes the report that cli_result() reads. */
int cli_spawn(const char *const *argv);
#define CLI_RUN(...) cli_spawn((const char *[]){TWIN_PROGRAM, __VA_ARGS__, NULL})
#define CLI_CHECK(...) CLI_RUN("check", "--json", "report.out", __VA_ARGS__)

/* Compiles a standalone program as strict C99, and runs it. */
void cli_build(const char *path);
#define CLI_REPRO(...) cli_spawn((const char *[]){"./repro", __VA_ARGS__, NULL})

/* What the last run printed on both streams. */
const char *cli_output(void);

/* A result of the last report, or NULL past the last. */
json_t *cli_result(size_t index);

/* A string field of a result, or else of its first finding; "" if neither has it. */
const char *cli_field(size_t index, const char *key);

#define ASSERT_EXITS(call, status) cr_assert_eq(call, status, "%s", cli_output())
#define ASSERT_SAYS(words)                                                                         \
    cr_assert(strstr(cli_output(), words), "no \"%s\" in:\n%s", words, cli_output())
#define ASSERT_FIELD(index, key, value)                                                            \
    cr_assert_str_eq(cli_field(index, key), value, "%s is %s in:\n%s", key, cli_field(index, key), \
                     cli_output())

#endif
