/* What the parser's files share. It reads a unit once, from left to right, and checks each node as
 * it makes it. Where OpenCL C leaves room, it does what Clang does. */
#ifndef TWIN_EMU_FRONT_PARSER_PARSER_H
#define TWIN_EMU_FRONT_PARSER_PARSER_H

#include "emu/front/bounds.h"
#include "emu/front/constant.h"
#include "emu/front/outline.h"
#include "emu/front/parse.h"

typedef enum twin_keyword {
    TWIN_KW_NONE,
#define KEYWORD(id, spellings) TWIN_KW_##id,
#include "emu/front/parser/keywords.def"
#undef KEYWORD
    TWIN_KW_COUNT
} twin_keyword;

/* The namespace of a binding. Each instance of a built-in has one of its own, above these. */
enum {
    TWIN_NAMESPACE_ALL,
    TWIN_NAMESPACE_USER,
    TWIN_NAMESPACE_LIBRARY
};

typedef struct twin_function_set {
    twin_function **items;
    size_t count;
} twin_function_set;

typedef enum twin_binding_kind {
    TWIN_BINDING_VAR,
    TWIN_BINDING_FUNCTIONS,
    TWIN_BINDING_TYPEDEF,
    TWIN_BINDING_NUMBER, /* an enumerator, or the counter of a __repeat */
    TWIN_BINDING_TAG
} twin_binding_kind;

typedef struct twin_name_binding {
    twin_binding_kind kind;
    twin_name *name;
    uint32_t namespace_id, depth;
    struct twin_name_binding *shadowed; /* of the same name */
    struct twin_name_binding *older;    /* of any name */
    const twin_type *type;              /* of a typedef, number or tag */
    union {
        twin_var *var;
        twin_function_set *functions;
        twin_number number;
    };
} twin_name_binding;

/* A token that stands for a name of a __for. */
typedef struct twin_substitution {
    const twin_name *name;
    const twin_token *token;
} twin_substitution;

/* A statement expression, which no jump may enter. */
typedef struct twin_enclosure {
    const struct twin_enclosure *outer;
} twin_enclosure;

/* The function whose body is being read. */
typedef struct twin_body {
    twin_function *function;
    uint32_t outermost_depth; /* of its outermost block's scope */
    twin_stmt *loop, *breakable, *selection;
    const twin_enclosure *enclosure;
    twin_map labels;
    struct twin_jump *jumps;
    size_t jump_count;
    size_t open_labels; /* the labels so far, and the cases of the switches that are still open */
} twin_body;

/* Where the parser reads, and under which rules. Set aside while it reads a built-in. */
typedef struct twin_parser_state {
    const twin_token *cursor;   /* in the array of tokens */
    const twin_token *token;    /* the same, or what is substituted for it */
    const twin_token *previous; /* in the array */
    const twin_substitution *substitutions;
    size_t substitution_count;
    uint32_t namespace_id;
    bool library;
    twin_body *body; /* NULL at program scope */

    /* What the pragmas say. */
    bool contract, half_enabled, double_enabled, storage_classes_enabled;
    uint32_t pack;
} twin_parser_state;

typedef struct twin_parser {
    twin_parser_state in;
    twin_arena *arena;
    twin_diag *diag;
    twin_types *types;
    twin_unit *unit;
    const twin_build_options *options;
    bool has_double, has_half, has_generic, has_global_variables;

    twin_name_binding *bindings; /* the newest */
    uint32_t depth;              /* of scopes: 0 at program scope */
    twin_map linked;             /* from a name to the binding that all its declarations share */

    uint32_t nesting;
    uint32_t open_chain; /* the links of `else if` round this place */
    uint32_t tallest;    /* the greatest height of a node so far, with those links */
    size_t init_item_count;

    struct twin_overload **unread; /* chosen built-ins, whose bodies are read at the end */
    size_t unread_count;
    uint32_t namespace_count;
} twin_parser;

/* cursor.c: tokens and messages. */
void twin_parser_seek(twin_parser *p, const twin_token *token);
const twin_token *twin_parser_take(twin_parser *p);
const twin_token *twin_parser_peek(const twin_parser *p, size_t ahead);
bool twin_parser_at(const twin_parser *p, twin_token_kind kind);
bool twin_parser_accept(twin_parser *p, twin_token_kind kind);
const twin_token *twin_parser_expect(twin_parser *p, twin_token_kind kind);
const twin_token *twin_parser_expect_name(twin_parser *p);
twin_keyword twin_parser_keyword_of(const twin_parser *p, const twin_token *token);
twin_keyword twin_parser_keyword(const twin_parser *p);
bool twin_parser_accept_keyword(twin_parser *p, twin_keyword keyword);
bool twin_parser_is_name(const twin_parser *p, const twin_token *token); /* and no keyword */
void twin_parser_skip_group(twin_parser *p, twin_token_kind open);
void twin_parser_descend(twin_parser *p);
void twin_parser_ascend(twin_parser *p);
twin_place twin_parser_place(const twin_parser *p, const twin_token *token);
const char *twin_parser_spell(const twin_parser *p, const twin_type *type);
_Noreturn void twin_parser_error(twin_parser *p, const twin_token *at, const char *format, ...)
    TWIN_PRINTF(3, 4);
