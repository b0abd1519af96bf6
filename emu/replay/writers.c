/* Runs a launch with no checks, to find the work-groups that store to some bytes. */
#include "emu/replay.h"

#include "emu/vm/machine.h"
#include "emu/vm/values.h"

#include <math.h>

typedef struct finder {
    twin_machine m; /* first, so that a hook can cast it */
    const uint8_t *const *marks;
    twin_writers *out;
    const uint8_t *watched; /* the mark of the first byte that was found */
} finder;

static void note_store(finder *s, const twin_item *item, const twin_op *op, const uint8_t *mark)
{
    const twin_machine *m = &s->m;
    twin_writers *out = s->out;
    if (!out->count || out->groups[out->count - 1] != m->group) {
        out->groups[out->count++] = m->group;
    }
    s->watched = s->watched ? s->watched : mark;
    const twin_ir_site *site = op->inst->site;
    if (mark == s->watched && site) {
        out->store = (twin_departure){TWIN_DEPARTURE_STORE, site->place, site->function,
                                      .statement = site->statement};
        for (int d = 0; d < 3; d++) {
            out->store.work_item[d] = m->first_id[d] + item->id[d];
            out->store.group[d] = m->group_id[d];
        }
    }
}

static void store(finder *s, const twin_item *item, const twin_op *op, const twin_location *where,
                  uint64_t bits)
{
    twin_vm_memory *memory = where->memory;
    if (memory->data == memory->initial && !twin_machine_has(&s->m, twin_vm_memory_own(memory))) {
        return;
    }
    twin_bytes_write(memory->data + where->index, op->shift, bits);
    const uint8_t *marks = memory->id < s->m.vm->launch->memory_count ? s->marks[memory->id] : NULL;
    if (marks && twin_bytes_read(marks + where->index, op->shift)) {
        note_store(s, item, op, marks + where->index);
    }
}

static void access_memory(finder *s, const twin_item *item, const twin_op *op)
{
    twin_register *r = item->regs;
    twin_location where;
    uint64_t old = 0;
    if (twin_machine_locate(&s->m, item, twin_op_address(op, r), op->shift, &where)) {
        old = twin_bytes_read(where.memory->data + where.index, op->shift);
        if (s->m.code->sites[op->number].writes) {
            store(s, item, op, &where,
                  twin_atomic_result(op->inst, old, r[op->b].bits, r[op->c].bits));
        }
    }
    if (op->d) {
        r[op->d] = (twin_register){old, 0};
    }
}

static const twin_op *observe_other(finder *s, const twin_item *item, const twin_op *op)
{
    if (op->code == TWIN_BC_ATOMIC || op->code == TWIN_BC_LOAD_FOR_SWAP) {
        access_memory(s, item, op);
    }
    return op + 1;
}

#define observe_value(s, op, code, result) (void)0
#define observe_branch(s, item, op, r, jumps) ((jumps) ? m->code->ops + (op)->c : (op) + 1)
#define observe_load(s, item, op, r, size) access_memory(s, item, op)
#define observe_store(s, item, op, r, size) access_memory(s, item, op)

static void run_item(twin_machine *m, twin_item *item)
{
    finder *observer = (finder *)m;
#include "emu/vm/interpreter.inc"
}

static void do_nothing(twin_machine *m)
{
    (void)m;
}

static void pass_barrier(twin_machine *m, const twin_item *first, uint64_t fence_flags)
{
    (void)m, (void)first, (void)fence_flags;
}

static twin_status find(twin_writers *out, twin_vm *vm, const uint8_t *const *marks,
                        const uint8_t *may_store, size_t most)
{
    static const twin_vm_observer hooks = {do_nothing, do_nothing, run_item,
                                           .barrier = pass_barrier};
    most = most < vm->group_count ? most : vm->group_count;
    out->groups = calloc(most + 1, sizeof *out->groups);
    if (!out->groups) {
        return twin_fail_memory();
    }
    twin_vm_run run = {vm, &vm->code, .limits = {UINT64_MAX, .deadline = INFINITY}};
    finder s = {.marks = marks, .out = out};
    twin_machine_start(&s.m, &run, &hooks, 0, 1);
    while (!s.m.stop && out->count < most && run.groups_taken < vm->group_count) {
        if (may_store && !may_store[run.groups_taken]) {
            run.groups_done++;
            run.groups_taken++;
        } else {
            twin_machine_run(&s.m, run.groups_taken + 1);
        }
    }
    twin_machine_release(&s.m);
    out->is_whole = run.groups_done == vm->group_count;
    return s.m.stop == TWIN_STOP_MEMORY ? twin_fail_memory()
           : s.m.stop ? twin_fail(TWIN_ERR_UNSUPPORTED, "the twin did not come to the launch's end")
                      : TWIN_OK;
}

twin_status twin_writers_find(twin_writers *out, const twin_module *module,
                              const twin_launch *launch, const uint8_t *const *marks,
                              const uint8_t *may_store, size_t most)
{
    twin_vm vm;
    *out = (twin_writers){0};
    twin_status status = twin_vm_load(&vm, module, launch, 0);
    status = status == TWIN_OK ? find(out, &vm, marks, may_store, most) : status;
    twin_vm_release(&vm);
    return status;
}
