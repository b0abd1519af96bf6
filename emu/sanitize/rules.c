/* Carries out the CHECKs of emu/ir/checks.h. One with a poisoned operand says nothing: the poison
 * is reported where it is used. */
#include "emu/sanitize/objects.h"
#include "emu/vm/batch.h"

#include <inttypes.h>

/* Registers hold their values zero-extended, so a negative index is above any limit. */
TWIN_INLINE bool is_suspect(const twin_op *op, twin_ir_rule rule, uint64_t a, uint64_t b)
{
    const twin_ir_check *check = op->inst->check;
    switch (rule) {
    case TWIN_RULE_ELEMENT:
    case TWIN_RULE_COMPONENT:
    case TWIN_RULE_BOOL:
        return a >= check->limit;
    case TWIN_RULE_PART:
        return a - b >= check->limit;
    case TWIN_RULE_NARROWING:
        return (check->is_signed ? (uint64_t)twin_signed_of(b, op->index_shift) << op->shift
                                 : b << op->shift) != a << op->shift;
    case TWIN_RULE_ONE_OBJECT:
        return (a ^ b) >> TWIN_REGION_SHIFT != 0;
    case TWIN_RULE_RESTRICT:
        return a == b && a;
    case TWIN_RULE_OVERLAP:
        return a != b && (a - b < check->limit || b - a < check->limit);
    case TWIN_RULE_SPACE:
        return b && !(check->limit >> a & 1);
    default:
        return true;
    }
}

TWIN_BATCH_TARGET uint64_t twin_rules_doubt(const twin_vm_batch *batch, const twin_op *op,
                                            uint64_t lanes)
{
    if (op->inst->op != TWIN_IR_CHECK) {
        return lanes;
    }
    const twin_batch_register *a = &batch->rows[op->a];
    const twin_batch_register *b = &batch->rows[op->b];
    twin_ir_rule rule = op->inst->check->rule;
    uint64_t suspects = 0;
    if (rule == TWIN_RULE_ELEMENT && (lanes & ~a->alike)) {
        const uint64_t *indices = a->bits;
        uint64_t limit = op->inst->check->limit;
        for (size_t i = 0; i < TWIN_BATCH_LANES; i++) {
            suspects |= twin_lane_bits[i] & -(uint64_t)(indices[i] >= limit);
        }
        return suspects & lanes;
    }
    bool is_alike = rule == TWIN_RULE_ELEMENT || !(lanes & ~(a->alike & b->alike));
    TWIN_EACH_LANE (lane, is_alike ? lanes & -lanes : lanes) {
        suspects |= is_suspect(op, rule, a->bits[lane], b->bits[lane]) ? twin_lane_bits[lane] : 0;
    }
    return is_alike && suspects ? lanes : suspects;
}

static const char *describe_part(twin_object_checker *c, const twin_ir_check *check)
{
    return check->text ? twin_faults_format(c->faults, c->m, "the member `%s`", check->text)
                       : "a row";
}

static const char *describe(twin_object_checker *c, const twin_op *op, uint64_t a, uint64_t b)
{
    twin_machine *m = c->m;
    twin_fault_list *list = c->faults;
    const twin_ir_check *check = op->inst->check;
    const twin_vm_region *region = twin_machine_region(m, b);
    const char *at_b = twin_faults_name(list, m, region, b - region->address);
    int64_t number = check->is_signed ? twin_signed_of(a, op->shift) : (int64_t)a;
    switch (check->rule) {
    case TWIN_RULE_ELEMENT:
        return twin_faults_format(list, m,
                                  "index %" PRId64 " is out of bounds of %s, which has %" PRIu64
                                  " elements from %s",
                                  number, describe_part(c, check), check->limit, at_b);
    case TWIN_RULE_PART:
        return twin_faults_format(
            list, m, "%s is out of bounds of %s that the pointer was made from, at %s",
            twin_faults_name(list, m, region, a - region->address), describe_part(c, check), at_b);
    case TWIN_RULE_COMPONENT:
        return twin_faults_format(list, m, "index %" PRId64 " is out of bounds of a `%s`", number,
                                  check->text);
    case TWIN_RULE_BOOL:
        return twin_faults_format(
            list, m, "%s is read as a bool, but holds %" PRIu64 " and not 0 or 1", at_b, a);
    case TWIN_RULE_NARROWING:
        return twin_faults_format(
            list, m, "%" PRId64 " loses bits in its conversion to `%s`, on its way to an address",
            twin_signed_of(a, op->shift), check->text);
    case TWIN_RULE_ONE_OBJECT:
        return twin_faults_format(
            list, m, "pointers into different objects, `%s` and `%s`, are ordered or subtracted",
            twin_machine_region(m, a)->name, region->name);
    case TWIN_RULE_RESTRICT:
        return twin_faults_format(
            list, m, "%s both point to %s, which is written, though `restrict` promises otherwise",
            check->text, at_b);
    case TWIN_RULE_OVERLAP:
        return twin_faults_format(list, m,
                                  "the `%s` at %s is assigned to one that partly overlaps it",
                                  check->text, at_b);
    case TWIN_RULE_SPACE:
        return twin_faults_format(list, m, "a pointer to %s %s", at_b, check->text);
    case TWIN_RULE_SEQUENCE:
        return twin_faults_format(
            list, m, "`%s` is changed, and changed again or read with no sequence point between",
            check->text);
    case TWIN_RULE_FORMAT:
        return twin_faults_format(list, m, "in the format of printf, %s", check->text);
    case TWIN_RULE_CALL_ORDER:
        return twin_faults_format(
            list, m,
            "a call changes `%s`, which another operand uses, and the compiler chooses their order",
            check->text);
    default:
        return twin_faults_format(list, m, "the size and alignment of `%s` are the device's choice",
                                  check->text);
    }
}

