/* What the files of emu/lower share. */
#ifndef TWIN_EMU_LOWER_STATE_H
#define TWIN_EMU_LOWER_STATE_H

#include "emu/lower/lower.h"

/* A scalar or a vector, by components. void has none. */
typedef struct twin_value {
    twin_ir_inst **parts;
    unsigned count;
} twin_value;

/* Where something is kept: in variables of the IR, or else in memory. */
typedef struct twin_lvalue {
    const twin_type *type; /* of the whole, before `components` and `index` pick from it */
    twin_ir_var **vars;
    twin_ir_inst *address;
    twin_space space;
    uint64_t align;                /* what the source requires of `address` */
    uint16_t flags;                /* for its loads and stores */
    twin_ir_object *object;        /* that it is part of, unless a pointer leads to it */
    const twin_record_type *owner; /* the struct whose member it is, or NULL */
    bool in_union;

    const uint8_t *components; /* a swizzle, or NULL */
    unsigned component_count;
    twin_ir_inst *index; /* picks one of the components at run time, or NULL */
} twin_lvalue;

/* What a variable of the tree has become. One of the last three is set. */
typedef struct twin_slot {
    const twin_ir_func *owner; /* of a private one: a kernel that is also called is lowered twice */
    twin_ir_var **vars;
    twin_ir_object *object;
    twin_ir_inst *address;
} twin_slot;

typedef struct twin_lower_unit {
    twin_parsed_unit *parsed;
    twin_slot *slots;                      /* by the variable's id */
    struct twin_lower_function **routines; /* by the function's id */
} twin_lower_unit;

typedef struct twin_call_edge {
    struct twin_lower_function *callee;
    const twin_token *at;
} twin_call_edge;

/* A function that some kernel reaches. */
typedef struct twin_lower_function {
    twin_lower_unit *unit;
    const twin_function *source;
    twin_ir_func *func;
    bool is_entry;
    twin_call_edge *calls;
    size_t call_count;
    unsigned height; /* of the calls below it, plus one; 0 until that is known */
    bool on_path;
    bool traps; /* it can end the work-item */
} twin_lower_function;

/* An object whose initial bytes are still to be worked out. */
typedef struct twin_pending_object {
    twin_lower_unit *unit;
    const twin_init *init;
    twin_ir_object *object;
} twin_pending_object;

typedef struct twin_lower {
    twin_arena *arena;
    const twin_profile *target;
    twin_ir_module *module;
    twin_lower_unit *units;
    size_t unit_count;
    twin_map symbols; /* link.c's */
    twin_lower_function **routines;
    size_t routine_count;
    twin_pending_object *pending;
    size_t pending_count;
    twin_map lines; /* site.c's */
} twin_lower;

/* A private object that starts as a copy of constant data: see readonly.c. */
typedef struct twin_copied_object {
    twin_ir_object *object;
    twin_ir_inst *filling; /* the BLOCK that fills it */
    twin_ir_inst *param;   /* points to the data, or else */
    const twin_init *init; /* gives it */
} twin_copied_object;

/* The lowering of one function. */
typedef struct twin_lowering {
    twin_ir_builder b;
    twin_lower *program;
    twin_lower_unit *unit;
    twin_lower_function *routine;
    bool builtin;
    twin_ir_type address_type; /* the integer of an address's width */

    const twin_stmt *statement; /* the innermost */
    const char *statement_text;
    bool reachable; /* false only where control certainly does not come */
    unsigned block_depth, expr_depth;
    struct twin_update *update;  /* the innermost */
    twin_ir_inst *exit;          /* the BLOCK that `return` leaves */
    struct twin_jumps *jumps;    /* by the statement's id */
    struct twin_landing *labels; /* by the label's id */
    twin_copied_object *copied;
    size_t copied_count;
    twin_ir_object **in_scope; /* the private objects that are declared so far, innermost last */
    size_t in_scope_count;
    const twin_stmt *value_block;      /* a statement expression's, which its value outlasts */
    const twin_expr *address_operand;  /* whose address alone is wanted */
    const twin_expr *builtin_argument; /* that is being evaluated */
} twin_lowering;

/* program.c */

