/* Tokens back to text, with each on its own line of its own file. */
#include "emu/front/pp/pp.h"

#include <string.h>

enum {
    MOST_BLANK_LINES = 8, /* a longer gap takes a #line */
    MOST_PADDING = 200    /* columns are kept up to this one */
};

typedef struct printer {
    twin_text *out;
    twin_place place; /* where the next byte will count as being */
} printer;

static void new_line(printer *p)
{
    twin_text_add(p->out, "\n");
    p->place.line++;
    p->place.column = 1;
}

static void end_line(printer *p)
{
    if (p->place.column > 1) {
        new_line(p);
    }
}

static void write_line_directive(printer *p, twin_place place)
{
    end_line(p);
    twin_text_format(p->out, "#line %u ", place.line);
    twin_text_add_literal(p->out, place.file, strlen(place.file));
    twin_text_add(p->out, "\n");
    p->place = (twin_place){place.file, place.line, 1};
}

static void move_to_line(printer *p, twin_place place)
{
    const bool same_file = p->place.file == place.file || strcmp(p->place.file, place.file) == 0;
    if (!same_file || place.line < p->place.line || place.line - p->place.line > MOST_BLANK_LINES) {
        write_line_directive(p, place);
    }
    while (p->place.line < place.line) {
        new_line(p);
    }
}

static void write_pragma(printer *p, const twin_token *token)
{
    end_line(p);
    twin_text_format(p->out, "#pragma %s", token->text);
    new_line(p);
}

/* Tokens that touched where they were written cannot run together now. */
static bool may_touch(const twin_token *left, const twin_token *right)
{
    return left->text + left->length == right->text;
}

static void write_token(printer *p, const twin_token *token, uint32_t column)
{
    uint32_t padding = p->place.column > 1 && !may_touch(token - 1, token) ? 1 : 0;
    if (column > p->place.column && column <= MOST_PADDING) {
        padding = column - p->place.column;
    }
    if (padding) {
        twin_text_format(p->out, "%*s", (int)padding, "");
    }
    twin_text_append(p->out, token->text, token->length);
    p->place.column += padding + token->length;
}

void twin_tokens_write(twin_text *out, const twin_tokens *tokens)
{
    printer p = {out, {"", UINT32_MAX, 1}};
    for (size_t i = 0; i < tokens->displaced_count; i++) {
        twin_text_format(out, "#undef %s\n", tokens->displaced[i]->text);
    }
    for (size_t i = tokens->user_start; i < tokens->count; i++) {
        const twin_token *token = &tokens->items[i];
        const twin_place place = twin_pos_place(tokens->lexicon, token->at);
        move_to_line(&p, place);
        if (token->kind == TWIN_TOKEN_PRAGMA) {
            write_pragma(&p, token);
        } else {
            write_token(&p, token, place.column);
        }
    }
    end_line(&p);
}
