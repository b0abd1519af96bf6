/* Structs and unions: their tags, members and layout. */
#include "emu/front/parser/parser.h"

#include <string.h>

typedef struct member_request {
    const twin_token *at;
    uint64_t align;
    bool packed;
} member_request;

/* A record while its members are read. They are placed at the end, after its last attribute. */
typedef struct draft {
    twin_record_type *record;
    member_request *requests;
    size_t request_count;
} draft;

static uint64_t round_up(uint64_t size, uint64_t align)
{
    return (size + align - 1) / align * align;
}

static void check_member_type(twin_parser *p, const twin_type *type, const twin_token *at)
{
    const twin_type_kind kind = twin_type_element(type)->kind;
    if (kind == TWIN_TYPE_IMAGE || kind == TWIN_TYPE_SAMPLER || kind == TWIN_TYPE_EVENT ||
        kind == TWIN_TYPE_FUNCTION) {
        twin_parser_error(p, at, "a member cannot have the type `%s`", twin_parser_spell(p, type));
    }
    if (type->has_space) {
        twin_parser_error(p, at, "a member cannot have an address space");
    }
    if (!type->unsized) {
        twin_require_complete(p, type, at);
    }
}

static void add_member(twin_parser *p, draft *d, const twin_declarator *declarator)
{
    twin_record_type *record = d->record;
    check_member_type(p, declarator->type, declarator->at);
    if (record->has_flexible_array || (declarator->type->unsized && record->is_union)) {
        twin_parser_error(p, declarator->at, "an array of unknown length must end a struct");
    }
    record->has_flexible_array = declarator->type->unsized;
    const twin_member member = {.name = declarator->name ? declarator->name->name->text : "",
                                .type = declarator->type,
                                .place = twin_parser_place(p, declarator->at)};
    const member_request request = {declarator->at, declarator->attributes.align,
                                    declarator->attributes.packed};
    TWIN_PUSH(p->arena, record->members, record->member_count, member);
    TWIN_PUSH(p->arena, d->requests, d->request_count, request);
}

/* members: specifiers (declarator (',' declarator)*)? ';' */
static void parse_members(twin_parser *p, draft *d)
{
    twin_specifiers specifiers;
    twin_parse_specifiers(p, &specifiers);
    const twin_type *type = specifiers.type;
    if (specifiers.storage || specifiers.is_inline || specifiers.is_kernel) {
        twin_parser_error(p, specifiers.first, "a member cannot have a storage class");
    }
    twin_declarator declarator = {type, NULL, specifiers.first, NULL, specifiers.attributes};
    if (twin_parser_accept(p, TWIN_TOKEN_SEMICOLON)) {
        if (type->kind == TWIN_TYPE_RECORD && !type->record->tag && !type->alias) {
            add_member(p, d, &declarator);
        }
        return;
    }
    do {
        const twin_token *first = p->in.cursor;
        if (!twin_parser_at(p, TWIN_TOKEN_COLON)) {
            twin_parse_named_declarator(p, &specifiers, &declarator);
        }
        if (twin_parser_at(p, TWIN_TOKEN_COLON)) {
            twin_parser_error(p, p->in.token, "OpenCL C has no bit-fields");
        }
        add_member(p, d, &declarator);
        twin_phrase_declare(p, first, &declarator, declarator.type, d->record);
    } while (twin_parser_accept(p, TWIN_TOKEN_COMMA));
    if (!twin_parser_at(p, TWIN_TOKEN_RBRACE)) {
        twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    }
}

/* Files the name of `member`, or those inside it if it is anonymous, under `holder`. */
static void index_names(twin_parser *p, twin_record_type *record, twin_member *holder,
                        const twin_member *member, const twin_token *at)
{
    if (!member->name[0]) {
        for (size_t i = 0; i < member->type->record->member_count; i++) {
            index_names(p, record, holder, &member->type->record->members[i], at);
        }
        return;
    }
    void **slot =
        twin_map_slot(&record->member_paths, p->arena, member->name, strlen(member->name));
    if (*slot) {
        twin_parser_error(p, at, "there is already a member `%s`", member->name);
    }
    *slot = holder;
}

static void inherit_traits(twin_record_type *record, const twin_type *type)
{
    const twin_type *element = twin_type_element(type);
    record->has_const_member |= (type->qualifiers & TWIN_CONST) != 0;
    record->has_bool |= element->kind == TWIN_TYPE_SCALAR && element->scalar == TWIN_SCALAR_BOOL;
    record->has_pointer |= element->kind == TWIN_TYPE_POINTER;
    record->has_size |= element->address_sized;
    if (element->kind == TWIN_TYPE_RECORD) {
        record->has_const_member |= element->record->has_const_member;
        record->has_bool |= element->record->has_bool;
        record->has_pointer |= element->record->has_pointer;
        record->has_size |= element->record->has_size;
    }
    if (twin_type_depth(type) >= record->depth) {
        record->depth = twin_type_depth(type) + 1;
    }
}

/* `aligned` on a member outranks `packed`, and `#pragma pack` outranks both. */
static uint64_t member_alignment(const twin_type *type, const member_request *request, bool packed,
                                 uint32_t pack)
{
    uint64_t align = packed || request->packed ? 1 : twin_type_align(type);
    if (request->align > align) {
        align = request->align;
    }
    return pack && align > pack ? pack : align;
}

