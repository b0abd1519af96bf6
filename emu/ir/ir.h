/* The structured IR: scalar instructions in nested blocks. ops.def defines the operations.
 *
 * An instruction is its own value, assigned once. What changes lives in a variable, or in memory.
 * A vector is one value for each component, and an aggregate is always in memory. Everything is
 * allocated in an arena whose `escape` is set. */
#ifndef TWIN_EMU_IR_IR_H
#define TWIN_EMU_IR_IR_H

#include "core/arena.h"
#include "core/text.h"
#include "emu/ir/checks.h"

typedef enum twin_ir_type {
    TWIN_IR_VOID,
    TWIN_IR_BOOL,
    TWIN_IR_I8,
    TWIN_IR_I16,
    TWIN_IR_I32,
    TWIN_IR_I64,
    TWIN_IR_F16,
    TWIN_IR_F32,
    TWIN_IR_F64,
    TWIN_IR_PTR
} twin_ir_type;

/* Properties of an operation. */
enum {
    TWIN_OP_PURE = 1,   /* depends on its operands and the work-item alone, and cannot fault */
    TWIN_OP_EFFECT = 2, /* is kept though its value is unused */
    TWIN_OP_COMMUTES = 4,
    TWIN_OP_ATOMIC = 8,
    TWIN_OP_GROUPING = 16, /* depends on how the range is cut into groups */
    TWIN_OP_ANNOTATION = 32,
    TWIN_OP_MEETS = 64 /* a group or sub-group comes to it together; only the checks see it */
};

typedef enum twin_ir_op {
#define OP(id, name, shape, properties) TWIN_IR_##id,
#include "emu/ir/ops.def"
#undef OP
    TWIN_IR_OP_COUNT
} twin_ir_op;

/* Flags of an instruction. */
enum {
    TWIN_IR_SIGNED = 1,   /* the source's type is signed, so overflow is undefined */
    TWIN_IR_VOLATILE = 2, /* of a LOAD or STORE */
    TWIN_IR_COPY = 4,     /* a LOAD or STORE that copies part of an aggregate, whatever it holds; a
                             PTRTOINT that only keeps a pointer in memory */
    TWIN_IR_ADDRESSES =
        8, /* for lanes: a PTRADD, plus `bits`, that only the next instruction uses */
    TWIN_IR_BUILTIN = 16, /* inlined from a built-in */

    TWIN_IR_GUESS =
        1 << 13, /* a LOAD that a compare-and-swap confirmed, before that was replaced */
    TWIN_IR_UNFUSED = 1 << 14, /* an FMUL under FP_CONTRACT OFF */
    TWIN_IR_EXCESS = 1 << 15,  /* an operation on half, or its FCONV, which a device may put off */

    /* Padding, which a device may fill with anything. */
    TWIN_IR_GAP = 32, /* a STORE between or after the members of a struct */
    /* Two bits, of a STORE into a 3-vector: how many components further on the fourth is. */
    TWIN_IR_TO_FOURTH = 64,
    TWIN_IR_TO_FOURTH_MASK = 3 * TWIN_IR_TO_FOURTH,

    /* For lanes: an access that is the whole, or one word, of `bits` neighbouring bytes. The others
     * follow it in order. An I32 of three bytes leaves the fourth alone. */
    TWIN_IR_FIELD = 256,
    TWIN_IR_NO_ALIAS = 512 /* for lanes: a PARAM that shares no memory with another */
};

/* Where an instruction comes from. Those of the built-ins have none. */
typedef struct twin_ir_site {
    twin_place place;
    const char *function;
    const char *statement; /* the whole statement, or the head of a compound one, on one line */
} twin_ir_site;

typedef struct twin_ir_var {
    twin_ir_type type;
    const char *name; /* the user's, "v" or "v.x"; may be NULL */
    uint32_t id;      /* its index in the function's `vars` */
    /* In SSA form each variable is a phi. This is the IF, BLOCK or LOOP at whose end it is read or,
     * if `carried`, the LOOP at whose start it is. */
    struct twin_ir_inst *join;
    bool carried;
} twin_ir_var;

/* A pointer inside the initial bytes of an object, which hold zeros there. */
typedef struct twin_ir_reloc {
    uint64_t offset;
    struct twin_ir_object *target;
    int64_t addend;
} twin_ir_reloc;

/* A variable in memory. */
typedef struct twin_ir_object {
    const char *name;
    twin_space space;
    uint64_t size, align;
    const twin_layout *layout; /* NULL for a temporary */
    const twin_ir_site *site;
    uint32_t id; /* its index in the function's `objects` if it is private, else in the module's */
    const uint8_t *bytes; /* global and constant: the initial contents, or NULL for zeros */
    twin_ir_reloc *relocs;
    size_t reloc_count;
    bool is_const;      /* by its type */
    bool is_pointed_to; /* private: the source makes a pointer into it */
} twin_ir_object;

typedef struct twin_ir_inst twin_ir_inst;
typedef struct twin_ir_func twin_ir_func;

typedef struct twin_ir_block {
    twin_ir_inst *first, *last;
} twin_ir_block;

struct twin_ir_inst {
    twin_ir_op op;
    twin_ir_type type;
    uint32_t id; /* below the function's `inst_count`: passes index their own tables by it */
    uint32_t arg_count;
    twin_ir_inst **args;
    uint64_t bits;
    uint16_t flags;
    twin_space space;
    union {
        twin_ir_var *var;
        twin_ir_object *object;
        twin_ir_func *callee;
        twin_ir_inst *target;
        const char *text;
        const twin_ir_check *check;
    };
    const twin_ir_lvalue *lvalue; /* of a LOAD or STORE; NULL in the built-ins */
    twin_ir_block body, otherwise;
    const twin_ir_site *site;
    twin_ir_inst *next;
};