/* What a call from `f` reaches. It has its parameters and results, and gets its body later. */
twin_ir_func *twin_lower_callee(twin_lowering *f, const twin_function *function,
                                const twin_token *at);

/* link.c. The last two change *unit to that of the definition. */
void twin_link_index(twin_lower *program);
const twin_function *twin_link_function(twin_lower *program, twin_lower_unit **unit,
                                        const twin_function *function, const twin_token *use);
const twin_var *twin_link_variable(twin_lower *program, twin_lower_unit **unit,
                                   const twin_var *var);

/* statics.c */
twin_ir_object *twin_lower_static(twin_lower *program, twin_lower_unit *unit, const twin_var *var);
void twin_lower_add_object(twin_lower *program, twin_lower_unit *unit, twin_ir_object *object,
                           const twin_init *init);
void twin_lower_fill_objects(twin_lower *program);

/* site.c. NULL for the built-ins. */
const twin_ir_site *twin_lower_site(twin_lowering *f, const twin_token *at);
const twin_ir_site *twin_lower_declaration_site(twin_lower *program, const twin_lower_unit *unit,
                                                const twin_token *at);

/* function.c */
void twin_lower_signature(twin_lower *program, twin_lower_function *routine);
void twin_lower_body(twin_lower *program, twin_lower_function *routine);

/* traps.c. It must already have been called for the routine's callees. */
void twin_lower_unwind_traps(const twin_lower *program, twin_lower_function *routine);

/* flow.c */

/* Goes on building in `block`. Returns the present one, for twin_lower_leave(). */
twin_ir_block *twin_lower_enter(twin_lowering *f, twin_ir_block *block);
void twin_lower_leave(twin_lowering *f, twin_ir_block *outer);

/* Every BREAK and GOTO is made by this, since tidying removes what nothing jumps to. */
void twin_lower_jump(twin_lowering *f, twin_ir_op op, twin_ir_inst *target);
void twin_lower_jump_if(twin_lowering *f, twin_ir_inst *condition, twin_ir_op op,
                        twin_ir_inst *target);
bool twin_lower_is_target(const twin_ir_inst *inst);
void twin_lower_tidy(twin_ir_block *block);

/* A longer chain of `else if` or of `?:` is made flat instead of nested. */
enum {
    TWIN_LONGEST_NESTED_CHAIN = 12
};

/* readonly.c */
void twin_lower_drop_copies(twin_lowering *f);

/* checks.c: what the sanitizers are told. The built-ins tell them nothing. */

/* `a` and `b` may be NULL where the rule has no use for them. */
void twin_lower_check(twin_lowering *f, twin_ir_check check, twin_ir_inst *a, twin_ir_inst *b);
const twin_ir_lvalue *twin_lvalue_describe(twin_lowering *f, const twin_lvalue *place);
void twin_lower_check_conversion(twin_lowering *f, const twin_expr *expr, twin_ir_inst *from,
                                 twin_ir_inst *to);

/* `sum` adds `index` to the array at `address`, and `expr` subscripts a vector. */
void twin_lower_check_element(twin_lowering *f, const twin_expr *sum, twin_ir_inst *address,
                              twin_ir_inst *index);
void twin_lower_check_component(twin_lowering *f, const twin_expr *expr, twin_ir_inst *index);
void twin_lower_check_arguments(twin_lowering *f, const twin_function *callee,
                                const twin_value *args);

/* The address of `array`, as a PART if it is a row or a member. */
twin_ir_inst *twin_lower_part(twin_lowering *f, const twin_expr *array, twin_ir_inst *address);

/* A pointer is made to the place; a value of the type is assigned or returned. */
void twin_lower_note_address(twin_lowering *f, const twin_lvalue *place);
void twin_lower_note_kept(twin_lowering *f, const twin_type *type);
void twin_lower_end_lifetimes(twin_lowering *f, twin_ir_object *const *objects, size_t count);

/* format.c: for a call of printf. */
void twin_lower_check_format(twin_lowering *f, const twin_expr *call);

/* sequence.c: for the statement's own expressions. */
void twin_lower_check_statement(twin_lowering *f, const twin_stmt *stmt);