_Noreturn void twin_parser_expected(twin_parser *p, const char *what);

/* scope.c: what names mean. Tags are apart from the other names. */
void twin_scope_open(twin_parser *p);
void twin_scope_close(twin_parser *p);
twin_name_binding *twin_scope_bind(twin_parser *p, twin_name *name, twin_binding_kind kind);
twin_name_binding *twin_scope_bind_new(twin_parser *p, const twin_token *name,
                                       twin_binding_kind kind);
twin_name_binding *twin_scope_find(const twin_parser *p, const twin_name *name);
twin_name_binding *twin_scope_find_tag(const twin_parser *p, const twin_name *name);
bool twin_scope_is_innermost(const twin_parser *p, const twin_name_binding *binding);
const twin_type *twin_scope_typedef(const twin_parser *p, const twin_token *token);
twin_name_binding *twin_scope_link(twin_parser *p, const twin_token *name, twin_binding_kind kind);

/* names.c: the keywords and the predefined types. */
void twin_names_define(twin_parser *p);
twin_type *twin_names_opaque(twin_parser *p, const char *keyword);

/* attributes.c */
typedef struct twin_attributes {
    uint64_t align;
    uint64_t vector_count, vector_bytes;
    bool packed, overloadable, always_inline, may_alias;
    bool renamed; /* by an assembler label */
    uint64_t required_local[3];
    uint32_t required_sub_group;
    const char *kernel_text; /* those that CL_KERNEL_ATTRIBUTES lists, or NULL */
} twin_attributes;

void twin_parse_attributes(twin_parser *p, twin_attributes *attributes);
void twin_parse_alignas(twin_parser *p, twin_attributes *attributes);
const twin_type *twin_attributes_apply(twin_parser *p, twin_attributes *attributes,
                                       const twin_type *type, const twin_token *at);

/* specifiers.c */
typedef struct twin_specifiers {
    const twin_type *type;
    const twin_token *first;
    twin_keyword storage;
    bool is_inline, is_kernel;
    twin_attributes attributes;
} twin_specifiers;

bool twin_parser_starts_type(const twin_parser *p, const twin_token *token);
bool twin_parser_starts_declaration(const twin_parser *p);
void twin_parse_specifiers(twin_parser *p, twin_specifiers *out);
bool twin_parse_qualifier(twin_parser *p, twin_type *qualifiers);
const twin_type *twin_qualifiers_apply(twin_parser *p, const twin_type *qualifiers,
                                       const twin_type *type, const twin_token *at);
void twin_parser_note_nonstandard(twin_parser *p, const twin_token *at, const char *what);
void twin_parser_note_long_long(twin_parser *p, const twin_token *at);
bool twin_parser_is_width(uint64_t count); /* of a vector, or 1 */

/* records.c */
const twin_type *twin_parse_tagged_type(twin_parser *p);
/* The member of that name, or the anonymous one that holds it. */
const twin_member *twin_record_find(twin_parser *p, const twin_type *type, const twin_token *name);

/* enums.c */
const twin_type *twin_parse_enumerators(twin_parser *p, const twin_type *declared,
                                        twin_attributes *attributes);

/* declarators.c */
typedef struct twin_declarator {
    const twin_type *type;
    const twin_token *name; /* NULL where it is abstract */
    const twin_token *at;
    twin_var **params; /* where it spells out a function */
    twin_attributes attributes;
} twin_declarator;

void twin_parse_declarator(twin_parser *p, const twin_specifiers *specifiers, twin_declarator *out);
void twin_parse_named_declarator(twin_parser *p, const twin_specifiers *specifiers,
                                 twin_declarator *out);
const twin_type *twin_parse_type_name(twin_parser *p);
const twin_type *twin_derive_array(twin_parser *p, const twin_type *element, uint64_t count,
                                   const twin_token *at);
void twin_require_complete(twin_parser *p, const twin_type *type, const twin_token *at);
void twin_require_depth(twin_parser *p, uint32_t depth, const twin_token *at);
void twin_require_half(twin_parser *p, const twin_type *type, const twin_token *at);

