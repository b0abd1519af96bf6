/* Proves of a racing read that it cannot change the result. Either its value is never used, as with
 * a field of a struct that is copied whole, or it only spares an atomic that would change nothing:
 *   if (x < *best) atomic_min(best, x);
 * The proof takes time, so it is tried only once a run has found a race. */
#include "emu/analysis/liveness.h"
#include "emu/emit/emit.h"
#include "emu/sanitize/sanitize.h"

typedef struct prover {
    const uint32_t *uses; /* by id, as are the next two */
    bool *is_unused;
    twin_ir_op *spares;
} prover;

/* Keeps the passes from removing or merging the loads that are in question. */
static void pin_load(twin_ir_inst *inst, void *context)
{
    (void)context;
    if (inst->op == TWIN_IR_LOAD && inst->space != TWIN_SPACE_PRIVATE) {
        inst->flags |= TWIN_IR_VOLATILE;
    }
}

/* The one instruction of a block that is not pure, or NULL. */
static const twin_ir_inst *only_effect(const twin_ir_block *block)
{
    const twin_ir_inst *found = NULL;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (!twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
            if (found) {
                return NULL;
            }
            found = inst;
        }
    }
    return found;
}

static void find_peek(prover *p, const twin_ir_inst *branch)
{
    const twin_ir_inst *test = branch->args[0];
    const twin_ir_inst *atomic = only_effect(&branch->body);
    bool is_signed = test->op == TWIN_IR_SLT || test->op == TWIN_IR_SLE;
    if (!atomic || branch->otherwise.first || p->uses[atomic->id] ||
        !(is_signed || test->op == TWIN_IR_ULT || test->op == TWIN_IR_ULE) ||
        p->uses[test->id] != 1) {
        return;
    }
    bool lowers = atomic->op == (is_signed ? TWIN_IR_ATOMIC_SMIN : TWIN_IR_ATOMIC_UMIN);
    bool raises = atomic->op == (is_signed ? TWIN_IR_ATOMIC_SMAX : TWIN_IR_ATOMIC_UMAX);
    const twin_ir_inst *load = test->args[lowers];
    if ((lowers || raises) && load->op == TWIN_IR_LOAD && p->uses[load->id] == 1 &&
        load->args[0] == atomic->args[0] && test->args[!lowers] == atomic->args[1]) {
        p->spares[load->id] = atomic->op;
    }
}

static void prove(twin_ir_inst *inst, void *context)
{
    prover *p = context;
    if (inst->op == TWIN_IR_LOAD) {
        p->is_unused[inst->id] = !p->uses[inst->id];
    } else if (inst->op == TWIN_IR_IF) {
        find_peek(p, inst);
    }
}

/* Marks the sites of one function, which start at `site`. */
static void prove_function(twin_arena *arena, const twin_traits *traits, twin_access_site *site,
                           const twin_access_site *end)
{
    const twin_ir_func *original = site->function;
    twin_ir_func *copy = twin_pass_inline(arena, original, traits, TWIN_INLINE_SANITIZED);
    twin_ir_walk(&copy->body, pin_load, NULL);
    if (!twin_passes_to_ssa(arena, copy)) {
        return;
    }
    twin_liveness live;
    twin_liveness_find(&live, arena, copy);
    prover p = {live.uses, TWIN_NEW_ARRAY(arena, bool, copy->inst_count),
                TWIN_NEW_ARRAY(arena, twin_ir_op, copy->inst_count)};
    twin_ir_walk(&copy->body, prove, &p);
    for (; site < end && site->function == original; site++) {
        site->is_unused = p.is_unused[site->id];
        site->spares = p.spares[site->id];
    }
}

static void prove_all(twin_arena *arena, void *context)
{
    twin_vm *vm = context;
    twin_access_site *sites = vm->code.sites;
    const twin_traits *traits = twin_traits_find(arena, vm->ir);
    for (size_t i = 0; i < vm->code.site_count; i++) {
        if (!i || sites[i].function != sites[i - 1].function) {
            prove_function(arena, traits, &sites[i], sites + vm->code.site_count);
        }
    }
}

/* Appends the warning that a race amounts to, if it does. */
static void excuse(twin_fault_list *list, const twin_access_site *read, twin_fault race)
{
    if (!read->is_unused && !read->spares) {
        return;
    }
    const char *message = twin_arena_format(
        &list->arena, "%s; but %s", race.message,
        read->is_unused ? "the value that is read is never used"
                        : "the read only spares an atomic that would change nothing");
    race.message = message ? message : race.message;
    /* Only a volatile read is sure to be made once, and whole. */
    race.harm = read->is_unused || read->is_volatile ? TWIN_HARM_NONE : TWIN_HARM_IF_EXPLOITED;
    race.is_volatile = false;
    list->warnings[list->warning_count++] = race;
}

bool twin_sanitizer_excuse_races(twin_sanitizer *s)
{
    twin_fault_list *list = &s->faults;
    twin_bytecode *code = &s->vm->code;
    bool has_read = false;
    for (size_t i = 0; i < list->count; i++) {
        has_read |= list->faults[i].racing_read != 0;
    }
    twin_arena scratch = {0};
    bool is_proved = has_read && !s->run.stop &&
                     twin_emit_guarded(&scratch, s->vm->ir, prove_all, s->vm) == TWIN_OK;
    twin_arena_release(&scratch);
    size_t before = list->warning_count;
    list->warning_count = 0;
    for (size_t i = 0; is_proved && i < list->count; i++) {
        if (list->faults[i].racing_read) {
            excuse(list, &code->sites[list->faults[i].racing_read - 1], list->faults[i]);
        }
    }
    if (!list->warning_count) {
        list->warning_count = before;
        return false;
    }
    /* Such reads must leave the fast paths, where they would take the shadow words of others. */
    for (twin_op *op = code->ops; op < code->ops + code->op_count; op++) {
        if ((op->code == TWIN_BC_LOAD || op->code == TWIN_BC_LOAD32) &&
            (code->sites[op->number].is_unused || code->sites[op->number].spares)) {
            op->code = TWIN_BC_LOAD_FOR_SWAP;
        }
    }
    for (size_t i = 0; i < s->vm->launch->memory_count; i++) {
        free(s->left_unset[i]);
        s->left_unset[i] = NULL;
    }
    memset(list->unset_reads, 0, sizeof list->unset_reads);
    list->count = 0;
    list->seen = (twin_map){0};
    return true;
}
