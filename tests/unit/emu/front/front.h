/* Taking a test's source through the front end, and through Clang. */
#ifndef TWIN_TESTS_FRONT_FRONT_H
#define TWIN_TESTS_FRONT_FRONT_H

#include "emu/emu.h"
#include "emu/front/parse.h"

twin_profile front_target(uint32_t address_bits);

/* Parses and lowers it as k.cl. */
twin_status front_build(const char *text, const char *options, const twin_profile *target);

typedef twin_unit *front_parser(twin_diag *diag, const twin_tokens *tokens,
                                const twin_tokens *builtins, const twin_build_options *options,
                                const twin_profile *target);

/* The tree, in `arena`, whose `escape` is then NULL. An error fails the test. */
const twin_unit *front_parse(twin_arena *arena, front_parser *parser, const char *text,
                             const char *options, const twin_profile *target);

/* Appends Clang's errors for the files, each checked on its own. `option` may be NULL. Skips the
 * test where there is no Clang. */
void front_clang(const char *const *paths, size_t count, const char *option, uint32_t address_bits,
                 twin_text *errors);

#endif
