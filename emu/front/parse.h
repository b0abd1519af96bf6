/* The parser and type checker: a unit's tokens to its typed tree. */
#ifndef TWIN_EMU_FRONT_PARSE_H
#define TWIN_EMU_FRONT_PARSE_H

#include "emu/front/ast.h"
#include "emu/front/preprocess.h"

/* `tokens` come from twin_preprocess_unit() and `builtins` from twin_preprocess_builtins(), both in
 * the lexicon of `diag`. Units may share a lexicon and `builtins`, and are parsed one after the
 * other. The tree is allocated in the lexicon's arena, and an error leaves through its `escape`. */
twin_unit *twin_parse_unit(twin_diag *diag, const twin_tokens *tokens, const twin_tokens *builtins,
                           const twin_build_options *options, const twin_profile *target);

/* The same, and the unit's `functions` also has every overload of every built-in that the target
 * offers, with its body. For checking the library. */
twin_unit *twin_parse_library(twin_diag *diag, const twin_tokens *tokens,
                              const twin_tokens *builtins, const twin_build_options *options,
                              const twin_profile *target);

#endif
