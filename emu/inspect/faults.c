/* Puts what the checks find into words. */
#include "emu/inspect/machine.h"

#include <inttypes.h>
#include <string.h>

/* The inspection's arena has no escape here: a failure stops the machine, and gives "". */
static const char *words(twin_machine *m, const char *format, ...) TWIN_PRINTF(2, 3);
static const char *words(twin_machine *m, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = twin_arena_vformat(&m->in->arena, format, args);
    va_end(args);
    return twin_machine_has(m, text != NULL) ? text : "";
}

/* Marks that an operation has had a finding of this kind, and says whether it is the first. */
static bool is_first(twin_machine *m, uint32_t at, twin_finding_kind kind)
{
    if (m->pass != TWIN_PASS_CHECKS || !twin_machine_can_report(m)) {
        return false;
    }
    uint32_t before = m->told[at];
    m->told[at] |= UINT32_C(1) << kind;
    return m->told[at] != before;
}

twin_actor twin_item_actor(const twin_machine *m, const twin_item *item)
{
    return (twin_actor){m->group, item->linear, true};
}

twin_fault_site twin_fault_site_of(const twin_inspection *in, twin_text *action,
                                   const twin_ir_inst *inst, twin_actor actor)
{
    const twin_range *range = &in->range;
    uint64_t ids[2][3];
    uint64_t item = actor.linear;
    uint64_t group = actor.group;
    for (int d = 0; d < 3; d++) {
        ids[1][d] = group % in->groups[d];
        group /= in->groups[d];
        uint64_t left = range->global[d] - ids[1][d] * range->local[d];
        uint64_t size = left < range->local[d] ? left : range->local[d];
        ids[0][d] = item % size;
        item /= size;
    }
    for (int i = 0; actor.known && i < 2; i++) {
        twin_text_format(action, i ? " of group %s" : " work-item %s", range->dims > 1 ? "(" : "");
        for (uint32_t d = 0; d < range->dims && d < 3; d++) {
            twin_text_format(action, "%s%" PRIu64, d ? ", " : "", ids[i][d]);
        }
        twin_text_add(action, range->dims > 1 ? ")" : "");
    }
    const twin_ir_site *site = inst->site;
    return (twin_fault_site){.place = site ? site->place : in->signature->place,
                             .function =
                                 site && site->function ? site->function : in->signature->name,
                             .statement = site && site->statement ? site->statement : "",
                             .action = twin_text_string(action)};
}

twin_fault_site twin_fault_site_make(twin_machine *m, const twin_ir_inst *inst, const char *verb,
                                     twin_actor actor)
{
    twin_text action = {0};
    twin_text_add(&action, verb);
    twin_fault_site site = twin_fault_site_of(m->in, &action, inst, actor);
    site.action = words(m, "%s", site.action);
    twin_text_release(&action);
    return site;
}

void twin_fault_add(twin_machine *m, twin_fault fault, const char *format, ...)
{
    twin_inspection *in = m->in;
    bool wanted = m->pass == TWIN_PASS_CHECKS || fault.kind == TWIN_FINDING_FORWARD_PROGRESS;
    fault.variable = fault.variable ? fault.variable : "";
    if (!wanted || in->dropped_faults) {
        return;
    }
    /* A race is one finding, whichever of its two sides came first. */
    uint32_t first = fault.sites[0].place.line;
    uint32_t second = fault.kind == TWIN_FINDING_DATA_RACE ? fault.sites[1].place.line : first;
    const char *key =
        words(m, "%d %u %u %s %s", (int)fault.kind, first < second ? first : second,
              first < second ? second : first, fault.sites[0].function, fault.variable);
    void **told = twin_map_slot(&in->told, &in->arena, key, strlen(key));
    twin_machine_has(m, told != NULL);
    if (!told || *told) {
        return;
    }
    if (in->report.fault_count == TWIN_MOST_FAULTS) {
        in->dropped_faults = true;
        return;
    }
    va_list args;
    va_start(args, format);
    fault.message = twin_arena_vformat(&in->arena, format, args);
    va_end(args);
    if (twin_machine_has(m, fault.message != NULL)) {
        *told = &in->faults[in->report.fault_count];
        in->faults[in->report.fault_count++] = fault;
    }
}

