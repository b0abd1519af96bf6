/* Holds an access against the variable that it lands in: its lifetime, alignment and constness. */
#include "emu/sanitize/objects.h"

#include <inttypes.h>

void twin_objects_start(twin_object_checker *out, twin_machine *m, twin_object_shadow *shared,
                        twin_fault_list *faults)
{
    *out = (twin_object_checker){
        m, faults, shared, .own = TWIN_NEW_ARRAY(&m->arena, twin_object_shadow, m->own_count)};
    if (m->code->hazards.keeps) {
        out->deaths = twin_shadow_table(NULL, m->own[0].size, 0, sizeof *out->deaths);
        twin_machine_has(m, out->deaths != NULL);
    }
}

void twin_object_shadows_clear(twin_object_shadow *shadows, size_t count)
{
    for (size_t i = 0; shadows && i < count; i++) {
        free(shadows[i].types);
        free(shadows[i].uses);
        shadows[i] = (twin_object_shadow){0};
    }
}

void twin_objects_release(twin_object_checker *c)
{
    twin_object_shadows_clear(c->own, c->own ? c->m->own_count : 0);
    free(c->deaths);
}

static void check_variable(twin_object_checker *c, const twin_item *item, const twin_op *op,
                           const twin_location *where)
{
    twin_machine *m = c->m;
    const twin_access_site *site = &m->code->sites[op->number];
    const twin_vm_region *region = where->region;
    const twin_ir_object *object = region->object;
    bool is_private = region->space == TWIN_SPACE_PRIVATE;
    uint32_t death = is_private && c->deaths ? c->deaths[where->index - where->offset] : 0;
    bool is_const = region->space == TWIN_SPACE_CONSTANT || (object && object->is_const);
    bool is_weak = object && object->layout && object->align <= op->align_mask &&
                   !(where->offset & op->align_mask);
    twin_fault fault = {.kind = death                      ? TWIN_FINDING_OUT_OF_BOUNDS
                                : is_const && site->writes ? TWIN_FINDING_ALIASING
                                : is_weak                  ? TWIN_FINDING_MISALIGNED
                                                           : TWIN_FINDING_NOTE,
                        .variable = region->name,
                        .site_count = 1};
    if (!fault.kind || !twin_faults_want(c->faults, m, twin_op_index(m, op), fault.kind)) {
        return;
    }
    const char *name = twin_faults_name(c->faults, m, region, where->offset);
    fault.sites[0] = twin_faults_access(c->faults, m, site, twin_item_actor(m, item));
    if (death) {
        fault.sites[fault.site_count++] = twin_faults_site(
            c->faults, m, m->code->ops[death - 1].inst, "its scope was left here", (twin_actor){0});
        twin_faults_add(c->faults, m, fault, "%s is %s after its lifetime has ended", name,
                        site->writes ? "written" : "read");
    } else if (fault.kind == TWIN_FINDING_ALIASING) {
        twin_faults_add(c->faults, m, fault, "%s is written, though it is defined as constant",
                        name);
    } else {
        /* Compilers tend to give an array the alignment of the vectors that it is read in. */
        fault.harm = object->align >= op->shift ? TWIN_HARM_IF_EXPLOITED : TWIN_HARM_ANY;
        twin_faults_add(c->faults, m, fault,
                        "misaligned access at %s: its type needs a multiple of %u bytes, and the "
                        "variable is declared with an alignment of %" PRIu64,
                        name, op->align_mask + 1u, object->align);
    }
}

void twin_objects_access(twin_object_checker *c, const twin_item *item, const twin_op *op)
{
    const twin_register *r = item->regs;
    const twin_bytecode *code = c->m->code;
    const twin_ir_lvalue *lvalue = op->inst->lvalue;
    twin_location where;
    if (r[op->a].poison || r[op->c].poison ||
        !twin_machine_locate(c->m, item, twin_op_address(op, r), op->shift, &where)) {
        return;
    }
    if (!lvalue || !lvalue->is_named) {
        check_variable(c, item, op, &where);
    }
    if (code->hazards.puns >> where.region->space & 1) {
        twin_aliasing_check_type(c, item, op, &where);
    }
    if (where.region->is_aliased) {
        twin_aliasing_check_params(c, item, op, &where);
    }
}
