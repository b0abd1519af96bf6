/* One unit's source as its author wrote it: tokens, a typed tree over them, and edits.
 *
 * Headers are included and the user's macros expanded. Those of the language, such as M_PI and
 * CLK_LOCAL_MEM_FENCE, stay as names. Comments are gone. */
#ifndef TWIN_EMU_SYNTAX_H
#define TWIN_EMU_SYNTAX_H

#include "core/arena.h"
#include "core/backend.h"

/* Each with its children, in the order of the source. */
typedef enum twin_syntax_kind {
    TWIN_SYNTAX_UNIT, /* DECLARATION and FUNCTION */

    TWIN_SYNTAX_DECLARATION, /* SPECIFIERS, any DECLARATOR, and `;`. Also of members and typedefs */
    TWIN_SYNTAX_FUNCTION,    /* SPECIFIERS, DECLARATOR, BLOCK */
    TWIN_SYNTAX_PARAMETER,   /* SPECIFIERS, and DECLARATOR unless that would be empty */
    TWIN_SYNTAX_TYPE_NAME,   /* likewise */
    TWIN_SYNTAX_SPECIFIERS,  /* any RECORD or ENUM that they define */
    TWIN_SYNTAX_RECORD,      /* the braces of a struct or union: DECLARATION */
    TWIN_SYNTAX_ENUM,        /* the braces of an enum: ENUMERATOR */
    TWIN_SYNTAX_ENUMERATOR,  /* its value, if it has one */
    TWIN_SYNTAX_DECLARATOR,  /* `*p[2] = {0}`: any LENGTH or PARAMETER, and any INITIALISER */
    TWIN_SYNTAX_LENGTH,      /* `[2]` */
    TWIN_SYNTAX_INITIALISER, /* `=`, and an expression or BRACES */
    TWIN_SYNTAX_BRACES,      /* expressions, BRACES and DESIGNATED */
    TWIN_SYNTAX_DESIGNATED,  /* `[2].x = 1`: any indices, and the value */

    /* Statements. A loop starts at its `#pragma unroll`. */
    TWIN_SYNTAX_BLOCK, /* statements, DECLARATION and LABEL */
    TWIN_SYNTAX_IF,    /* these five by their children's roles */
    TWIN_SYNTAX_FOR,
    TWIN_SYNTAX_WHILE,
    TWIN_SYNTAX_DO,
    TWIN_SYNTAX_SWITCH,
    TWIN_SYNTAX_LABEL,     /* `name:`, `case 1:` or `default:`, without the statement after it */
    TWIN_SYNTAX_JUMP,      /* `break`, `continue` or `goto` */
    TWIN_SYNTAX_RETURN,    /* its value, if it has one */
    TWIN_SYNTAX_STATEMENT, /* an expression or nothing, and `;` */

    /* Expressions, whose children are their operands. */
    TWIN_SYNTAX_LITERAL, /* also a macro of the language */
    TWIN_SYNTAX_NAME,
    TWIN_SYNTAX_GROUP, /* in parentheses: an expression, or a BLOCK */
    TWIN_SYNTAX_CALL,  /* also as_float() and its kin */
    TWIN_SYNTAX_SUBSCRIPT,
    TWIN_SYNTAX_MEMBER, /* `.` or `->`, also of a vector */
    TWIN_SYNTAX_POSTFIX,
    TWIN_SYNTAX_MEASURE, /* sizeof and its kin, whose operand is not evaluated */
    TWIN_SYNTAX_UNARY,
    TWIN_SYNTAX_CAST,     /* TYPE_NAME, and the operand */
    TWIN_SYNTAX_VECTOR,   /* TYPE_NAME, and the parts */
    TWIN_SYNTAX_COMPOUND, /* TYPE_NAME, BRACES */
    TWIN_SYNTAX_BINARY,
    TWIN_SYNTAX_CHOICE,
    TWIN_SYNTAX_ASSIGN, /* also `+=` and its kin */
    TWIN_SYNTAX_COMMA
} twin_syntax_kind;

/* What a child is to an `if`, a loop, a `switch` or a FUNCTION. */
typedef enum twin_syntax_role {
    TWIN_ROLE_NONE,
    TWIN_ROLE_START, /* of a `for`: a DECLARATION or a STATEMENT */
    TWIN_ROLE_CONDITION,
    TWIN_ROLE_STEP,
    TWIN_ROLE_BODY,
    TWIN_ROLE_ELSE
} twin_syntax_role;

