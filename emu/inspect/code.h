/* A kernel as the instrumented twin runs it: one list of operations on numbered registers. There
 * is no recursion, so every function has registers of its own. */
#ifndef TWIN_EMU_INSPECT_CODE_H
#define TWIN_EMU_INSPECT_CODE_H

#include "emu/passes/passes.h"

/* A pointer is the number of a view, and an offset around the middle of that view's addresses. */
#define TWIN_VIEW_SHIFT 44
#define TWIN_VIEW_MIDDLE (UINT64_C(1) << (TWIN_VIEW_SHIFT - 1))

/* Views are numbered: none, scratch, the arguments, the module's objects, the private objects. */
enum {
    TWIN_VIEW_SCRATCH = 1,
    TWIN_VIEW_FIRST_ARGUMENT = 2
};

static inline uint64_t twin_view_address(size_t view)
{
    return (uint64_t)view << TWIN_VIEW_SHIFT | TWIN_VIEW_MIDDLE;
}

typedef enum twin_opcode {
#define VALUE(name, result) TWIN_DO_##name,
#include "emu/inspect/values.def"
#undef VALUE

    /* These give no value, or write it themselves. */
    TWIN_DO_LOAD,
    TWIN_DO_STORE,
    TWIN_DO_LOAD32, /* only the checks have these two */
    TWIN_DO_STORE32,
    TWIN_DO_JUMP,
    TWIN_DO_BRANCH,    /* jumps if `a` is `sense` */
    TWIN_DO_BRANCH_EQ, /* only the checks have these, which compare `a` with `b` first */
    TWIN_DO_BRANCH_SLT,
    TWIN_DO_BRANCH_ULT,
    TWIN_DO_BRANCH_FLT32,
    TWIN_DO_REPEAT, /* a jump backwards */

    /* These are rare in a loop's body. */
    TWIN_DO_LOAD_FOR_SWAP,
    TWIN_DO_ATOMIC,
    TWIN_DO_DECLARE,
    TWIN_DO_FENCE,
    TWIN_DO_ENTER, /* a loop with a barrier */
    TWIN_DO_CALL,  /* keeps the way back in register d */
    TWIN_DO_RETURN,
    TWIN_DO_REJOIN, /* the end of the fork numbered `number` */
    TWIN_DO_BARRIER,
    TWIN_DO_SUB_GROUP_BARRIER,
    TWIN_DO_YIELD, /* where work-items in lock-step wait for each other */
    TWIN_DO_END
} twin_opcode;

static inline bool twin_opcode_is_query(twin_opcode code)
{
    return code == TWIN_DO_QUERY || code == TWIN_DO_GLOBAL_ID || code == TWIN_DO_LOCAL_ID;
}

typedef struct twin_op {
    uint8_t code;
    uint8_t shift;      /* 64 less the width of the operand; of an access, its size */
    bool is_free;       /* a device may compute it differently, even from exact operands */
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

/* How a compare-and-swap loop combines the slot with something else. */
typedef enum twin_swap_kind {
    TWIN_SWAP_OTHER,
    TWIN_SWAP_EXACT, /* in a way that any order of work-items gives the same result */
    TWIN_SWAP_FLOAT_SUM,
    TWIN_SWAP_TAKE /* of a sum by two exchanges: the first, which empties the slot */
} twin_swap_kind;

typedef struct twin_change {
    uint32_t reg;
    twin_ir_type type;
} twin_change;

/* An instruction that accesses memory. Sites are numbered alike in both forms of the code. */
typedef struct twin_site {
    const twin_ir_inst *inst;
    bool writes, is_atomic, is_volatile;
    bool feeds_swap;     /* a plain read that a compare-and-swap checks: it counts as atomic */
    bool repeats;        /* it is in a loop */
    bool result_used;    /* of an atomic */
    twin_swap_kind swap; /* of a compare-and-swap, and of the reads that feed it */

    /* For bounds: an addition in the kernel's own function whose result is used, and the other
     * registers that are needed after it. */
    bool draws;
    twin_change *held;
    size_t held_count;
} twin_site;

/* The code in which the two ways from a branch differ: up to where they meet again. */
typedef struct twin_fork {
    twin_change *changed; /* the registers that it sets, and that are read afterwards */
    size_t changed_count;
    uint64_t global_stores; /* the most that it makes; UINT64_MAX if they are in a loop */
    bool stores_local, stores_private;
    bool is_opaque; /* it has barriers or labels, so only one way can be followed */
} twin_fork;

typedef struct twin_constant {
    uint32_t reg;
    uint64_t bits;
} twin_constant;

/* Of unchecked code: a register for an object's address or, with NULL, the scratch memory's. */
typedef struct twin_address {
    uint32_t reg;
    const twin_ir_object *object;
} twin_address;

typedef struct twin_code {
    twin_op *ops;
    size_t op_count;
    uint32_t entry, register_count;
    const uint32_t *arguments; /* the registers of the kernel's parameters */
    twin_constant *constants;
    size_t constant_count;
    twin_address *addresses;
    size_t address_count;
    twin_site *sites;
    size_t site_count;
    twin_fork *forks;
    size_t fork_count;
    const twin_ir_object **privates;
    size_t private_count;
    bool pauses; /* it has barriers */
    bool waits;  /* it polls memory in a loop that is no mere sum */
    bool has_atomics;
    bool reads_atomics; /* it uses what one returns */
    size_t draw_count;  /* sites that draw tickets */
} twin_code;

typedef struct twin_code_options {
    bool bounded;  /* for the run that carries bounds */
    bool lockstep; /* with the points at which work-items in lock-step wait */

    /* For emu/interpret, whose pointers are the host's, and how it settles every note. */
    bool unchecked;
    twin_stripping stripping;
} twin_code_options;

/* Turns are counted for this many nested loops with barriers. */
#define TWIN_MOST_COUNTED_LOOPS 3

/* A race's record has room for this many sites, and a poisoned value's for this many operations. */
#define TWIN_MOST_SITES (UINT32_C(1) << 18)
#define TWIN_MOST_OPS (UINT32_C(1) << 22)

/* For an arena whose `escape` is set. */
void twin_code_make(twin_code *out, twin_arena *arena, const twin_ir_module *module, size_t kernel,
                    twin_code_options options);

/* 64 less a type's width. */
static inline uint8_t twin_type_shift(twin_ir_type type)
{
    return (uint8_t)(type == TWIN_IR_BOOL ? 63 : 64 - 8 * twin_ir_type_size(type));
}

/* The opcode for a pure instruction. */
twin_opcode twin_opcode_of(const twin_ir_inst *inst);

/* Fills in `feeds_swap`, `swap` and `result_used` of a function's sites. `site_of` has each
 * access's site, by id, for any copy that twin_pass_inline() makes of the function. */
void twin_swaps_find(twin_arena *arena, twin_ir_func *copy, twin_site *sites,
                     const uint32_t *site_of);

#endif
