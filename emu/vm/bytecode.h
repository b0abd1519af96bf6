/* The bytecode of a kernel: one list of operations on numbered registers. There
 * is no recursion, so every function has registers of its own. */
#ifndef TWIN_EMU_VM_BYTECODE_H
#define TWIN_EMU_VM_BYTECODE_H

#include "emu/passes/passes.h"

/* A pointer is the number of a region, and an offset around the middle of that region's addresses.
 */
#define TWIN_REGION_SHIFT 44
#define TWIN_REGION_MIDDLE (UINT64_C(1) << (TWIN_REGION_SHIFT - 1))

/* Regions are numbered: none, scratch, the arguments, the module's objects, the private objects. */
enum {
    TWIN_REGION_SCRATCH = 1,
    TWIN_REGION_FIRST_ARGUMENT = 2
};

static inline uint64_t twin_region_address(size_t region)
{
    return (uint64_t)region << TWIN_REGION_SHIFT | TWIN_REGION_MIDDLE;
}

typedef enum twin_opcode {
#define VALUE(name, result) TWIN_BC_##name,
#include "emu/vm/values.def"
#undef VALUE

    /* These give no value, or write it themselves. */
    TWIN_BC_LOAD,
    TWIN_BC_STORE,
    TWIN_BC_LOAD32, /* only the checks have these two */
    TWIN_BC_STORE32,
    TWIN_BC_JUMP,
    TWIN_BC_BRANCH,    /* jumps if `a` is `sense` */
    TWIN_BC_BRANCH_EQ, /* only the checks have these, which compare `a` with `b` first */
    TWIN_BC_BRANCH_SLT,
    TWIN_BC_BRANCH_ULT,
    TWIN_BC_BRANCH_FLT32,
    TWIN_BC_REPEAT, /* a jump backwards */

    /* These are rare in a loop's body. */
    TWIN_BC_LOAD_FOR_SWAP,
    TWIN_BC_ATOMIC,
    TWIN_BC_DECLARE,
    TWIN_BC_CHECK, /* only the checks have it. Its `inst` is a CHECK, or the access that follows */
    TWIN_BC_FENCE,
    TWIN_BC_JOIN,  /* the post-dominator of the fork numbered `number` */
    TWIN_BC_ENTER, /* a loop with a barrier */
    TWIN_BC_CALL,  /* keeps the return address in register d */
    TWIN_BC_RETURN,
    TWIN_BC_BARRIER,
    TWIN_BC_SUB_GROUP_BARRIER,
    TWIN_BC_YIELD, /* where work-items in lock-step wait for each other */
    TWIN_BC_END
} twin_opcode;

static inline bool twin_opcode_is_query(twin_opcode code)
{
    return code == TWIN_BC_QUERY || code == TWIN_BC_GLOBAL_ID || code == TWIN_BC_LOCAL_ID;
}

typedef struct twin_op {
    uint8_t code;
    uint8_t shift;      /* 64 less the width of the operand; of an access, its size */
    bool is_free;       /* set by the bounds: a device may differ even from exact operands */
    uint8_t align_mask; /* of an access: the bits that must be clear in its address */
    bool sense;
    uint8_t index_shift; /* as `shift`, for the index `c` of an INDEX, a LOAD or a STORE */
    uint8_t depth;       /* of a barrier or loop: how many loops with barriers it is in, or is */
    uint32_t d, a, b, c; /* registers: the result's and the operands'. A jump goes to `c` */
    uint32_t order;      /* of an atomic: the register that has its memory order */
    uint32_t scale;      /* of the index; of a REPEAT or CALL, the operations that it is charged */
    union {
        uint64_t number; /* the result's mask; of an access, its site; of a branch, its fork */
        const struct twin_maths_function *function;
    };
    const twin_ir_inst *inst;
} twin_op;

/* Of a BARRIER or SUB_GROUP_BARRIER: whether it stands for an instruction with TWIN_OP_MEETS. Then
 * it has no flags, and its operands are `b`, `c`, `order` and the constant `scale`. */
static inline bool twin_op_meets(const twin_op *op)
{
    return twin_ir_op_is(op->inst->op, TWIN_OP_MEETS);
}

/* The numbers of memory_scope. */
enum {
    TWIN_SCOPE_WORK_ITEM,
    TWIN_SCOPE_WORK_GROUP,
    TWIN_SCOPE_DEVICE,
    TWIN_SCOPE_ALL_DEVICES,
    TWIN_SCOPE_SUB_GROUP
};

