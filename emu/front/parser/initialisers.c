/* Initialisers, flattened to values at offsets (C99 6.7.8). */
#include "emu/front/parser/parser.h"

/* An aggregate that is being filled, and the part of it that comes next. */
typedef struct level {
    const twin_type *type;
    uint64_t offset, index;
} level;

typedef struct object {
    const twin_type *type;
    uint64_t offset;
} object;

typedef struct filler {
    twin_parser *p;
    twin_init *init;
    bool is_static;
    uint64_t reached; /* past the last byte that an item covers */
    uint64_t length;  /* of the outermost array, where it has none of its own */
    level *levels;    /* from the outermost aggregate in */
    size_t depth;
} filler;

static void parse_braced(filler *f, object target);

static void count_item(filler *f, const twin_token *at)
{
    if (++f->p->init_item_count > TWIN_MAX_INITIALISER_ITEMS) {
        twin_parser_error(f->p, at, "the initialisers are over the limit of %d values",
                          TWIN_MAX_INITIALISER_ITEMS);
    }
}

static void add_item(filler *f, uint64_t offset, twin_expr *value)
{
    const uint64_t end = offset + twin_type_size(value->type);
    count_item(f, value->at);
    f->reached = end > f->reached ? end : f->reached;
    TWIN_PUSH(f->p->arena, f->init->items, f->init->count, ((twin_init_item){offset, value}));
}

/* What an object of this type is initialised with. */
static const twin_type *value_type(twin_parser *p, const twin_type *type)
{
    return type->kind == TWIN_TYPE_ATOMIC ? twin_type_scalar(p->types, type->scalar)
                                          : twin_type_unqualified(p->types, type);
}

static uint64_t part_count(const twin_type *type)
{
    if (type->kind == TWIN_TYPE_ARRAY) {
        return type->count;
    }
    return type->record->member_count - type->record->has_flexible_array;
}

static object part_of(const twin_type *type, uint64_t offset, uint64_t index)
{
    if (type->kind == TWIN_TYPE_ARRAY) {
        return (object){type->base, offset + index * twin_type_size(type->base)};
    }
    const twin_member *member = &type->record->members[index];
    return (object){member->type, offset + member->offset};
}

static void add_zeros(filler *f, object target, const twin_token *at)
{
    if (!twin_type_is_aggregate(target.type)) {
        add_item(f, target.offset, twin_expr_integer(f->p, value_type(f->p, target.type), at, 0));
        return;
    }
    count_item(f, at);
    for (uint64_t i = 0; i < part_count(target.type); i++) {
        add_zeros(f, part_of(target.type, target.offset, i), at);
    }
}

/* An aggregate that is given again loses all that it was given before. Only a designator leads back
 * to bytes that may have been given. */
static void clear_if_given(filler *f, object target, const twin_token *at)
{
    if (target.offset < f->reached) {
        add_zeros(f, target, at);
    }
}

static void add_constant(filler *f, uint64_t offset, twin_expr *value)
{
    twin_const_value ignored;
    if (value->kind == TWIN_EXPR_LOAD && value->a->kind == TWIN_EXPR_LITERAL) {
        const twin_init *inner = value->a->var->init;
        for (size_t i = 0; i < inner->count; i++) {
            add_constant(f, offset + inner->items[i].offset, inner->items[i].value);
        }
    } else if (value->type->kind == TWIN_TYPE_OPAQUE) {
        add_item(f, offset, twin_expr_integer(f->p, value->type, value->at, 0));
    } else if (twin_constant_evaluate(f->p->arena, value, &ignored)) {
        add_item(f, offset, value);
    } else {
        twin_parser_error(f->p, value->at, "this initialiser is not a constant");
    }
}

static void add_value(filler *f, object target, twin_expr *expr)
{
    twin_expr *value = twin_convert_assign(f->p, expr, value_type(f->p, target.type));
    if (f->is_static) {
        add_constant(f, target.offset, value);
    } else {
        add_item(f, target.offset, value);
    }
}

static bool is_text_array(const twin_type *type)
{
    return type->kind == TWIN_TYPE_ARRAY && type->base->kind == TWIN_TYPE_SCALAR &&
           (type->base->scalar == TWIN_SCALAR_CHAR || type->base->scalar == TWIN_SCALAR_UCHAR);
}

static bool is_text_for(const twin_expr *expr, const twin_type *type)
{
    return expr->kind == TWIN_EXPR_VAR && expr->var->string && is_text_array(type);
}

static void add_text(filler *f, object target, const twin_expr *text)
{
    const twin_type *element = value_type(f->p, target.type->base);
    uint64_t count = text->type->count;
    if (target.type->unsized) {
        f->length = count;
    } else if (count > target.type->count) {
        if (count - 1 > target.type->count) {
            twin_diag_warning(f->p->diag, text->at->at, "this string is longer than its array");
        }
        count = target.type->count;
    }
    clear_if_given(f, target, text->at);
    for (uint64_t i = 0; i < count; i++) {
        add_item(f, target.offset + i,
                 twin_expr_integer(f->p, element, text->at, (uint8_t)text->var->string[i]));
    }
}