void twin_rules_check(twin_object_checker *c, const twin_item *item, const twin_op *op)
{
    static const twin_finding_kind kinds[] = {
        [TWIN_RULE_ELEMENT] = TWIN_FINDING_OUT_OF_BOUNDS,
        [TWIN_RULE_COMPONENT] = TWIN_FINDING_OUT_OF_BOUNDS,
        [TWIN_RULE_BOOL] = TWIN_FINDING_UNDEFINED_VALUE,
        [TWIN_RULE_PART] = TWIN_FINDING_OUT_OF_BOUNDS,
        [TWIN_RULE_NARROWING] = TWIN_FINDING_INDEX_OVERFLOW,
        [TWIN_RULE_ONE_OBJECT] = TWIN_FINDING_UNDEFINED_VALUE,
        [TWIN_RULE_RESTRICT] = TWIN_FINDING_ALIASING,
        [TWIN_RULE_OVERLAP] = TWIN_FINDING_ALIASING,
        [TWIN_RULE_SPACE] = TWIN_FINDING_UNDEFINED_VALUE,
        [TWIN_RULE_SEQUENCE] = TWIN_FINDING_UNDEFINED_VALUE,
        [TWIN_RULE_FORMAT] = TWIN_FINDING_UNDEFINED_VALUE,
        [TWIN_RULE_CALL_ORDER] = TWIN_FINDING_IMPLEMENTATION_DEFINED,
        [TWIN_RULE_DEVICES_SIZE] = TWIN_FINDING_IMPLEMENTATION_DEFINED};
    if (op->inst->op != TWIN_IR_CHECK) {
        twin_objects_access(c, item, op);
        return;
    }
    twin_machine *m = c->m;
    const twin_ir_check *check = op->inst->check;
    twin_ir_rule rule = check->rule;
    twin_register a = item->regs[op->a];
    twin_register b = item->regs[op->b];
    if (a.poison || b.poison || !is_suspect(op, rule, a.bits, b.bits)) {
        return;
    }
    twin_location where;
    bool is_inside = twin_machine_locate(m, item, a.bits, 1, &where);
    const twin_vm_region *region = twin_machine_region(m, b.bits);
    if (rule == TWIN_RULE_LIVES || rule == TWIN_RULE_DIES) {
        if (is_inside && where.region->space == TWIN_SPACE_PRIVATE) {
            c->deaths[where.index] = rule == TWIN_RULE_DIES ? twin_op_index(m, op) + 1 : 0;
        }
        return;
    }
    bool share_buffer = region->memory == where.memory && region->space != TWIN_SPACE_PRIVATE;
    if ((rule == TWIN_RULE_PART && !is_inside) || (rule == TWIN_RULE_ONE_OBJECT && share_buffer) ||
        !twin_faults_want(c->faults, m, twin_op_index(m, op), kinds[rule])) {
        return;
    }
    twin_fault fault = {
        .kind = kinds[rule],
        .harm = rule == TWIN_RULE_NARROWING ? TWIN_HARM_NONE
                : check->is_idiom           ? TWIN_HARM_IF_EXPLOITED
                                            : TWIN_HARM_ANY,
        .variable = op->inst->args[1]->type == TWIN_IR_PTR                       ? region->name
                    : rule == TWIN_RULE_SEQUENCE || rule == TWIN_RULE_CALL_ORDER ? check->text
                                                                                 : NULL,
        .sites = {twin_faults_site(c->faults, m, op->inst, "done by", twin_item_actor(m, item))},
        .site_count = 1};
    twin_faults_add(c->faults, m, fault, "%s", describe(c, op, a.bits, b.bits));
}
