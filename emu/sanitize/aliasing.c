/* Finds memory that is reached in two ways which a compiler may take to be apart: by two types (C99
 * 6.5p7), by a `restrict` parameter and another (6.7.3.1), or as one image read and one written. */
#include "emu/sanitize/objects.h"

static twin_object_shadow *shadow_of(const twin_object_checker *c, const twin_vm_memory *memory)
{
    size_t shared = c->m->vm->memory_count;
    return memory->id < shared ? &c->shared[memory->id] : &c->own[memory->id - shared];
}

/* Types. */

/* What a variable is declared to hold at an offset. Characters, unions and padding may hold any
 * type, so that there the last store decides, as it does in a buffer. */
static twin_ir_lvalue declared_at(const twin_layout *layout, uint64_t offset)
{
    twin_ir_lvalue found = {.alias_class = TWIN_ALIASES_ALL};
    while (layout && (layout->kind == TWIN_LAYOUT_ARRAY || layout->kind == TWIN_LAYOUT_STRUCT)) {
        const twin_layout *whole = layout;
        layout = whole->element;
        found.owner = whole->place;
        offset = layout && layout->size ? offset % layout->size : offset;
        for (uint64_t i = 0; !layout && i < whole->count; i++) {
            if (offset - whole->fields[i].offset < whole->fields[i].layout->size) {
                layout = whole->fields[i].layout;
                offset -= whole->fields[i].offset;
            }
        }
    }
    if (layout && layout->kind != TWIN_LAYOUT_UNION && layout->kind != TWIN_LAYOUT_VOID) {
        found.alias_class = layout->kind == TWIN_LAYOUT_POINTER ? TWIN_ALIASES_POINTERS
                                                                : twin_alias_class(layout->scalar);
        found.type_name = layout->name;
    }
    return found;
}

/* A scalar is a member of one struct at most, so the members of two structs are apart. */
static bool may_alias(const twin_ir_lvalue *x, const twin_ir_lvalue *y)
{
    return x->alias_class == y->alias_class &&
           (!x->owner.line || !y->owner.line ||
            (x->owner.line == y->owner.line && x->owner.column == y->owner.column));
}

/* `store` gave the memory its type; NULL if its declaration did. */
static void report_type(twin_object_checker *c, const twin_item *item, const twin_op *op,
                        const twin_location *where, const twin_ir_lvalue *held,
                        const twin_ir_inst *store)
{
    twin_machine *m = c->m;
    const twin_access_site *site = &m->code->sites[op->number];
    if (!twin_faults_want(c->faults, m, twin_op_index(m, op), TWIN_FINDING_ALIASING)) {
        return;
    }
    twin_fault fault = {.kind = TWIN_FINDING_ALIASING,
                        .harm = TWIN_HARM_IF_EXPLOITED,
                        .variable = where->region->name,
                        .sites = {twin_faults_access(c->faults, m, site, twin_item_actor(m, item))},
                        .site_count = 1};
    if (store) {
        fault.sites[fault.site_count++] =
            twin_faults_site(c->faults, m, store, "written here", (twin_actor){0});
    }
    twin_faults_add(c->faults, m, fault, "type punning: %s is %s as `%s`, but %s as `%s`",
                    twin_faults_name(c->faults, m, where->region, where->offset),
                    site->writes ? "written" : "read", op->inst->lvalue->type_name,
                    store ? "was written" : "is declared", held->type_name);
}