static level *top(const filler *f)
{
    return &f->levels[f->depth - 1];
}

static void enter(filler *f, object aggregate)
{
    f->levels[f->depth++] = (level){aggregate.type, aggregate.offset, 0};
}

static bool is_full(const level *at)
{
    return !at->type->unsized && at->index >= part_count(at->type);
}

static void advance(level *at)
{
    const bool is_union = at->type->kind == TWIN_TYPE_RECORD && at->type->record->is_union;
    at->index = is_union ? part_count(at->type) : at->index + 1;
}

static object next_part(filler *f)
{
    const level *at = top(f);
    if (at->type->unsized && at->index >= f->length) {
        f->length = at->index + 1;
    }
    return part_of(at->type, at->offset, at->index);
}

/* Gives an expression to the next part, or where braces are left out, to the first part of that. */
static void place(filler *f, twin_expr *expr)
{
    object target = next_part(f);
    while (twin_type_is_aggregate(target.type) && !is_text_for(expr, target.type) &&
           !(target.type->kind == TWIN_TYPE_RECORD && twin_type_same(target.type, expr->type))) {
        enter(f, target);
        if (is_full(top(f))) {
            twin_parser_error(f->p, expr->at, "an aggregate with no parts needs its own braces");
        }
        target = next_part(f);
    }
    if (is_text_for(expr, target.type)) {
        add_text(f, target, expr);
    } else {
        add_value(f, target, expr);
    }
}

static void designate_member(filler *f, const twin_token *name)
{
    for (;;) {
        level *at = top(f);
        const twin_member *member = twin_record_find(f->p, at->type, name);
        at->index = (uint64_t)(member - at->type->record->members);
        if (is_full(at)) {
            twin_parser_error(f->p, name, "a flexible array cannot be initialised");
        }
        if (member->name[0]) {
            return;
        }
        enter(f, next_part(f));
    }
}

/* The level at which a list of designators has a range, and its elements after the first. */
typedef struct repeat {
    size_t depth;
    uint64_t more;
} repeat;

/* '[' constant ('...' constant)? ']' */
static void designate_element(filler *f, repeat *range)
{
    twin_parser *p = f->p;
    const twin_token *at = twin_parser_take(p);
    const twin_type *array = top(f)->type;
    if (array->kind != TWIN_TYPE_ARRAY) {
        twin_parser_error(p, at, "`%s` is not an array", twin_parser_spell(p, array));
    }
    const uint64_t first = twin_parse_count(p, "an index");
    const uint64_t last =
        twin_parser_accept(p, TWIN_TOKEN_ELLIPSIS) ? twin_parse_count(p, "an index") : first;
    twin_parser_expect(p, TWIN_TOKEN_RBRACKET);
    if (last < first || last >= (array->unsized ? TWIN_MAX_OBJECT_BYTES : array->count)) {
        twin_parser_error(p, at, "this index is outside the array");
    }
    if (last > first && range->more) {
        twin_parser_error(p, at, "only one range can designate a value; nest them in braces");
    }
    top(f)->index = first;
    if (last > first) {
        *range = (repeat){f->depth, last - first};
    }
}

static bool at_designator(const twin_parser *p)
{
    return twin_parser_at(p, TWIN_TOKEN_DOT) || twin_parser_at(p, TWIN_TOKEN_LBRACKET);
}

/* designators: ('.' name | '[' ... ']')+ '='? */
static repeat parse_designators(filler *f)
{
    repeat range = {0, 0};
    for (bool first = true; at_designator(f->p); first = false) {
        if (!first) {
            const object inner = next_part(f);
            if (!twin_type_is_aggregate(inner.type)) {
                twin_parser_error(f->p, f->p->in.token, "`%s` has no parts to designate",
                                  twin_parser_spell(f->p, inner.type));
            }
            enter(f, inner);
        }
        if (twin_parser_accept(f->p, TWIN_TOKEN_DOT)) {
            designate_member(f, twin_parser_expect_name(f->p));
        } else {
            designate_element(f, &range);
        }
    }
    twin_parser_accept(f->p, TWIN_TOKEN_ASSIGN);
    return range;
}

/* Copies the items from `first` on to each further element of a range. */
static void repeat_items(filler *f, repeat range, size_t first)
{
    level *array = &f->levels[range.depth - 1];
    const uint64_t stride = twin_type_size(array->type->base);
    const size_t end = f->init->count;
    for (size_t i = first; i < end; i++) {
        const twin_init_item item = f->init->items[i];
        if (item.value->never_constant) {
            twin_parser_error(f->p, item.value->at, "a range takes only constants");
        }
        for (uint64_t n = 1; n <= range.more; n++) {
            add_item(f, item.offset + n * stride, item.value);
        }
    }
    array->index += range.more;
    for (size_t i = range.depth; i < f->depth; i++) {
        f->levels[i].offset += range.more * stride;
    }
    if (array->type->unsized && array->index >= f->length) {
        f->length = array->index + 1;
    }
}

