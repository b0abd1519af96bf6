/* The typed tree of one unit. It is complete and checked: every conversion is a node, every call
 * is resolved, and nothing in it is left to refuse but recursion and names that no unit defines.
 * It lives in the parser's arena and points into the tokens. bounds.h limits its height. */
#ifndef TWIN_EMU_FRONT_AST_H
#define TWIN_EMU_FRONT_AST_H

#include "emu/front/token.h"
#include "emu/front/types.h"

typedef struct twin_expr twin_expr;
typedef struct twin_stmt twin_stmt;
typedef struct twin_function twin_function;

/* A value stored `offset` bytes into an object. Its type, that of `value`, is a scalar, vector,
 * pointer, sampler or event, or a record that is copied whole; never an array. */
typedef struct twin_init_item {
    uint64_t offset;
    twin_expr *value;
} twin_init_item;

/* The object is filled with zeros, and then the items are stored in order; later ones may overwrite
 * earlier ones. A variable that is no aggregate has exactly one item, which covers it. */
typedef struct twin_init {
    twin_init_item *items;
    size_t count;
} twin_init;

typedef enum twin_storage_class {
    TWIN_STORAGE_PRIVATE, /* a parameter, or a variable of one call */
    TWIN_STORAGE_LOCAL,   /* one for each work-group; never initialised */
    TWIN_STORAGE_STATIC   /* global or constant, in any scope; every item of `init` is constant */
} twin_storage_class;

/* All declarations of one variable in a unit share one of these. */
typedef struct twin_var {
    const char *name;      /* "" for a literal or an unnamed parameter */
    const twin_type *type; /* with its space */
    const twin_token *at;
    twin_storage_class storage;
    uint32_t id; /* unique in the unit, and below its `var_count` */
    uint64_t align;
    const twin_init *init; /* or NULL; a static variable then holds zeros */
    const char *string; /* of a string literal, in place of `init`: all its bytes, with the NUL */
    const struct twin_const_value *value; /* where twin_constant_evaluate() knows it; else NULL */
    bool external;                        /* other units know it by `name` */
    bool defined;                         /* else it is only declared `extern` here */
    bool address_taken;                   /* `&` is applied to it or to a part of it */
    bool is_written_through;              /* a pointer, through which some assignment stores */
} twin_var;

typedef enum twin_operator {
    /* Binary. Both operands have the result's type, also those of a shift. */
    TWIN_ADD,
    TWIN_SUB,
    TWIN_MUL,
    TWIN_DIV,
    TWIN_REM,
    TWIN_AND,
    TWIN_OR,
    TWIN_XOR,
    TWIN_SHL,
    TWIN_SHR,
    /* Comparisons. */
    TWIN_EQ,
    TWIN_NE,
    TWIN_LT,
    TWIN_LE,
    TWIN_GT,
    TWIN_GE,
    /* Unary. */
    TWIN_NEGATE,
    TWIN_COMPLEMENT
} twin_operator;

/* The operands are a, b and c. "bool" is the scalar type. Inside the tree only, there are vectors
 * of bool too: masks, with one truth value for each component, which are never stored or passed. */
