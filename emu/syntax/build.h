/* Making a twin_syntax from what the front end has noted. */
#ifndef TWIN_EMU_SYNTAX_BUILD_H
#define TWIN_EMU_SYNTAX_BUILD_H

#include "emu/front/outline.h"
#include "emu/front/preprocess.h"

/* Fills a zeroed `syntax` from `diag->outline`, in the lexicon's arena. */
void twin_syntax_build(twin_syntax *syntax, const twin_diag *diag, const twin_tokens *tokens,
                       twin_types *types);

/* Sets the `space` of each of the syntax's tokens. The arena's `escape` is set. */
void twin_syntax_arrange(twin_arena *arena, const twin_syntax *syntax, twin_syntax_token *tokens);

#endif