/* stmt.c */
void twin_lower_function_body(twin_lowering *f, const twin_stmt *body);
void twin_lower_stmt(twin_lowering *f, const twin_stmt *stmt);

/* expr.c */
twin_value twin_lower_expr(twin_lowering *f, const twin_expr *expr);
twin_ir_inst *twin_lower_scalar(twin_lowering *f, const twin_expr *expr);
void twin_lower_discard(twin_lowering *f, const twin_expr *expr);

/* Of an lvalue, or of a record value, which must be used before anything else is evaluated. */
twin_lvalue twin_lower_place(twin_lowering *f, const twin_expr *expr);

/* Evaluates an expression of any type into `place`. */
void twin_lower_into(twin_lowering *f, const twin_lvalue *place, const twin_expr *expr);

/* fold.c. Both are false where the value is left to run time. */
bool twin_lower_fold(twin_lowering *f, const twin_expr *expr, twin_value *out);
bool twin_lower_fold_condition(twin_lowering *f, const twin_expr *expr, bool *out);

/* call.c. A record is returned in `result`, which is otherwise NULL. */
twin_value twin_lower_call(twin_lowering *f, const twin_expr *call, const twin_lvalue *result);

/* variable.c */
twin_ir_inst *twin_lower_address(twin_lowering *f, twin_ir_object *object);
twin_lvalue twin_lower_variable(twin_lowering *f, const twin_var *var);
twin_lvalue twin_lower_temporary(twin_lowering *f, const twin_type *type);
void twin_lower_declare(twin_lowering *f, const twin_var *var);
void twin_lower_unset(twin_lowering *f, twin_ir_var *const *vars, size_t count);

/* memory.c */
twin_lvalue twin_lvalue_at(twin_ir_inst *address, twin_space space, const twin_type *type);
twin_lvalue twin_lvalue_part(twin_lowering *f, const twin_lvalue *whole, uint64_t offset,
                             const twin_type *type);
twin_value twin_lvalue_load(twin_lowering *f, const twin_lvalue *place);
void twin_lvalue_store(twin_lowering *f, const twin_lvalue *place, twin_value value);

/* The address `index` (I64) times `size` bytes further on. */
twin_ir_inst *twin_lower_step(twin_lowering *f, twin_ir_inst *address, twin_ir_inst *index,
                              uint64_t size);

/* aggregate.c. With `from` NULL, fills with zeros. */
void twin_lvalue_copy(twin_lowering *f, const twin_lvalue *to, const twin_lvalue *from);

/* arith.c. These work on one component, of the given type. */
twin_ir_type twin_lower_type(const twin_type *type);
unsigned twin_lower_width(const twin_type *type);
twin_value twin_value_new(twin_lowering *f, unsigned count);
twin_value twin_value_of(twin_lowering *f, twin_ir_inst *part);
twin_ir_inst *twin_lower_resize(twin_lowering *f, twin_ir_inst *x, twin_ir_type to, bool is_signed);
twin_ir_inst *twin_lower_convert(twin_lowering *f, twin_ir_inst *x, const twin_type *from,
                                 const twin_type *to);
/* x, marked as the device's choice if it is an infinity or a NaN under options that promise none.
 */
twin_ir_inst *twin_lower_finite(twin_lowering *f, twin_ir_inst *x);

twin_ir_inst *twin_lower_not(twin_lowering *f, twin_ir_inst *x);
twin_ir_inst *twin_lower_unary(twin_lowering *f, twin_operator op, const twin_type *type,
                               twin_ir_inst *x);
twin_ir_inst *twin_lower_binary(twin_lowering *f, twin_operator op, const twin_type *type,
                                twin_ir_inst *x, twin_ir_inst *y);
twin_ir_inst *twin_lower_compare(twin_lowering *f, twin_operator op, const twin_type *type,
                                 twin_ir_inst *x, twin_ir_inst *y);

/* These work on whole values. */
twin_value twin_lower_bitcast(twin_lowering *f, twin_value value, const twin_type *to);
twin_ir_inst *twin_lower_pick(twin_lowering *f, twin_value value, twin_ir_inst *index);

#endif
