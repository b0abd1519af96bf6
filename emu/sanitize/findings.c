/* Keeps the list of faults, and names their places, work-items and variables. */
#include "emu/sanitize/findings.h"

#include <inttypes.h>

const char *twin_faults_format(twin_fault_list *list, twin_machine *m, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = twin_arena_vformat(&list->arena, format, args);
    va_end(args);
    return twin_machine_has(m, text != NULL) ? text : "";
}

bool twin_faults_want(twin_fault_list *list, twin_machine *m, uint32_t at, twin_finding_kind kind)
{
    if (m->run->backwards || !twin_machine_require_singly(m)) {
        return false;
    }
    uint32_t before = list->kinds[at];
    list->kinds[at] |= UINT32_C(1) << kind;
    return list->kinds[at] != before;
}

bool twin_faults_is_new(twin_fault_list *list, twin_machine *m, const void *key, size_t size)
{
    void **slot = twin_map_slot(&list->seen, &list->arena, key, size);
    if (!twin_machine_has(m, slot != NULL) || *slot) {
        return false;
    }
    *slot = list;
    return true;
}

static void add_actor(twin_text *action, const twin_vm *vm, twin_actor actor)
{
    const twin_range *range = &vm->range;
    uint64_t ids[2][3];
    uint64_t item = actor.linear;
    uint64_t group = actor.group;
    for (int d = 0; d < 3; d++) {
        ids[1][d] = group % vm->groups[d];
        group /= vm->groups[d];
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
}

twin_fault_site twin_faults_site(twin_fault_list *list, twin_machine *m, const twin_ir_inst *inst,
                                 const char *verb, twin_actor actor)
{
    const twin_ir_site *site = inst->site;
    const twin_signature *kernel = m->vm->signature;
    twin_text who = {0};
    add_actor(&who, m->vm, actor);
    const char *action = twin_faults_format(list, m, "%s%s", verb, twin_text_string(&who));
    twin_text_release(&who);
    return (twin_fault_site){.place = site ? site->place : kernel->place,
                             .function = site && site->function ? site->function : kernel->name,
                             .statement = site && site->statement ? site->statement : "",
                             .action = action};
}

twin_fault_site twin_faults_access(twin_fault_list *list, twin_machine *m,
                                   const twin_access_site *site, twin_actor actor)
{
    const char *done = site->is_atomic ? "accessed atomically" : site->writes ? "written" : "read";
    const char *verb =
        twin_faults_format(list, m, "%s by%s", done, actor.known ? "" : " another work-item");
    return twin_faults_site(list, m, site->inst, verb, actor);
}

void twin_faults_add(twin_fault_list *list, twin_machine *m, twin_fault fault, const char *format,
                     ...)
{
    fault.variable = fault.variable ? fault.variable : "";
    /* A race is one finding, whichever of its two sides came first. */
    uint32_t first = fault.sites[0].place.line;
    uint32_t second = fault.kind == TWIN_FINDING_DATA_RACE ? fault.sites[1].place.line : first;
    const char *key =
        twin_faults_format(list, m, "%d %d %u %u %s %s", (int)fault.kind, (int)fault.harm,
                           first < second ? first : second, first < second ? second : first,
                           fault.sites[0].function, fault.variable);
    if (!twin_faults_is_new(list, m, key, strlen(key))) {
        return;
    }
    size_t *count = fault.harm ? &list->warning_count : &list->count;
    if (*count == TWIN_MOST_FAULTS) {
        list->overflowed = true;
        return;
    }
    va_list args;
    va_start(args, format);
    fault.message = twin_arena_vformat(&list->arena, format, args);
    va_end(args);
    if (twin_machine_has(m, fault.message != NULL)) {
        (fault.harm ? list->warnings : list->faults)[(*count)++] = fault;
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

const twin_layout *twin_region_element(const twin_vm_region *region)
{
    const twin_layout *layout = region->layout;
    if (layout && !region->repeats) {
        layout = layout->kind == TWIN_LAYOUT_ARRAY ? layout->element : NULL;
    }
    return layout && layout->size ? layout : NULL;
}

const char *twin_faults_name(twin_fault_list *list, twin_machine *m, const twin_vm_region *region,
                             uint64_t offset)
{
    const twin_layout *element = twin_region_element(region);
    twin_text path = {0};
    if (element) {
        int64_t size = (int64_t)element->size;
        int64_t index = ((int64_t)offset - ((int64_t)offset < 0 ? size - 1 : 0)) / size;
        twin_text_format(&path, "[%" PRId64 "]", index);
        add_part(&path, element, offset - (uint64_t)(index * size));
    } else if (region->layout && offset < region->size) {
        add_part(&path, region->layout, offset);
    }
    bool by_byte = !element && (offset >= region->size || !region->layout || !region->layout->size);
    const char *name = twin_faults_format(
        list, m, "%s%s `%s%s`",
        by_byte ? twin_faults_format(list, m, "byte %" PRId64 " of ", (int64_t)offset) : "",
        region->image ? "image" : twin_space_name(region->space), region->name,
        twin_text_string(&path));
    twin_text_release(&path);
    return name;
}
