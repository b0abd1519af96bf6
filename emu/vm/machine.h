/* A machine is one thread's part in a run: the group at hand, its work-items, and their local and
 * private memory. It checks nothing itself. An observer embeds it as its first member, gives it a
 * table of hooks, and instantiates interpreter.inc with the hooks that must be inlined. */
#ifndef TWIN_EMU_VM_MACHINE_H
#define TWIN_EMU_VM_MACHINE_H

#include "emu/vm/compute.h"
#include "emu/vm/poison.h"
#include "emu/vm/run.h"

#define TWIN_INLINE static inline __attribute__((always_inline))

typedef enum twin_item_state {
    TWIN_ITEM_READY,
    TWIN_ITEM_AT_BARRIER,
    TWIN_ITEM_AT_SUB_GROUP_BARRIER,
    TWIN_ITEM_AT_YIELD,
    TWIN_ITEM_STUCK, /* in a loop that it cannot end by itself */
    TWIN_ITEM_DONE
} twin_item_state;

/* A team is a sub-group, or the work-items that run in lock-step; else a work-item by itself. */
typedef struct twin_item {
    twin_register *regs;
    uint64_t private_offset;
    uint32_t slot; /* its index in the machine's `items`, and in an observer's */
    uint32_t at;   /* its next operation, which is the code's `entry` only before it starts */
    twin_item_state state;
    uint32_t id[3], linear;
    uint32_t team; /* the linear id of that team's first work-item */
    uint32_t iterations[TWIN_MOST_COUNTED_LOOPS + 1]; /* by `depth`, of the loops that it is in */
} twin_item;

/* Counts a work-item's back edges since it last paused, or the pauses of a group. */
typedef struct twin_loop_counter {
    uint64_t iterations;
    uint64_t next_look; /* at which twin_machine_check_loop() is called */
} twin_loop_counter;

typedef struct twin_machine twin_machine;
struct twin_vm_batch;

typedef struct twin_vm_observer {
    /* Allocates from the machine's arena, whose `escape` is set. */
    void (*start)(twin_machine *m);
    void (*begin_group)(twin_machine *m);

    /* Runs a work-item until it pauses or ends, or the machine stops. */
    void (*run_item)(twin_machine *m, twin_item *item);

    /* The group is about to pass the barrier that `first` is at; NULL in batches. */
    void (*barrier)(twin_machine *m, const twin_item *first, uint64_t fence_flags);

    /* The rest may be NULL. */
    void (*end_group)(twin_machine *m);

    /* Those of a team that wait where `first` does are about to go on. */
    void (*team_barrier)(twin_machine *m, const twin_item *first, const twin_item *team,
                         uint32_t count);

    /* A loop is still running at `at`, and `width` work-items make each iteration. False if they
     * are stuck. It may bring the counter's `next_look` forward. */
    bool (*long_loop)(twin_machine *m, twin_loop_counter *counter, const twin_item *item,
                      const twin_op *at, uint32_t width);

    /* Does a load, a store, an atomic, a DECLARE or a CHECK in some lanes. A run in batches needs
     * it. */
    void (*access_batch)(twin_machine *m, struct twin_vm_batch *batch, const twin_op *op,
                         uint64_t lanes);
} twin_vm_observer;

struct twin_machine {
    const twin_vm_observer *observer;
    twin_vm_run *run;
    const twin_vm *vm;         /* the run's */
    const twin_bytecode *code; /* likewise */
    bool is_parallel;          /* other machines may be running too */
    uint32_t thread, threads;
    twin_stop stop;
    twin_arena arena;

    twin_vm_region *regions;
    size_t region_count;
    twin_vm_memory *own; /* private memory, then the local variables; their ids follow the vm's */
    size_t own_count;

    twin_item *items;
    uint32_t slots;               /* one for each work-item if they pause, else one for all */
    struct twin_batches *batches; /* NULL if work-items run singly; else there is one slot */

    uint64_t group, group_id[3], first_id[3];
    uint32_t size[3], count; /* of the group at hand */
    uint32_t team_size;