static void add_part(twin_text *path, const twin_layout *layout, uint64_t offset)
{
    if (layout->kind == TWIN_LAYOUT_ARRAY && layout->element->size) {
        twin_text_format(path, "[%" PRIu64 "]", offset / layout->element->size);
        add_part(path, layout->element, offset % layout->element->size);
    }
    for (uint64_t i = 0; layout->kind == TWIN_LAYOUT_STRUCT && i < layout->count; i++) {
        const twin_field *field = &layout->fields[i];
        if (offset - field->offset < field->layout->size) {
            twin_text_format(path, "%s%s", *field->name ? "." : "", field->name);
            add_part(path, field->layout, offset - field->offset);
        }
    }
}

/* The type whose repetitions a view is indexed by, or NULL. */
static const twin_layout *element_of(const twin_view *view)
{
    const twin_layout *layout = view->layout;
    if (layout && !view->repeats) {
        layout = layout->kind == TWIN_LAYOUT_ARRAY ? layout->element : NULL;
    }
    return layout && layout->size ? layout : NULL;
}

/* "local `tile[3][4]`". The offset may be outside the view, and negative. */
static const char *name_of(twin_machine *m, const twin_view *view, uint64_t offset)
{
    const twin_layout *element = element_of(view);
    twin_text path = {0};
    if (element) {
        int64_t size = (int64_t)element->size;
        int64_t index = ((int64_t)offset - ((int64_t)offset < 0 ? size - 1 : 0)) / size;
        twin_text_format(&path, "[%" PRId64 "]", index);
        add_part(&path, element, offset - (uint64_t)(index * size));
    } else if (view->layout && offset < view->size) {
        add_part(&path, view->layout, offset);
    }
    bool by_byte = !element && (offset >= view->size || !view->layout || !view->layout->size);
    const char *name = words(
        m, "%s%s `%s%s`", by_byte ? words(m, "byte %" PRId64 " of ", (int64_t)offset) : "",
        view->image ? "image" : twin_space_name(view->space), view->name, twin_text_string(&path));
    twin_text_release(&path);
    return name;
}

static const char *verb_of(const twin_site *site, bool by_known)
{
    if (site->is_atomic) {
        return by_known ? "accessed atomically by" : "accessed atomically by another work-item";
    }
    if (site->writes) {
        return by_known ? "written by" : "written by another work-item";
    }
    return by_known ? "read by" : "read by another work-item";
}

static twin_fault access_fault(twin_machine *m, twin_finding_kind kind, const twin_item *item,
                               const twin_op *op, const twin_spot *spot)
{
    const char *verb = verb_of(&m->code->sites[op->number], true);
    return (twin_fault){
        .kind = kind,
        .variable = spot->view->name,
        .sites = {twin_fault_site_make(m, op->inst, verb, twin_item_actor(m, item))},
        .site_count = 1};
}

void twin_fault_outside(twin_machine *m, const twin_item *item, const twin_op *op,
                        const twin_spot *spot)
{
    if (!is_first(m, twin_op_index(m, op), TWIN_FINDING_OUT_OF_BOUNDS)) {
        return;
    }
    const twin_view *view = spot->view;
    const twin_layout *element = element_of(view);
    const char *what = m->code->sites[op->number].writes ? "write" : "read";
    twin_fault fault = access_fault(m, TWIN_FINDING_OUT_OF_BOUNDS, item, op, spot);
    if (view == m->views) {
        twin_fault_add(m, fault, "%s through a null or wild pointer", what);
    } else {
        twin_fault_add(m, fault, "%s out of bounds: %s, where there are %" PRIu64 " %s", what,
                       name_of(m, view, spot->offset), view->size / (element ? element->size : 1),
                       element ? "elements" : "bytes");
    }
}