typedef enum twin_expr_kind {
    /* Places. These are lvalues, but for the last three where `a` is none. */
    TWIN_EXPR_VAR,     /* `var`; also a string literal */
    TWIN_EXPR_LITERAL, /* a compound literal: `var`, initialised here each time if it is private */
    TWIN_EXPR_DEREF,   /* *a; p[i] is DEREF of PTR_ADD */
    TWIN_EXPR_MEMBER,  /* `member` of the record a */
    TWIN_EXPR_SWIZZLE, /* type->count `components` of the vector a, which is never a SWIZZLE.
                          Component 3 of a 3-vector (.hi, .odd) is undefined, and takes no store */
    TWIN_EXPR_COMPONENT, /* component b (int) of the vector a; a constant in range is a SWIZZLE */

    /* Values. No operand is an lvalue unless it says so. */
    TWIN_EXPR_CONST,   /* a scalar: `value`. Of any other type but an aggregate: all zeros */
    TWIN_EXPR_LOAD,    /* what the lvalue a holds; may be a record, never an array */
    TWIN_EXPR_ADDRESS, /* of the lvalue a, or of the array a, which may be a member of a value */
    /* Each component of a as C converts it. Both types have the same count, and each is arithmetic,
     * a pointer, a sampler or an event. To bool is `!= 0`, and from bool gives 0 or 1. Between
     * pointers only the type changes, and perhaps the space. To void: a, of any type, is dropped.
     */
    TWIN_EXPR_CONVERT,
    TWIN_EXPR_MASK,    /* each component of the bool vector a as -1 or 0 */
    TWIN_EXPR_SPLAT,   /* the scalar a, of the component type, in each component */
    TWIN_EXPR_VECTOR,  /* the components of `args`, scalars and vectors of the component type */
    TWIN_EXPR_BITCAST, /* a's bits; both are arithmetic and of one size, a 3-vector's being 4's */
    TWIN_EXPR_UNARY,   /* `op` a, for each component */
    TWIN_EXPR_BINARY,  /* a `op` b, for each component */
    TWIN_EXPR_COMPARE, /* a `op` b, of one arithmetic or pointer type; gives bool or a mask */
    TWIN_EXPR_NOT,     /* of bool or a mask */
    TWIN_EXPR_AND,     /* of bool, b only if a holds; of masks, both always */
    TWIN_EXPR_OR,      /* likewise */
    /* a ? b : c. With a bool, only one of b and c is evaluated, and they have the result's type,
     * which may be void or a record. With a mask, both are, and each component is chosen. */
    TWIN_EXPR_CHOOSE,
    /* The pointer a, moved by b elements: forward for `op` ADD, back for SUB. b is an int, uint,
     * long or ulong, as the source has it. */
    TWIN_EXPR_PTR_ADD,
    TWIN_EXPR_PTR_DIFF, /* a - b, in elements */
    TWIN_EXPR_ASSIGN,   /* stores b, of the lvalue a's type, in a; has b's value */
    /* Compound assignment, ++ and --. Finds the place a once, and stores b in it. b holds one OLD,
     * with the conversions to the computation type and back. Has b's value, or if `postfix` OLD's.
     */
    TWIN_EXPR_UPDATE,
    TWIN_EXPR_OLD,        /* what the place of the innermost UPDATE holds */
    TWIN_EXPR_SEQUENCE,   /* `args` in order, with the value of the last: the comma operator */
    TWIN_EXPR_CALL,       /* `function` with `args`, each of its parameter's type */
    TWIN_EXPR_BLOCK,      /* a statement expression: `body`, then the value a unless it is NULL */
    TWIN_EXPR_UNSUPPORTED /* `text` names what the twin cannot run; may be of any type */
} twin_expr_kind;

/* One component. An integer is extended to 64 bits by its type's sign, and a half or float is held
 * exactly, as a double. */
typedef union twin_number {
    uint64_t bits;
    double real;
} twin_number;

struct twin_expr {
    twin_expr_kind kind;
    twin_operator op;
    const twin_type *type;
    const twin_token *at; /* the operator, or the name or literal */
    twin_expr *a, *b, *c;
    uint32_t height;
    bool is_lvalue;
    bool postfix;
    /* Of a floating ADD, SUB or MUL: FP_CONTRACT is on, so a sum may fuse with a product. */
    bool contract;
    /* Of the BINARY or PTR_ADD of an UPDATE: b is evaluated before a, as Clang does. */
    bool right_first;
    bool is_cast;                  /* a CONVERT that the source wrote */
    const twin_type *devices_size; /* of a CONST: it measures this type, whose size may vary */
    bool never_constant;           /* twin_constant_evaluate() would refuse it, at once */
    twin_expr **args;
    size_t arg_count;
    union {
        twin_number value;
        twin_var *var;
        const twin_member *member;
        const uint8_t *components;
        twin_function *function;
        twin_stmt *body;
        const char *text;
    };
};

typedef struct twin_label {
    const char *name;
    uint32_t id; /* below its function's `label_count` */
    bool defined;
    bool used; /* some goto names it */
} twin_label;

/* `case low ... high:`, or `default:`. The values are twin_number bits of the switch's type. */
typedef struct twin_switch_case {
    uint64_t low, high;
    bool is_default;
    bool nested;    /* it does not stand directly in the switch's body: Duff's device */
    uint32_t index; /* in its switch's `cases` */
    const twin_token *at;
} twin_switch_case;