    uint64_t operations; /* that it has been charged */
    uint64_t next_clock; /* at so many it reads the time again */
    twin_loop_counter item_loop, group_loop;
    const twin_op *long_loop; /* that was running when it passed a limit */
};

/* If allocation fails, the machine is stopped. Either way it is to be released. */
void twin_machine_start(twin_machine *m, twin_vm_run *run, const twin_vm_observer *observer,
                        uint32_t thread, uint32_t threads);
void twin_machine_release(twin_machine *m);

/* Takes groups from the run until `end` are taken, a machine has stopped or the budget is spent. */
void twin_machine_run(twin_machine *m, uint64_t end);

static inline void twin_machine_stop(twin_machine *m, twin_stop why)
{
    m->stop = why > m->stop ? why : m->stop;
}

/* Stops the machine for want of memory, unless `allocated`, which it gives back. */
static inline bool twin_machine_has(twin_machine *m, bool allocated)
{
    twin_machine_stop(m, allocated ? TWIN_RUNNING : TWIN_STOP_MEMORY);
    return allocated;
}

/* Whether no other machine is running. If one is, the run stops, to start again on one thread. Only
 * then may an observer change what all machines share. */
bool twin_machine_require_serial(twin_machine *m);

/* Likewise, and not in batches either. Only then may an observer report a fault. */
bool twin_machine_require_singly(twin_machine *m);

/* For the interpreter and the scheduler: see `long_loop` among the hooks. False if the work-items
 * are stuck, or the machine has stopped. */
bool twin_machine_check_loop(twin_machine *m, twin_loop_counter *counter, const twin_item *item,
                             const twin_op *at, uint32_t width);

/* Stops the machine if it is past its deadline or, for the second, its budget. */
void twin_machine_check_time(twin_machine *m);
void twin_machine_check_limits(twin_machine *m);

/* schedule.c. The first does an ENTER, CALL, RETURN, pause or END, and gives the next operation or
 * NULL. */
const twin_op *twin_machine_control(twin_machine *m, twin_item *item, const twin_op *op);
void twin_machine_run_group(twin_machine *m, uint64_t group);

/* The steps of that, for a scheduler of one's own. The second lets those of a team go on who wait
 * at the earliest point, and gives one of them, or NULL. The third says whether the group goes on
 * past a barrier: those at one go on even if others are elsewhere. */
void twin_machine_begin_group(twin_machine *m, uint64_t group);
const twin_item *twin_machine_release_team(twin_machine *m, twin_item *team, uint32_t count);
bool twin_machine_release_group(twin_machine *m);

/* queries.c: the value of a QUERY. */
uint64_t twin_query(const twin_machine *m, const twin_item *item, const twin_ir_inst *inst,
                    uint64_t operand);

static inline uint32_t twin_op_index(const twin_machine *m, const twin_op *op)
{
    return (uint32_t)(op - m->code->ops);
}

/* The barrier, yield or end that a work-item has come to. */
static inline const twin_op *twin_item_pause(const twin_machine *m, const twin_item *item)
{
    return &m->code->ops[item->at - 1];
}

static inline uint64_t twin_op_address(const twin_op *op, const twin_register *regs)
{
    return regs[op->a].bits +
           (uint64_t)twin_signed_of(regs[op->c].bits, op->index_shift) * op->scale;
}

static inline const twin_vm_region *twin_machine_region(const twin_machine *m, uint64_t pointer)
{
    uint64_t number = pointer >> TWIN_REGION_SHIFT;
    return &m->regions[number < m->region_count ? number : 0];
}

/* False if any of the bytes is outside the region that the pointer was made from. */
static inline bool twin_machine_locate(const twin_machine *m, const twin_item *item,
                                       uint64_t pointer, unsigned size, twin_location *out)
{
    const twin_vm_region *region = twin_machine_region(m, pointer);
    uint64_t offset = pointer - region->address;
    uint64_t start =
        region->offset + (region->space == TWIN_SPACE_PRIVATE ? item->private_offset : 0);
    *out = (twin_location){region, region->memory, offset, start + offset};
    return offset < region->size && size <= region->size - offset;
}

#endif
