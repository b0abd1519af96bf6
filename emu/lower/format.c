/* Holds the arguments of printf against a literal format (OpenCL C 6.15.14). */
#include "emu/lower/state.h"

#include <stdlib.h>
#include <string.h>

/* conversion: '%' flag* width? ('.' precision?)? ('v' components)? length? letter */
typedef struct conversion {
    const char *text;
    size_t length;
    unsigned stars;      /* each takes an argument */
    unsigned components; /* 1 for a scalar */
    unsigned size;       /* of an integer or a component; 0 if it has no length */
    char letter;
} conversion;

static conversion read_conversion(const char *text, unsigned address_size)
{
    conversion c = {text, .components = 1};
    const char *at = text + 1;
    for (; *at && strchr("-+ #0123456789.*", *at); at++) {
        c.stars += *at == '*';
    }
    if (*at == 'v') {
        char *end;
        c.components = (unsigned)strtoul(at + 1, &end, 10);
        at = end;
    }
    size_t length = strspn(at, "hlzt");
    if (length) {
        c.size = *at == 'l'     ? 8
                 : *at != 'h'   ? address_size
                 : length == 1  ? 2
                 : at[1] == 'h' ? 1
                                : 4;
    }
    c.letter = at[length];
    c.length = (size_t)(at - text) + length + (c.letter != '\0');
    return c;
}

static bool suits_but_for_size(const conversion *c, const twin_type *type)
{
    if (strchr("sp", c->letter)) {
        return type->kind == TWIN_TYPE_POINTER;
    }
    return type->count == c->components &&
           (strchr("cdiouxX", c->letter) ? twin_type_is_integer(type) : twin_type_is_float(type));
}

/* A scalar has been promoted, and a vector has not. */
static bool suits_size(const conversion *c, const twin_type *type)
{
    unsigned size = twin_scalars[type->scalar].size;
    if (c->components > 1) {
        return size == c->size;
    }
    return !twin_type_is_integer(type) || (size == 8) == (c->size == 8);
}

static void refuse(twin_lowering *f, const conversion *c, bool is_idiom, const char *why)
{
    const char *text = twin_arena_format(f->b.arena, "`%.*s` %s", (int)c->length, c->text, why);
    twin_lower_check(f, (twin_ir_check){TWIN_RULE_FORMAT, .is_idiom = is_idiom, .text = text}, NULL,
                     NULL);
}

void twin_lower_check_format(twin_lowering *f, const twin_expr *call)
{
    const twin_expr *format = call->args[0];
    while (format->kind == TWIN_EXPR_CONVERT || format->kind == TWIN_EXPR_ADDRESS) {
        format = format->a;
    }
    const char *at = format->kind == TWIN_EXPR_VAR ? format->var->string : NULL;
    for (size_t next = 1; at && (at = strchr(at, '%')) != NULL;) {
        conversion c = read_conversion(at, twin_ir_type_size(f->address_type));
        at += c.length;
        if (c.letter == '%') {
            continue;
        }
        if (!c.letter || !strchr("diouxXfFeEgGaAcsp", c.letter)) {
            refuse(f, &c, false, "is no valid conversion");
            return;
        }
        next += c.stars;
        if (next >= call->arg_count) {
            refuse(f, &c, false, "has no argument");
            return;
        }
        const twin_type *type = call->args[next++]->type;
        bool is_near = suits_but_for_size(&c, type);
        if (!is_near || !suits_size(&c, type)) {
            refuse(f, &c, is_near,
                   twin_arena_format(f->b.arena, "does not suit an argument of type `%s`",
                                     twin_type_bare_name(f->b.arena, type)));
        }
    }
}