static void skip_excess(twin_parser *p)
{
    twin_diag_warning(p->diag, p->in.token->at, "there are more initialisers than parts");
    if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        twin_parser_skip_group(p, TWIN_TOKEN_LBRACE);
    } else {
        twin_parse_assignment(p);
    }
}

/* element: designators? (assignment | braced), in the braces of the aggregate at `base` */
static void parse_element(filler *f, size_t base)
{
    const twin_token *designator = at_designator(f->p) ? f->p->in.cursor : NULL;
    repeat range = {0, 0};
    if (designator) {
        f->depth = base;
        range = parse_designators(f);
    }
    while (is_full(top(f)) && f->depth > base) {
        f->depth--;
        advance(top(f));
    }
    if (is_full(top(f))) {
        skip_excess(f->p);
        return;
    }
    const size_t first = f->init->count;
    if (twin_parser_at(f->p, TWIN_TOKEN_LBRACE)) {
        parse_braced(f, next_part(f));
    } else {
        place(f, twin_parse_assignment(f->p));
    }
    if (designator) {
        twin_phrase_add(f->p, TWIN_SYNTAX_DESIGNATED, designator);
    }
    if (range.more) {
        repeat_items(f, range, first);
    }
    advance(top(f));
}

static bool has_more(twin_parser *p)
{
    return twin_parser_accept(p, TWIN_TOKEN_COMMA) && !twin_parser_at(p, TWIN_TOKEN_RBRACE);
}

static void parse_aggregate(filler *f, object target)
{
    const size_t outer = f->depth;
    enter(f, target);
    do {
        parse_element(f, outer + 1);
    } while (has_more(f->p));
    f->depth = outer;
}

static void parse_vector(filler *f, object target)
{
    twin_parser *p = f->p;
    const twin_token *at = p->in.token;
    twin_expr **parts = NULL;
    size_t count = 0;
    do {
        TWIN_PUSH(p->arena, parts, count, twin_parse_assignment(p));
    } while (has_more(p));
    add_value(f, target, twin_vector_build(p, value_type(p, target.type), at, parts, count));
}

/* A scalar or a string in braces. */
static void parse_single(filler *f, object target)
{
    if (twin_parser_at(f->p, TWIN_TOKEN_LBRACE)) {
        parse_braced(f, target);
    } else if (is_text_array(target.type)) {
        add_text(f, target, twin_parse_string(f->p));
    } else {
        add_value(f, target, twin_parse_assignment(f->p));
    }
    while (has_more(f->p)) {
        skip_excess(f->p);
    }
}

static bool at_whole_string(const twin_parser *p)
{
    return twin_parser_at(p, TWIN_TOKEN_STRING) &&
           twin_parser_peek(p, 1)->kind != TWIN_TOKEN_LBRACKET;
}

/* braced: '{' (element (',' element)* ','?)? '}' */
static void parse_braced(filler *f, object target)
{
    twin_parser *p = f->p;
    const bool is_aggregate = twin_type_is_aggregate(target.type);
    twin_parser_descend(p);
    const twin_token *at = twin_parser_take(p);
    if (is_aggregate) {
        clear_if_given(f, target, at);
    }
    if (twin_parser_at(p, TWIN_TOKEN_RBRACE)) {
        if (!is_aggregate) {
            add_zeros(f, target, at);
        }
    } else if (target.type->kind == TWIN_TYPE_VECTOR) {
        parse_vector(f, target);
    } else if (is_aggregate && !(is_text_array(target.type) && at_whole_string(p))) {
        parse_aggregate(f, target);
    } else {
        parse_single(f, target);
    }
    twin_parser_expect(p, TWIN_TOKEN_RBRACE);
    twin_phrase_add(p, TWIN_SYNTAX_BRACES, at);
    twin_parser_ascend(p);
}

/* initialiser: assignment | braced */
const twin_init *twin_parse_initialiser(twin_parser *p, const twin_type **type, bool is_static)
{
    const twin_token *at = p->in.token;
    const object whole = {*type, 0};
    filler f = {.p = p, .init = TWIN_NEW(p->arena, twin_init), .is_static = is_static};
    if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        f.levels = TWIN_NEW_ARRAY(p->arena, level, twin_type_depth(*type));
        parse_braced(&f, whole);
    } else {
        twin_expr *expr = twin_parse_assignment(p);
        if (is_text_for(expr, *type)) {
            add_text(&f, whole, expr);
        } else if ((*type)->kind == TWIN_TYPE_ARRAY) {
            twin_parser_error(p, at, "an array's initialiser needs braces");
        } else {
            add_value(&f, whole, expr);
        }
    }
    if ((*type)->unsized) {
        *type = twin_derive_array(p, (*type)->base, f.length, at);
    }
    return f.init;
}