/* A function returns by reaching the end of its body, with its results in their variables. A vector
 * is passed and returned by components; an aggregate as a PTR to the caller's private temporary. */
struct twin_ir_func {
    const char *name; /* the user's; not unique */
    uint32_t id;      /* its index in the module's `funcs` */
    bool builtin;
    twin_place inline_only; /* of a plain `inline` function, which has no external definition */
    bool outline;           /* a built-in that lanes calls for one work-item at a time */
    bool has_labels;        /* known only in the copies that passes work on */
    twin_ir_inst **params;
    const char **param_names;
    size_t param_count;
    twin_ir_var **results;
    size_t result_count;
    twin_ir_var **vars;
    size_t var_count;
    twin_ir_object **objects;
    size_t object_count;
    twin_ir_block body;
    uint32_t inst_count;
    twin_ir_hazards hazards; /* known only in the module's own functions */
};

/* `entry` has one parameter for each of the signature's, and nothing calls it. A scalar has its
 * own type and a sampler is I32. All else is PTR: a vector or struct by value points to constant
 * memory, which the entry loads or copies from. */
typedef struct twin_ir_kernel {
    const twin_signature *signature;
    twin_ir_func *entry;
} twin_ir_kernel;

/* The maths options that a unit was built with, and those that they imply. */
enum {
    TWIN_IR_MATH_FAST_RELAXED = 1,
    TWIN_IR_MATH_UNSAFE = 2,
    TWIN_IR_MATH_FINITE_ONLY = 4,
    TWIN_IR_MATH_MAD_ENABLE = 8,
    TWIN_IR_MATH_DENORMS_ARE_ZERO = 16,
    TWIN_IR_MATH_NO_SIGNED_ZEROS = 32
};

typedef struct twin_ir_module {
    uint32_t address_bits;
    unsigned math;        /* TWIN_IR_MATH_ values, of any of its units; only the checks read them */
    twin_ir_func **funcs; /* no cycles among their calls */
    size_t func_count;
    twin_ir_object **objects; /* global, constant and local */
    size_t object_count;
    twin_ir_kernel *kernels;
    size_t kernel_count;
} twin_ir_module;

const char *twin_ir_op_name(twin_ir_op op);
bool twin_ir_op_find(const char *name, twin_ir_op *out);
bool twin_ir_op_is(twin_ir_op op, unsigned properties); /* any of them */

const char *twin_ir_type_name(twin_ir_type type);
unsigned twin_ir_type_size(twin_ir_type type);
bool twin_ir_type_is_float(twin_ir_type type);
uint64_t twin_ir_type_mask(twin_ir_type type); /* all of its bits */
int64_t twin_ir_const_signed(const twin_ir_inst *constant);

/* Appends to `block`; set it and `site` freely between calls. */
typedef struct twin_ir_builder {
    twin_arena *arena;
    twin_ir_func *func;
    twin_ir_block *block;
    const twin_ir_site *site;
} twin_ir_builder;

twin_ir_func *twin_ir_func_add(twin_arena *arena, twin_ir_module *module, const char *name);
twin_ir_inst *twin_ir_param_add(twin_ir_builder *b, twin_ir_type type, const char *name);
twin_ir_var *twin_ir_var_add(twin_ir_builder *b, twin_ir_type type, const char *name);
twin_ir_object *twin_ir_private_add(twin_ir_builder *b, const char *name, uint64_t size,
                                    uint64_t align);
void twin_ir_append(twin_ir_block *block, twin_ir_inst *inst);

twin_ir_inst *twin_ir_const(twin_ir_builder *b, twin_ir_type type, uint64_t bits);
twin_ir_inst *twin_ir_build(twin_ir_builder *b, twin_ir_op op, twin_ir_type type,
                            twin_ir_inst *const *args, size_t arg_count);
twin_ir_inst *twin_ir_build0(twin_ir_builder *b, twin_ir_op op, twin_ir_type type);
twin_ir_inst *twin_ir_build1(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x);
twin_ir_inst *twin_ir_build2(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x,
                             twin_ir_inst *y);
twin_ir_inst *twin_ir_build3(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x,
                             twin_ir_inst *y, twin_ir_inst *z);
twin_ir_inst *twin_ir_get(twin_ir_builder *b, twin_ir_var *var);
twin_ir_inst *twin_ir_set(twin_ir_builder *b, twin_ir_var *var, twin_ir_inst *value);
twin_ir_inst *twin_ir_break(twin_ir_builder *b, twin_ir_inst *target);

/* `x op bits`, in the type of x. */
twin_ir_inst *twin_ir_with_const(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x, uint64_t bits);

/* These give x itself where the operation would change nothing. */
twin_ir_inst *twin_ir_convert(twin_ir_builder *b, twin_ir_op op, twin_ir_type type,
                              twin_ir_inst *x);
twin_ir_inst *twin_ir_shift_bytes(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x,
                                  unsigned bytes);

/* Calls `visit` on every instruction of a block, each before those nested in it. */
void twin_ir_walk(const twin_ir_block *block, void (*visit)(twin_ir_inst *inst, void *context),
                  void *context);

/* For the text of a MATH that is the twin's own function, that of SLEEF's stand-in. Else NULL. */
const char *twin_ir_own_math(const char *text);

/* For people and tests. */
void twin_ir_print(const twin_ir_func *func, twin_text *out);

/* TWIN_ERR_INTERNAL, naming the instruction, where a function breaks a rule of ops.def. */
twin_status twin_ir_verify(const twin_ir_func *func);

#endif
