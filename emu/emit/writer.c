/* Lines and names of generated C. Nothing that a user wrote gets into it unfiltered. */
#include "emu/emit/writer.h"

#include "core/embed.h"

#include <string.h>

extern const twin_embedded_file twin_support_files[];

enum {
    DEEPEST_INDENT = 24, /* so that the text grows linearly with nesting */
    LONGEST_NAME = 48,
    LONGEST_QUOTE = 160
};

void twin_c_writer_start(twin_c_writer *w, twin_arena *arena, const twin_emit_input *input,
                         twin_text *out)
{
    *w = (twin_c_writer){.arena = arena,
                         .input = input,
                         .out = out,
                         .helper_kind = "fn",
                         .written = TWIN_NEW_ARRAY(arena, bool, input->module->func_count)};
}

void twin_write(twin_c_writer *w, const char *format, ...)
{
    size_t length = strlen(format);
    w->depth -= format[0] == '}';
    for (int i = 0; i < w->depth && i < DEEPEST_INDENT; i++) {
        twin_text_add(w->out, "    ");
    }
    va_list args;
    va_start(args, format);
    twin_text_vformat(w->out, format, args);
    va_end(args);
    twin_text_add(w->out, "\n");
    w->depth += format[length - 1] == '{';
}

void twin_write_rotate(twin_c_writer *w, size_t start, size_t middle)
{
    if (w->out->failed) {
        return;
    }
    size_t end = w->out->length;
    const char *copy = twin_arena_copy(w->arena, w->out->data + start, end - start);
    w->out->length = start;
    twin_text_append(w->out, copy + (middle - start), end - middle);
    twin_text_append(w->out, copy, middle - start);
}

void twin_write_source(twin_c_writer *w, const twin_ir_inst *inst)
{
    if (!w->quotes_source || !inst->site || !inst->site->statement ||
        inst->site->statement == w->quoted) {
        return;
    }
    w->quoted = inst->site->statement;
    char *text = twin_string(w, "%.*s", LONGEST_QUOTE, w->quoted);
    for (char *c = text; *c; c++) {
        bool pairs = (c[0] == '*' && c[1] == '/') || (c[0] == '/' && c[1] == '*') ||
                     (c[0] == '?' && c[1] == '?');
        if (pairs || *c < ' ' || *c > '~') {
            *c = ' ';
        }
    }
    twin_write(w, "/* line %u: %s */", inst->site->place.line, text);
}

void twin_write_remark(twin_c_writer *w, const twin_ir_inst *inst, const char *text)
{
    if (w->remarks) {
        TWIN_PUSH(w->arena, w->remarks->items, w->remarks->count,
                  ((twin_remark){inst->site, text}));
    }
}

void twin_write_loop(twin_c_writer *w)
{
    twin_write(w, "for (;;) {");
    if (w->input->is_monitored) {
        twin_write(w, "tw_tick(item);");
    }
}

void twin_write_support(twin_text *out, const char *name)
{
    static const char include[] = "#include \"";
    const char *line = twin_embedded_find(twin_support_files, name)->text;
    while (*line) {
        size_t length = strcspn(line, "\n") + 1;
        if (strncmp(line, include, sizeof include - 1) != 0) {
            twin_text_append(out, line, length);
        }
        line += length;
    }
    twin_text_add(out, "\n");
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* The suffix keeps a user's name from clashing with any of the support headers or of the C
 * compiler. For that, `kind` must not start a type's name, as "f" does f32. */
const char *twin_name(twin_c_writer *w, const char *name, const char *kind, uint32_t id)
{
    name = name ? name : "";
    while (*name && !is_letter(*name)) {
        name++;
    }
    char *safe = twin_string(w, "%.*s_%s%u", LONGEST_NAME, *name ? name : "v", kind, id);
    for (char *c = safe; *c; c++) {
        if (!is_letter(*c) && (*c < '0' || *c > '9')) {
            *c = '_';
        }
    }
    return safe;
}

const char *twin_var_name(twin_c_writer *w, const twin_ir_var *var)
{
    return twin_name(w, var->name, "", var->id);
}

const char *twin_func_name(twin_c_writer *w, const twin_ir_func *func)
{
    return twin_name(w, func->name, w->helper_kind, func->id);
}

const char *twin_bare(twin_c_writer *w, const char *expression)
{
    if (expression[0] != '(') {
        return expression;
    }
    size_t end = 1;
    for (int open = 1; open; end++) {
        open += (expression[end] == '(') - (expression[end] == ')');
    }
    return expression[end] ? expression : twin_arena_string(w->arena, expression + 1, end - 2);
}