/* phrases.c. A phrase runs from `first` to the token that was taken last. NULL where none is noted.
 * The last returns `expr`. */
twin_phrase *twin_phrase_add(twin_parser *p, twin_syntax_kind kind, const twin_token *first);
void twin_phrase_declare(twin_parser *p, const twin_token *first, const twin_declarator *declarator,
                         const twin_type *type, const void *owner);
twin_expr *twin_phrase_of(twin_parser *p, twin_syntax_kind kind, const twin_token *first,
                          const twin_token *at, twin_expr *expr);

/* A list of statements that grows at its end. */
typedef struct twin_stmt_list {
    twin_stmt *first, *last;
} twin_stmt_list;

/* declarations.c. `list` is NULL at program scope. */
void twin_parse_declaration(twin_parser *p, twin_stmt_list *list);
void twin_parse_static_assert(twin_parser *p);

/* variables.c. `name` may be NULL, and `type` has its space. */
twin_var *twin_var_create(twin_parser *p, const twin_token *name, const twin_token *at,
                          const twin_type *type);
twin_var *twin_declare_variable(twin_parser *p, const twin_specifiers *specifiers,
                                const twin_declarator *declarator);
twin_expr *twin_parse_compound_literal(twin_parser *p, const twin_type *type, const twin_token *at);

/* functions.c */
twin_function *twin_declare_function(twin_parser *p, const twin_specifiers *specifiers,
                                     const twin_declarator *declarator);
void twin_define_function(twin_parser *p, twin_function *function,
                          const twin_declarator *declarator);
void twin_parse_function_body(twin_parser *p, twin_function *function);
void twin_function_add(twin_parser *p, twin_function *function);
bool twin_function_takes(const twin_function *function, const twin_type *const *params,
                         size_t count);

/* kernels.c */
void twin_kernel_declare(twin_parser *p, twin_function *kernel, const twin_declarator *declarator);
void twin_kernel_define(twin_parser *p, twin_function *kernel);

/* initialisers.c. Completes *type if it is an array of unknown length. */
const twin_init *twin_parse_initialiser(twin_parser *p, const twin_type **type, bool is_static);

/* statements.c */
void twin_stmt_append(twin_stmt_list *list, twin_stmt *stmt);
twin_stmt *twin_stmt_add(twin_parser *p, twin_stmt_list *list, twin_stmt_kind kind,
                         const twin_token *first);
twin_stmt *twin_parse_block(twin_parser *p, bool opens_scope);
twin_stmt *twin_parse_substatement(twin_parser *p);
twin_expr *twin_parse_statement_expression(twin_parser *p);

/* jumps.c */
bool twin_parse_label(twin_parser *p, twin_stmt_list *list);
void twin_parse_switch(twin_parser *p, twin_stmt_list *list);
void twin_parse_jump(twin_parser *p, twin_stmt_list *list);
void twin_jumps_check(twin_parser *p);

/* nodes.c. A node is made, given its operands, and then finished. */
twin_expr *twin_expr_make(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                          const twin_token *at);
twin_expr *twin_expr_finish(twin_parser *p, twin_expr *expr);
twin_expr *twin_expr_unary(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                           const twin_token *at, twin_expr *a);
twin_expr *twin_expr_binary(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                            const twin_token *at, twin_expr *a, twin_expr *b);
twin_expr *twin_expr_integer(twin_parser *p, const twin_type *type, const twin_token *at,
                             uint64_t bits);
twin_expr *twin_expr_int(twin_parser *p, const twin_token *at, uint64_t bits);
twin_expr *twin_expr_var(twin_parser *p, twin_var *var, const twin_token *at);
twin_expr *twin_expr_unsupported(twin_parser *p, const twin_type *type, const twin_token *at,
                                 const char *what);
/* Lets a value be used more than once: twin_expr_release() puts `held` before the last use. */
twin_expr *twin_expr_hold(twin_parser *p, twin_expr *value, twin_stmt_list *held);
twin_expr *twin_expr_release(twin_parser *p, const twin_stmt_list *held, twin_expr *value);
bool twin_expr_known_integer(twin_parser *p, const twin_expr *value, uint64_t *bits);

/* expressions.c. The first two may give an lvalue. */
twin_expr *twin_parse_expression(twin_parser *p);
twin_expr *twin_parse_assignment(twin_parser *p);
twin_expr *twin_parse_integer_constant(twin_parser *p); /* a CONST */
uint64_t twin_parse_count(twin_parser *p, const char *what);

