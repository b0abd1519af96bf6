/* Text to preprocessing tokens (C99 6.4). */
#ifndef TWIN_EMU_FRONT_PP_LEX_H
#define TWIN_EMU_FRONT_PP_LEX_H

#include "emu/front/diag.h"

typedef struct twin_lexer {
    twin_diag *diag;
    const char *text; /* ends in a NUL */
    const char *next;
    twin_pos base;     /* of `text`; or, where `made` is set, of everything in it */
    bool made;         /* the text is no input's: it came from ## or _Pragma */
    bool in_directive; /* a newline gives TWIN_TOKEN_END, and stays unread */
    uint8_t flags;     /* of the next token, so far */
} twin_lexer;

void twin_lex_token(twin_lexer *lexer, twin_token *out);

/* The first character of the next token, or NUL or a newline where TWIN_TOKEN_END comes next. */
char twin_lex_peek(twin_lexer *lexer);

/* Moves to the newline that ends this line, or to the end, without making tokens. */
void twin_lex_skip_line(twin_lexer *lexer);

/* From the end of a line, moves past the # of the next directive. False at the end of the text. */
bool twin_lex_find_directive(twin_lexer *lexer);

#endif