static void lay_out(twin_parser *p, const draft *d, const twin_attributes *attributes,
                    uint32_t pack)
{
    twin_record_type *record = d->record;
    record->align = attributes->align ? attributes->align : 1;
    record->depth = 1;
    for (size_t i = 0; i < d->request_count; i++) {
        twin_member *member = &record->members[i];
        const member_request *request = &d->requests[i];
        const uint64_t align = member_alignment(member->type, request, attributes->packed, pack);
        member->offset = record->is_union ? 0 : round_up(record->size, align);
        const uint64_t end = member->offset + twin_type_size(member->type);
        record->size = end > record->size ? end : record->size;
        record->align = align > record->align ? align : record->align;
        inherit_traits(record, member->type);
        if (record->size > TWIN_MAX_OBJECT_BYTES) {
            twin_parser_error(p, request->at, "this type is larger than the limit of 1 TiB");
        }
        twin_require_depth(p, record->depth, request->at);
        index_names(p, record, member, member, request->at);
    }
    record->size = round_up(record->size, record->align);
}

/* record-body: '{' (members | static-assert | ';')* '}' attributes */
static void parse_record_body(twin_parser *p, twin_record_type *record, twin_attributes *attributes)
{
    const uint32_t pack = p->in.pack;
    draft d = {.record = record};
    const twin_token *brace = twin_parser_take(p);
    while (!twin_parser_accept(p, TWIN_TOKEN_RBRACE)) {
        const twin_token *first = p->in.cursor;
        if (twin_parser_keyword(p) == TWIN_KW_STATIC_ASSERT) {
            twin_parse_static_assert(p);
        } else if (!twin_parser_accept(p, TWIN_TOKEN_SEMICOLON)) {
            parse_members(p, &d);
            twin_phrase_add(p, TWIN_SYNTAX_DECLARATION, first);
        }
    }
    twin_phrase_add(p, TWIN_SYNTAX_RECORD, brace);
    twin_parse_attributes(p, attributes);
    lay_out(p, &d, attributes, pack);
}

static twin_type *new_tagged_type(twin_parser *p, twin_keyword keyword, const twin_token *tag)
{
    twin_record_type *record = TWIN_NEW(p->arena, twin_record_type);
    record->tag = tag ? tag->name->text : NULL;
    record->is_union = keyword == TWIN_KW_UNION;
    record->is_enum = keyword == TWIN_KW_ENUM;
    twin_type *type = TWIN_NEW(p->arena, twin_type);
    *type = record->is_enum ? *twin_type_scalar(p->types, TWIN_SCALAR_UINT)
                            : (twin_type){.kind = TWIN_TYPE_RECORD};
    type->record = record;
    if (tag) {
        twin_scope_bind(p, tag->name, TWIN_BINDING_TAG)->type = type;
    }
    return type;
}

/* C99 6.7.2.3: a body or a bare `struct s;` declares the tag in this scope. */
static const twin_type *find_or_declare(twin_parser *p, twin_keyword keyword, const twin_token *tag)
{
    const twin_name_binding *binding = tag ? twin_scope_find_tag(p, tag->name) : NULL;
    const bool declares =
        twin_parser_at(p, TWIN_TOKEN_LBRACE) || twin_parser_at(p, TWIN_TOKEN_SEMICOLON);
    if (!binding || (declares && !twin_scope_is_innermost(p, binding))) {
        return new_tagged_type(p, keyword, tag);
    }
    const twin_record_type *record = binding->type->record;
    if (record->is_union != (keyword == TWIN_KW_UNION) ||
        record->is_enum != (keyword == TWIN_KW_ENUM)) {
        twin_parser_error(p, tag, "this tag is already that of `%s`",
                          twin_parser_spell(p, binding->type));
    }
    return binding->type;
}

/* tagged-type: ('struct' | 'union' | 'enum') attributes (name | name? body) */
const twin_type *twin_parse_tagged_type(twin_parser *p)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    const twin_token *at = twin_parser_take(p);
    twin_attributes attributes = {0};
    twin_parse_attributes(p, &attributes);
    const twin_token *tag =
        twin_parser_at(p, TWIN_TOKEN_LBRACE) ? NULL : twin_parser_expect_name(p);
    const twin_type *type = find_or_declare(p, keyword, tag);
    if (!twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        return type;
    }
    twin_record_type *record = type->record;
    if (record->begun) {
        twin_parser_error(p, at, "`%s` is already defined", twin_parser_spell(p, type));
    }
    record->begun = true;
    record->place = twin_parser_place(p, at);
    if (record->is_enum) {
        type = twin_parse_enumerators(p, type, &attributes);
        if (tag) {
            twin_scope_find_tag(p, tag->name)->type = type;
        }
    } else {
        parse_record_body(p, record, &attributes);
    }
    record->complete = true;
    return type;
}

const twin_member *twin_record_find(twin_parser *p, const twin_type *type, const twin_token *name)
{
    const twin_member *member = NULL;
    if (type->kind == TWIN_TYPE_RECORD) {
        twin_require_complete(p, type, name);
        member = twin_map_get(&type->record->member_paths, name->name->text, name->name->length);
    }
    if (!member) {
        twin_parser_error(p, name, "`%s` has no member `%s`",
                          twin_parser_spell(p, twin_type_unqualified(p->types, type)),
                          name->name->text);
    }
    return member;
}
