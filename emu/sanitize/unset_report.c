/* Says where a poisoned value came from, and what it reached. */
#include "emu/sanitize/unset.h"

static twin_finding_kind kind_of(uint64_t poison, twin_sink sink)
{
    switch (twin_poison_kind_of(poison)) {
    case TWIN_POISON_UNSET_INPUT:
    case TWIN_POISON_UNSET:
        return TWIN_FINDING_UNINITIALIZED;
    case TWIN_POISON_DEVICES_CHOICE:
        return TWIN_FINDING_IMPLEMENTATION_DEFINED;
    case TWIN_POISON_OVERFLOW:
        return sink == TWIN_SINK_ADDRESS ? TWIN_FINDING_INDEX_OVERFLOW
                                         : TWIN_FINDING_UNDEFINED_VALUE;
    default:
        return TWIN_FINDING_UNDEFINED_VALUE;
    }
}

static bool reads_memory(const twin_op *op)
{
    return op->inst->op == TWIN_IR_LOAD || op->code == TWIN_BC_ATOMIC;
}

/* What made a poisoned value, as the subject of a sentence. */
static const char *cause_of(twin_unset_tracker *t, const twin_op *origin, const char **variable)
{
    twin_machine *m = t->m;
    twin_fault_list *list = t->faults;
    const twin_ir_inst *inst = origin->inst;
    if (reads_memory(origin)) {
        const twin_unset_read *read = &t->history->reads[origin->number];
        const twin_vm_region *region = &m->regions[read->region];
        bool is_input = region->memory &&
                        twin_byte_is_unset(region->memory->unset, region->offset + read->offset);
        *variable = region->name;
        return twin_faults_format(list, m, "%s is read %s, and the value",
                                  twin_faults_name(list, m, region, read->offset),
                                  is_input ? "though nothing had written the buffer there"
                                           : "before it is set");
    }
    switch (inst->op) {
    case TWIN_IR_UNSET:
        if (!inst->next || inst->next->op != TWIN_IR_SET || !inst->next->var->name) {
            return "a value that was never set";
        }
        *variable = twin_faults_format(list, m, "%.*s", (int)strcspn(inst->next->var->name, "."),
                                       inst->next->var->name);
        return twin_faults_format(list, m, "`%s` is read before it is set, and the value",
                                  inst->next->var->name);
    case TWIN_IR_SDIV:
    case TWIN_IR_SREM:
        return "a division by zero, or of the least integer by -1, gives a value that";
    case TWIN_IR_UDIV:
    case TWIN_IR_UREM:
        return "a division by zero gives a value that";
    case TWIN_IR_FTOS:
    case TWIN_IR_FTOU:
        return "a NaN or a number out of range is converted to an integer, and the result";
    case TWIN_IR_UNDEFINED_IF:
    case TWIN_IR_OUT_OF_BOUNDS_IF:
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return twin_faults_format(list, m, "%s: the result", inst->text);
    default:
        return twin_faults_format(list, m, "signed %u-bit arithmetic overflows, and the result",
                                  8 * twin_ir_type_size(inst->type));
    }
}

void twin_unset_tracker_report(twin_unset_tracker *t, uint64_t poison, twin_sink sink,
                               const twin_ir_inst *use, twin_actor actor,
                               const twin_location *output)
{
    twin_machine *m = t->m;
    twin_fault_list *list = t->faults;
    const twin_op *origin = &m->code->ops[poison % TWIN_MOST_OPS];
    twin_fault fault = {.kind = kind_of(poison, sink), .site_count = 2};
    fault.harm = sink == TWIN_SINK_IDLE_BRANCH ? TWIN_HARM_NONE : TWIN_HARM_ANY;
    if (!fault.harm && !twin_faults_want(list, m, poison % TWIN_MOST_OPS, fault.kind)) {
        return;
    }
    fault.kind =
        origin->inst->op == TWIN_IR_OUT_OF_BOUNDS_IF ? TWIN_FINDING_OUT_OF_BOUNDS : fault.kind;
    /* A variable's declaration says less than its use does. */
    bool declared = origin->code == TWIN_BC_UNSET;
    bool read = fault.kind == TWIN_FINDING_UNINITIALIZED;
    const char *cause = cause_of(t, origin, &fault.variable);
    fault.sites[declared] = twin_faults_site(list, m, origin->inst,
                                             declared ? "left unset here"
                                             : read   ? "read here"
                                                      : "computed here",
                                             (twin_actor){0});
    fault.sites[!declared] =
        twin_faults_site(list, m, use, output ? "stored by" : "used by", actor);
    fault.variable = fault.variable || !output ? fault.variable : output->region->name;

    /* A write to an image has no result, so the built-in itself branches on an undefined value. */
    const twin_fault_site *sites = fault.sites;
    if (origin->code == TWIN_BC_UNDEFINED_IF && use->op == TWIN_IR_IF &&
        sites[0].place.line == sites[1].place.line &&
        sites[0].place.column == sites[1].place.column) {
        fault.sites[0] = twin_faults_site(list, m, use, "done by", actor);
        fault.site_count = 1;
        twin_faults_add(list, m, fault, "%s", origin->inst->text);
        return;
    }
    size_t number = list->count;
    twin_faults_add(
        list, m, fault, "%s %s", cause,
        output                      ? twin_faults_format(list, m, "reaches %s",
                                                         twin_faults_name(list, m, output->region, output->offset))
        : sink == TWIN_SINK_ADDRESS ? "is used in an address"
        : fault.harm                ? "decides a branch, whose two ways do the same here"
                                    : "decides a branch");
    if (number < list->count && reads_memory(origin)) {
        list->unset_reads[number] = (uint32_t)origin->number + 1;
    }
}