void twin_fault_misaligned(twin_machine *m, const twin_item *item, const twin_op *op,
                           const twin_spot *spot)
{
    if (is_first(m, twin_op_index(m, op), TWIN_FINDING_MISALIGNED)) {
        twin_fault_add(m, access_fault(m, TWIN_FINDING_MISALIGNED, item, op, spot),
                       "misaligned access at %s: its type needs a multiple of %u bytes, and this "
                       "is byte %" PRIu64,
                       name_of(m, spot->view, spot->offset), op->align_mask + 1u,
                       spot->view->offset + spot->offset);
    }
}

void twin_fault_race(twin_machine *m, const twin_item *item, const twin_op *op,
                     const twin_spot *spot, uint32_t other_site, twin_actor other)
{
    const twin_site *earlier = &m->code->sites[other_site];
    const uint64_t key[] = {op->number, other_site, (uint64_t)(spot->view - m->views)};
    void **told = twin_map_slot(&m->in->races_told, &m->in->arena, key, sizeof key);
    twin_machine_has(m, told != NULL);
    if (!told || *told) {
        return;
    }
    *told = m->in;
    twin_fault fault = access_fault(m, TWIN_FINDING_DATA_RACE, item, op, spot);
    bool one_group = other.group == m->group;
    fault.sites[1] = twin_fault_site_make(m, earlier->inst, verb_of(earlier, other.known), other);
    fault.site_count = 2;
    fault.is_volatile = one_group && earlier->is_volatile && m->code->sites[op->number].is_volatile;
    twin_fault_add(m, fault, "data race on %s: %s", name_of(m, spot->view, spot->offset),
                   !one_group ? "a barrier cannot order two groups"
                   : spot->view->space == TWIN_SPACE_LOCAL
                       ? "no barrier with CLK_LOCAL_MEM_FENCE lies between the accesses"
                       : "no barrier with CLK_GLOBAL_MEM_FENCE lies between the accesses");
}

void twin_fault_divergence(twin_machine *m, const twin_item *waiting, const twin_item *absent)
{
    if (!is_first(m, waiting->at - 1, TWIN_FINDING_BARRIER_DIVERGENCE)) {
        return;
    }
    const twin_ir_inst *barrier = m->code->ops[waiting->at - 1].inst;
    bool done = absent->state == TWIN_ITEM_DONE;
    twin_fault fault = {
        .kind = TWIN_FINDING_BARRIER_DIVERGENCE,
        .sites = {twin_fault_site_make(m, barrier, "reached by", twin_item_actor(m, waiting)),
                  twin_fault_site_make(m, done ? barrier : m->code->ops[absent->at - 1].inst,
                                       done ? "never reached by"
                                       : absent->at == waiting->at
                                           ? "reached in another turn of a loop by"
                                           : "reached instead by",
                                       twin_item_actor(m, absent))},
        .site_count = 2};
    twin_fault_add(m, fault,
                   "barrier divergence: only some work-items of a group reach this barrier");
}