typedef enum twin_stmt_kind {
    TWIN_STMT_BLOCK,   /* `body` is the first of a list, or NULL */
    TWIN_STMT_EXPR,    /* `expr`, a value or void, which is dropped */
    TWIN_STMT_DECLARE, /* `var`, private or local, with its `init` if it has one */
    TWIN_STMT_IF,      /* `expr` (bool), `body`, and `otherwise` or NULL */
    TWIN_STMT_FOR,     /* also `while`: `expr` (bool) or NULL, `body`, and `step` or NULL. The first
                          clause of a `for` stands before it, in a BLOCK round both */
    TWIN_STMT_DO,      /* `body`, then `expr` (bool) */
    TWIN_STMT_SWITCH,  /* `expr` (int to ulong), `cases` in source order, and `body`, a BLOCK */
    TWIN_STMT_CASE,    /* marks the place of `entry` of the switch `target`, in a BLOCK's list */
    TWIN_STMT_LABEL,   /* marks the place of `label`, in a BLOCK's list */
    TWIN_STMT_GOTO,    /* to `label` */
    TWIN_STMT_BREAK,   /* leaves `target`, a loop or a switch */
    TWIN_STMT_CONTINUE, /* of the loop `target` */
    TWIN_STMT_RETURN    /* `expr`, of the result type; NULL in a void function */
} twin_stmt_kind;

struct twin_stmt {
    twin_stmt_kind kind;
    uint32_t id; /* below its function's `stmt_count` */
    /* The text, both ends included, in one array of tokens: a whole simple statement or
     * declaration, the head of an `if`, `for`, `while` or `switch`, the tail of a `do`, or a
     * block's brace. */
    const twin_token *first, *last;
    twin_stmt *next;
    twin_expr *expr, *step;
    twin_stmt *body, *otherwise;
    union {
        twin_var *var;
        twin_label *label;
        twin_stmt *target;
    };
    twin_switch_case *entry;
    twin_switch_case **cases;
    size_t case_count;
    bool has_label; /* a LABEL, or a CASE of a switch outside it, stands somewhere inside */
};

typedef enum twin_function_form {
    TWIN_FUNCTION_BODY, /* `body`; NULL where the unit only declares it */
    TWIN_FUNCTION_OP,   /* __op: the operation `op_name`, with `text` or NULL */
    TWIN_FUNCTION_EACH  /* __each on vectors: `scalar` for each component */
} twin_function_form;

/* All declarations of one function in a unit share one of these. So do all calls of one overload of
 * a built-in. A call of an __unsupported built-in is an UNSUPPORTED expression. */
struct twin_function {
    const char *name;
    const twin_type *type; /* `base` is the result, and `params` the parameters' types */
    const twin_token *at;
    twin_function_form form;
    uint32_t id;       /* its index in the unit's `functions` */
    twin_var **params; /* type->count of them, where there is a body */
    twin_stmt *body;
    uint32_t label_count, stmt_count;
    const char *op_name;
    const char *text; /* with no body and no operation: why its calls are UNSUPPORTED */
    twin_function *scalar;
    const twin_signature *signature; /* of a kernel; whole once it has a body */
    bool is_kernel;
    bool builtin; /* its tokens have no place in the user's source */
    bool outline;
    bool overloadable;            /* units link it by its parameters too: see twin_type_links() */
    bool external;                /* other units know it by `name` */
    bool is_inline;               /* several units may define it; each uses its own */
    bool has_external_definition; /* some declaration is not plain `inline` (C99 6.7.4p6) */
    bool has_goto;
};

typedef struct twin_unit {
    twin_types *types;
    twin_function **functions; /* the user's in source order, among the built-ins that they reach */
    size_t function_count;
    twin_function **kernels; /* those with a body, in source order */
    size_t kernel_count;
    twin_var **statics; /* every static variable, in any scope, literals included */
    size_t static_count;
    uint32_t var_count;
    const char *nonstandard; /* the first thing that devices may read otherwise, with its place */
    bool reshapes;           /* an `as_` changes the number of components */
} twin_unit;

#endif
