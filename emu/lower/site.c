/* Where instructions come from. Texts are shared and cut short, so that a program on one long line
 * costs no more than any other. */
#include "emu/lower/state.h"

enum {
    LONGEST_TEXT = 400
};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Cuts before a character of UTF-8, not inside one. */
static const char *excerpt(twin_arena *arena, const char *text, size_t length)
{
    if (length <= LONGEST_TEXT) {
        return twin_arena_string(arena, text, length);
    }
    int kept = LONGEST_TEXT;
    while (kept > 0 && ((unsigned char)text[kept] & 0xC0) == 0x80) {
        kept--;
    }
    return twin_arena_format(arena, "%.*s...", kept, text);
}

static const char *line_at(twin_lower *program, const twin_lexicon *lexicon, twin_pos pos)
{
    size_t length;
    const char *start = twin_pos_line(lexicon, pos, &length);
    void **line =
        twin_map_slot(&program->lines, program->arena, (const void *)&start, sizeof start);
    if (!*line) {
        *line = (void *)excerpt(program->arena, start, length);
    }
    return *line;
}

/* On one line, with each run of white space as one space. */
static const char *text_of(twin_arena *arena, const twin_lexicon *lexicon, const twin_stmt *stmt)
{
    char flat[LONGEST_TEXT + 1];
    size_t length;
    size_t used = 0;
    const char *text = twin_pos_text(lexicon, stmt->first->begin, stmt->last->end, &length);
    for (size_t i = 0; i < length && i < 16 * sizeof flat && used < sizeof flat; i++) {
        if (!is_space(text[i])) {
            flat[used++] = text[i];
        } else if (used && flat[used - 1] != ' ') {
            flat[used++] = ' ';
        }
    }
    return excerpt(arena, flat, used);
}

static twin_ir_site *new_site(twin_lower *program, const twin_lexicon *lexicon, twin_pos pos)
{
    twin_ir_site *site = TWIN_NEW(program->arena, twin_ir_site);
    site->place = twin_pos_place(lexicon, pos);
    site->function = "";
    site->statement = line_at(program, lexicon, pos);
    return site;
}

const twin_ir_site *twin_lower_declaration_site(twin_lower *program, const twin_lower_unit *unit,
                                                const twin_token *at)
{
    const twin_lexicon *lexicon = unit->parsed->diag.lexicon;
    return twin_pos_is_builtin(lexicon, at->at) ? NULL : new_site(program, lexicon, at->at);
}

const twin_ir_site *twin_lower_site(twin_lowering *f, const twin_token *at)
{
    if (f->builtin) {
        return NULL;
    }
    const twin_lexicon *lexicon = f->unit->parsed->diag.lexicon;
    twin_ir_site *site = new_site(f->program, lexicon, at->at);
    site->function = f->b.func->name;
    if (f->statement) {
        if (!f->statement_text) {
            f->statement_text = text_of(f->b.arena, lexicon, f->statement);
        }
        site->statement = f->statement_text;
    }
    return site;
}