static inline bool twin_scope_has_device(uint64_t scope)
{
    return scope == TWIN_SCOPE_DEVICE || scope == TWIN_SCOPE_ALL_DEVICES;
}

typedef struct twin_typed_register {
    uint32_t reg;
    twin_ir_type type;
} twin_typed_register;

/* An instruction that accesses memory. Sites are numbered alike in both forms of the code. */
typedef struct twin_access_site {
    const twin_ir_inst *inst;
    const twin_ir_func *function; /* that has it, or into which it was inlined */
    uint32_t id;                  /* its instruction's, directly after inlining */
    uint32_t scope;               /* of an atomic: the register that has its memory scope */
    bool is_guarded;              /* whether it is reached may depend on an atomic's result */
    bool is_unused;               /* of a read, once emu/sanitize/harmless_races.c has proved it */
    twin_ir_op spares;            /* likewise: the atomic that is all that it decides on, or 0 */
    bool writes, is_atomic, is_volatile;
    bool feeds_swap;    /* a plain read that a compare-and-swap checks: it counts as atomic */
    bool repeats;       /* it is in a loop */
    bool result_used;   /* of an atomic */
    twin_cas_kind swap; /* of a compare-and-swap, and of the reads that feed it */
} twin_access_site;

/* A fork is the code between a branch and its post-dominator, where the two paths join. */
typedef struct twin_fork {
    twin_typed_register *changed; /* the registers that it sets, and that are read afterwards */
    size_t changed_count;
    uint64_t global_stores; /* the most that it makes; UINT64_MAX if they are in a loop */
    bool stores_local, stores_private;
    bool is_opaque; /* it has barriers or labels, so only one path can be followed */
} twin_fork;

typedef struct twin_constant_register {
    uint32_t reg;
    uint64_t bits;
} twin_constant_register;

/* Of unchecked code: a register for an object's address or, with NULL, the scratch memory's. */
typedef struct twin_address_register {
    uint32_t reg;
    const twin_ir_object *object;
} twin_address_register;

typedef struct twin_bytecode {
    twin_op *ops;
    size_t op_count;
    uint32_t entry, register_count;
    const uint32_t *arguments; /* the registers of the kernel's parameters */
    twin_constant_register *constants;
    size_t constant_count;
    twin_address_register *addresses;
    size_t address_count;
    twin_access_site *sites;
    size_t site_count;
    twin_fork *forks;
    size_t fork_count;
    const twin_ir_object **privates;
    size_t private_count;
    bool pauses;            /* it has barriers */
    bool waits;             /* it polls memory in a loop that is no mere sum */
    bool meets, copies;     /* it has instructions with TWIN_OP_MEETS; it has async copies */
    bool has_narrow_scopes; /* an atomic's scope may leave out some who can reach its object */
    uint64_t fence_flags;   /* all that its fences may have */
    bool has_atomics;
    twin_ir_hazards hazards; /* of all its functions; none but for the checks */
    bool reads_atomics;      /* it uses what one returns */
} twin_bytecode;

typedef struct twin_bytecode_options {
    bool bounded;     /* for the run that carries bounds */
    bool has_puns;    /* two parameters that point to different types share memory */
    bool has_aliases; /* two parameters that must be apart share memory */
    bool has_shared;  /* any two parameters share memory */
    bool lockstep;    /* with the points at which work-items in lock-step wait */

    /* For emu/interpret, whose pointers are the host's, and how it settles every note. */
    bool unchecked;
    twin_stripping stripping;
} twin_bytecode_options;

/* Iterations are counted for this many nested loops with barriers. */
#define TWIN_MOST_COUNTED_LOOPS 3

/* A shadow word has room for this many sites, and a poison for this many operations. */
#define TWIN_MOST_SITES (UINT32_C(1) << 18)
#define TWIN_MOST_OPS (UINT32_C(1) << 22)

/* For an arena whose `escape` is set. */
void twin_bytecode_assemble(twin_bytecode *out, twin_arena *arena, const twin_ir_module *module,
                            size_t kernel, twin_bytecode_options options);

/* 64 less a type's width. */
static inline uint8_t twin_type_shift(twin_ir_type type)
{
    return (uint8_t)(type == TWIN_IR_BOOL ? 63 : 64 - 8 * twin_ir_type_size(type));
}

/* The opcode for a pure instruction. */
twin_opcode twin_opcode_of(const twin_ir_inst *inst);

#endif