/* literals.c */
twin_expr *twin_parse_number(twin_parser *p);
twin_expr *twin_parse_character(twin_parser *p);
twin_expr *twin_parse_string(twin_parser *p);
const char *twin_parse_string_text(twin_parser *p, size_t *length);
twin_expr *twin_expr_string(twin_parser *p, const twin_token *at, const char *text, size_t length);

/* places.c */
twin_expr *twin_place_deref(twin_parser *p, const twin_token *at, twin_expr *pointer);
twin_expr *twin_place_address(twin_parser *p, const twin_token *at, twin_expr *place);
twin_expr *twin_place_member(twin_parser *p, twin_expr *whole, const twin_token *name);
twin_expr *twin_place_subscript(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b);
twin_expr *twin_place_part(twin_parser *p, twin_expr_kind kind, const twin_type *type,
                           const twin_token *at, twin_expr *whole);
void twin_place_require_writable(twin_parser *p, const twin_token *at, const twin_expr *place);

/* vectors.c */
twin_expr *twin_vector_select(twin_parser *p, const twin_token *at, twin_expr *vector,
                              const uint8_t *components, size_t count);
twin_expr *twin_vector_swizzle(twin_parser *p, twin_expr *vector, const twin_token *name);
twin_expr *twin_vector_subscript(twin_parser *p, const twin_token *at, twin_expr *vector,
                                 twin_expr *index);
twin_expr *twin_vector_build(twin_parser *p, const twin_type *type, const twin_token *at,
                             twin_expr **parts, size_t count);
twin_expr *twin_vector_bitcast(twin_parser *p, const twin_token *at, twin_expr *value,
                               const twin_type *type);

/* conversions.c. An `expr` may be an lvalue, and a `value` is none. */
twin_expr *twin_convert_value(twin_parser *p, twin_expr *expr);
twin_expr *twin_convert(twin_parser *p, twin_expr *value, const twin_type *type); /* unchecked */
twin_expr *twin_convert_promote(twin_parser *p, twin_expr *value);
twin_expr *twin_convert_truth(twin_parser *p, twin_expr *value); /* to bool or a mask */
bool twin_convert_is_null(twin_parser *p, const twin_expr *value);
bool twin_convert_is_handle(twin_parser *p, const twin_expr *value, const twin_type *type);
bool twin_space_holds(twin_space outer, twin_space inner);
twin_expr *twin_convert_condition(twin_parser *p, twin_expr *expr);
twin_expr *twin_convert_assign(twin_parser *p, twin_expr *expr, const twin_type *type);
twin_expr *twin_convert_cast(twin_parser *p, const twin_token *at, twin_expr *expr,
                             const twin_type *type);

/* operators.c. `at` is the operator. */
twin_expr *twin_operate_unary(twin_parser *p, const twin_token *at, twin_expr *a);
twin_expr *twin_operate_binary(twin_parser *p, const twin_token *at, twin_token_kind kind,
                               twin_expr *a, twin_expr *b);
twin_expr *twin_operate_assign(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b);
twin_expr *twin_operate_step(twin_parser *p, const twin_token *at, twin_expr *a, bool postfix);
twin_expr *twin_operate_choose(twin_parser *p, const twin_token *at, twin_expr *a, twin_expr *b,
                               twin_expr *c);

/* calls.c */
bool twin_parser_names_function(const twin_parser *p, const twin_token *name);
twin_expr *twin_parse_call(twin_parser *p, const twin_token *name);
twin_expr *twin_parse_arguments(twin_parser *p, const twin_token *at); /* a CALL, unfinished */

/* overloads.c. Of the user's functions, which may be NULL, and the built-ins of the call's name. */
twin_function *twin_overload_choose(twin_parser *p, const twin_function_set *own,
                                    const twin_expr *call);

/* intrinsics.c. NULL where no such form starts here. */
twin_expr *twin_parse_intrinsic(twin_parser *p);

/* library.c */
void twin_library_index(twin_parser *p, const twin_tokens *tokens);
bool twin_library_has(const twin_parser *p, const twin_name *name);
const twin_function_set *twin_library_overloads(twin_parser *p, const twin_name *name);
bool twin_library_offers(const twin_parser *p, const twin_function *function);
void twin_library_use(twin_parser *p, twin_function *function);
void twin_library_use_all(twin_parser *p);
void twin_library_finish(twin_parser *p);

/* templates.c: the library's own types and statements. */
const twin_type *twin_parse_library_type(twin_parser *p);
void twin_parse_library_if(twin_parser *p, twin_stmt_list *list);
void twin_parse_library_repeat(twin_parser *p, twin_stmt_list *list);

#endif