typedef struct twin_syntax_token {
    const char *text;                     /* a pragma is one token: "#pragma unroll 4" */
    const char *space;                    /* what comes before it in tidy text */
    twin_place place;                     /* in the user's files */
    const struct twin_syntax_node *owner; /* the innermost node that holds it */

    /* Where it is in the syntax's `text`, or the outermost use of a macro that gave it. For a token
     * of a header, `end` is 0. */
    uint32_t begin, end;
} twin_syntax_token;

typedef struct twin_syntax_node twin_syntax_node;

struct twin_syntax_node {
    twin_syntax_kind kind;
    twin_syntax_role role;
    uint32_t first, end; /* its tokens, up to but not including `end` */

    /* The operator, keyword or name that it turns on: of a MEMBER, the member's name. */
    uint32_t at;
    const char *text;

    const twin_syntax_node *parent, *child, *next; /* its first child, and its next sibling */
    size_t size; /* its nodes, with itself: `node + 1` to `node + size - 1` are inside it */

    /* Of an expression, before any implicit conversion, and of a DECLARATOR; else NULL. A
     * function's is that of its result. The name has no qualifiers of its own: "global int *". */
    const twin_layout *layout;
    const char *type_name;
    twin_space space;   /* of an lvalue or a variable */
    bool is_arithmetic; /* a scalar or a vector, and no image, sampler, event or atomic */
    bool is_lvalue;     /* it names an object, though it may only be read */
    bool is_const;      /* by its own qualifiers */
    bool is_function;   /* a DECLARATOR of one */
    bool acts;          /* it may store, wait, print or call a function of the user's */
    bool has_effects;   /* it, or something inside it, acts */

    /* Of a NAME, CALL, MEMBER, DECLARATOR or ENUMERATOR: the DECLARATOR or ENUMERATOR that defines
     * it, or else first declares it. NULL for what is built in. */
    const twin_syntax_node *definition;
};

typedef struct twin_syntax {
    const twin_syntax_token *tokens;
    uint32_t token_count;
    const twin_syntax_node *nodes; /* each before those inside it; the first is the UNIT */
    size_t node_count;
    const char *text;     /* the unit's files, joined, with plain line endings and no splices */
    const char *preamble; /* an #undef for each macro of the language that it uses as a name */
    twin_arena arena;
} twin_syntax;

/* Fails as twin_unit_check() does. Keeps nothing of `unit`. */
twin_status twin_syntax_create(twin_syntax **out, const twin_source_unit *unit,
                               const twin_profile *target);
void twin_syntax_destroy(twin_syntax *syntax);

bool twin_syntax_is_statement(const twin_syntax_node *node);
bool twin_syntax_is_loop(const twin_syntax_node *node);
bool twin_syntax_is_expression(const twin_syntax_node *node);

/* A child by its place, kind or role, and the innermost node of a kind that is or holds `node`.
 * NULL where there is none. */
const twin_syntax_node *twin_syntax_child(const twin_syntax_node *node, size_t index);
const twin_syntax_node *twin_syntax_find(const twin_syntax_node *node, twin_syntax_kind kind);
const twin_syntax_node *twin_syntax_part(const twin_syntax_node *node, twin_syntax_role role);
const twin_syntax_node *twin_syntax_enclosing(const twin_syntax_node *node, twin_syntax_kind kind);

/* Puts `text` in place of some tokens, or with `first == end`, before one. */
typedef struct twin_syntax_edit {
    uint32_t first, end;
    const char *text;
} twin_syntax_edit;

/* Puts edits in order. Those at one place keep theirs. */
void twin_syntax_sort(twin_syntax_edit *edits, size_t count);

/* Appends the tokens from `first` to `end`, with edits that lie among them and are in order. One
 * that starts inside an earlier one is dropped. */
void twin_syntax_spell(twin_text *out, const twin_syntax *syntax, uint32_t first, uint32_t end,
                       const twin_syntax_edit *edits, size_t edit_count);

/* Appends the whole unit, which needs no header and only twin_options_after_preprocessing(). With
 * no edits it is conventionally formatted, a statement to a line. This sorts the edits. */
void twin_syntax_write(twin_text *out, const twin_syntax *syntax, twin_syntax_edit *edits,
                       size_t edit_count);

#endif