void twin_aliasing_check_type(twin_object_checker *c, const twin_item *item, const twin_op *op,
                              const twin_location *where)
{
    twin_machine *m = c->m;
    const twin_access_site *site = &m->code->sites[op->number];
    const twin_ir_lvalue *lvalue = op->inst->lvalue;
    /* A compare-and-swap confirms what was read for it, and so does for a volatile read. */
    bool is_typed = lvalue && lvalue->alias_class != TWIN_ALIASES_ALL && !site->feeds_swap &&
                    !(site->is_volatile && !site->writes && m->code->has_atomics);
    const twin_layout *layout = where->region->repeats ? NULL : where->region->layout;
    twin_ir_lvalue declared = declared_at(layout, where->offset);
    if (declared.alias_class != TWIN_ALIASES_ALL) {
        if (is_typed && !may_alias(lvalue, &declared)) {
            report_type(c, item, op, where, &declared, NULL);
        }
        return;
    }
    twin_object_shadow *shadow = shadow_of(c, where->memory);
    if (!shadow->types && is_typed && site->writes &&
        (where->memory->space != TWIN_SPACE_GLOBAL || twin_machine_require_serial(m))) {
        shadow->types = twin_shadow_table(NULL, where->memory->size, 1, sizeof *shadow->types);
        twin_machine_has(m, shadow->types != NULL);
    }
    for (uint64_t at = where->index / 2; shadow->types && 2 * at < where->index + op->shift; at++) {
        uint32_t *entry = &shadow->types[at];
        uint32_t store = __atomic_load_n(entry, __ATOMIC_RELAXED);
        if (site->writes) {
            __atomic_store_n(entry, is_typed ? (uint32_t)op->number + 1 : 0, __ATOMIC_RELAXED);
        } else if (is_typed && store) {
            const twin_ir_inst *inst = m->code->sites[store - 1].inst;
            if (!may_alias(lvalue, inst->lvalue)) {
                report_type(c, item, op, where, inst->lvalue, inst);
            }
        }
    }
}

/* Parameters. */

static void check_pair(twin_object_checker *c, const twin_item *item, const twin_op *op,
                       twin_param_use now, twin_param_use before, bool same_bytes)
{
    twin_machine *m = c->m;
    if (!before.site || before.param == now.param) {
        return;
    }
    const twin_param *params = m->vm->signature->params;
    const twin_param *x = &params[before.param < now.param ? before.param : now.param];
    const twin_param *y = &params[before.param < now.param ? now.param : before.param];
    const twin_access_site *first = &m->code->sites[before.site - 1];
    const twin_access_site *second = &m->code->sites[now.site - 1];
    bool of_images = x->kind == TWIN_PARAM_IMAGE || y->kind == TWIN_PARAM_IMAGE;
    /* Where the write comes last, it most often needs the value that was read. */
    twin_harm harm =
        same_bytes && (of_images || first->writes) ? TWIN_HARM_ANY : TWIN_HARM_IF_EXPLOITED;
    /* One finding for the pair. The CHECK asks for the warning, and its access for the error. */
    const uintptr_t key[] = {(uintptr_t)x, (uintptr_t)y, harm};
    if (!(first->writes || second->writes) || !twin_params_must_be_apart(x, y) ||
        !twin_faults_want(c->faults, m, twin_op_index(m, op) + !harm, TWIN_FINDING_ALIASING) ||
        !twin_faults_is_new(c->faults, m, key, sizeof key)) {
        return;
    }
    twin_fault fault = {
        .kind = TWIN_FINDING_ALIASING,
        .harm = harm,
        .variable = y->name,
        .sites = {twin_faults_access(c->faults, m, second, twin_item_actor(m, item)),
                  twin_faults_site(c->faults, m, first->inst,
                                   first->writes ? "written here" : "read here", (twin_actor){0})},
        .site_count = 2};
    twin_faults_add(c->faults, m, fault,
                    "`%s` and `%s` are given the same memory, which is written, though %s", x->name,
                    y->name,
                    of_images ? "an image need not see such a write in the same launch"
                    : x->is_restrict || y->is_restrict ? "`restrict` promises otherwise"
                                                       : "it is constant for one of them");
}

void twin_aliasing_check_params(twin_object_checker *c, const twin_item *item, const twin_op *op,
                                const twin_location *where)
{
    twin_machine *m = c->m;
    twin_object_shadow *shadow = shadow_of(c, where->memory);
    bool writes = m->code->sites[op->number].writes;
    twin_param_use now = {(uint32_t)op->number + 1,
                          (uint32_t)(where->region - m->regions) - TWIN_REGION_FIRST_ARGUMENT};
    if (!twin_machine_require_serial(m)) {
        return;
    }
    shadow->uses = twin_shadow_table(shadow->uses, where->memory->size, 0, sizeof *shadow->uses);
    if (!twin_machine_has(m, shadow->uses != NULL)) {
        return;
    }
    bool overlaps = false;
    for (twin_param_use *use = shadow->uses + where->index;
         use < shadow->uses + where->index + op->shift; use++) {
        check_pair(c, item, op, now, *use, true);
        overlaps |= use->site && use->param != now.param;
        *use = writes || !use->site ? now : *use;
    }
    if (where->region->image) {
        shadow->image_uses[writes] = now;
        if (!overlaps) {
            check_pair(c, item, op, now, shadow->image_uses[!writes], false);
        }
    }
}