static twin_finding_kind kind_of(uint64_t poison, twin_sink sink)
{
    switch (twin_poison_kind_of(poison)) {
    case TWIN_POISON_BLANK:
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

bool twin_fault_is_told(const twin_machine *m, uint64_t poison, twin_sink sink)
{
    return (m->told[poison % TWIN_MOST_OPS] >> kind_of(poison, sink) & 1) != 0;
}

static bool reads_memory(const twin_op *op)
{
    return op->inst->op == TWIN_IR_LOAD || op->code == TWIN_DO_ATOMIC;
}

/* What made a poisoned value, as the subject of a sentence. */
static const char *cause_of(twin_machine *m, const twin_op *origin, const char **variable)
{
    const twin_ir_inst *inst = origin->inst;
    if (reads_memory(origin)) {
        const twin_site_facts *facts = &m->in->facts[origin->number];
        const twin_view *view = &m->views[facts->unset_view];
        bool is_blank = view->storage && twin_byte_is_unset(view->storage->unset,
                                                            view->offset + facts->unset_offset);
        *variable = view->name;
        return words(m, "%s is read %s, and the value", name_of(m, view, facts->unset_offset),
                     is_blank ? "though nothing had written the buffer there" : "before it is set");
    }
    switch (inst->op) {
    case TWIN_IR_UNSET:
        if (!inst->next || inst->next->op != TWIN_IR_SET || !inst->next->var->name) {
            return "a value that was never set";
        }
        *variable =
            words(m, "%.*s", (int)strcspn(inst->next->var->name, "."), inst->next->var->name);
        return words(m, "`%s` is read before it is set, and the value", inst->next->var->name);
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
    case TWIN_IR_IMPLEMENTATION_DEFINED_IF:
        return words(m, "%s: the result", inst->text);
    default:
        return words(m, "signed %u-bit arithmetic overflows, and the result",
                     8 * twin_ir_type_size(inst->type));
    }
}

/* A built-in marks an access outside an image by these words in its reason. */
static bool is_outside_image(const twin_ir_inst *origin)
{
    return origin->op == TWIN_IR_UNDEFINED_IF && strstr(origin->text, "out of bounds");
}

void twin_fault_poison(twin_machine *m, uint64_t poison, twin_sink sink, const twin_ir_inst *use,
                       twin_actor actor, const twin_spot *output)
{
    const twin_op *origin = &m->code->ops[poison % TWIN_MOST_OPS];
    twin_fault fault = {.kind = kind_of(poison, sink), .site_count = 2};
    if (!is_first(m, poison % TWIN_MOST_OPS, fault.kind)) {
        return;
    }
    fault.kind = is_outside_image(origin->inst) ? TWIN_FINDING_OUT_OF_BOUNDS : fault.kind;
    /* A variable's declaration says less than its use does. */
    bool declared = origin->code == TWIN_DO_UNSET;
    bool read = fault.kind == TWIN_FINDING_UNINITIALIZED;
    const char *cause = cause_of(m, origin, &fault.variable);
    fault.sites[declared] = twin_fault_site_make(m, origin->inst,
                                                 declared ? "left unset here"
                                                 : read   ? "read here"
                                                          : "computed here",
                                                 (twin_actor){0});
    fault.sites[!declared] = twin_fault_site_make(m, use, output ? "stored by" : "used by", actor);
    fault.variable = fault.variable || !output ? fault.variable : output->view->name;

    /* A write to an image has no result, so the built-in itself branches on an undefined value. */
    const twin_fault_site *sites = fault.sites;
    if (origin->inst->op == TWIN_IR_UNDEFINED_IF && use->op == TWIN_IR_IF &&
        sites[0].place.line == sites[1].place.line &&
        sites[0].place.column == sites[1].place.column) {
        fault.sites[0] = twin_fault_site_make(m, use, "done by", actor);
        fault.site_count = 1;
        twin_fault_add(m, fault, "%s", origin->inst->text);
        return;
    }
    size_t number = m->in->report.fault_count;
    twin_fault_add(m, fault, "%s %s", cause,
                   output ? words(m, "reaches %s", name_of(m, output->view, output->offset))
                   : sink == TWIN_SINK_ADDRESS ? "is used in an address"
                                               : "decides a branch");
    if (number < m->in->report.fault_count && reads_memory(origin)) {
        m->in->unset_reads[number] = (uint32_t)origin->number + 1;
    }
}

void twin_faults_drop_echoes(twin_inspection *in)
{
    size_t kept = 0;
    for (size_t i = 0; i < in->report.fault_count; i++) {
        if (!in->unset_reads[i] || !in->facts[in->unset_reads[i] - 1].raced) {
            in->faults[kept++] = in->faults[i];
        }
    }
    in->report.fault_count = kept;
}
