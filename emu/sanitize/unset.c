/* The shadow memory of unset and poisoned bytes. */
#include "emu/sanitize/unset.h"

/* An entry of `poison` is the byte's TWIN_POISON(). For a byte that is set in part, it is this
 * flag, the mask of the bits that are set, and the operation. */
static const uint32_t PARTIAL = UINT32_C(1) << 31;

static uint32_t entry_of(uint32_t origin, uint8_t set)
{
    return set ? PARTIAL | set * TWIN_MOST_OPS | origin % TWIN_MOST_OPS : origin;
}

static uint32_t origin_in(uint32_t entry)
{
    return entry & PARTIAL ? TWIN_POISON(TWIN_POISON_UNSET, entry % TWIN_MOST_OPS) : entry;
}

static uint8_t bits_set_in(uint32_t entry)
{
    return entry & PARTIAL ? (uint8_t)(entry / TWIN_MOST_OPS) : 0;
}

static bool add_state(twin_unset_shadow *shadow, const twin_vm_memory *memory)
{
    shadow->state = twin_shadow_table(shadow->state, memory->size, 0, 1);
    return shadow->state != NULL;
}

static bool add_poison(twin_unset_shadow *shadow, const twin_vm_memory *memory)
{
    shadow->poison = twin_shadow_table(shadow->poison, memory->size, 0, sizeof(uint32_t));
    return shadow->poison && add_state(shadow, memory);
}

static void clear(twin_unset_shadow *shadows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(shadows[i].state);
        free(shadows[i].poison);
        shadows[i] = (twin_unset_shadow){0};
    }
}

void twin_unset_history_make(twin_unset_history *out, twin_arena *arena, const twin_vm *vm)
{
    *out = (twin_unset_history){TWIN_NEW_ARRAY(arena, twin_unset_shadow, vm->memory_count),
                                vm->memory_count,
                                TWIN_NEW_ARRAY(arena, twin_unset_read, vm->code.site_count)};
}

void twin_unset_history_clear(twin_unset_history *history)
{
    clear(history->shadows, history->shadow_count);
}

static void mark_unset(uint8_t *state, const twin_vm_memory *memory)
{
    for (uint64_t at = 0; at < memory->size; at++) {
        if (at % 8 == 0 && memory->size - at >= 8 && memory->unset[at / 8] == UINT8_MAX) {
            twin_bytes_write(state + at, 8, twin_bytes_repeat(TWIN_SHADOW_UNSET));
            at += 7;
        } else if (twin_byte_is_unset(memory->unset, at)) {
            state[at] = TWIN_SHADOW_UNSET;
        }
    }
}

bool twin_unset_history_reset(twin_unset_history *history, const twin_vm *vm)
{
    twin_unset_history_clear(history);
    memset(history->reads, 0, vm->code.site_count * sizeof *history->reads);
    for (size_t i = 0; i < vm->memory_count; i++) {
        if (vm->memories[i].unset) {
            if (!add_state(&history->shadows[i], &vm->memories[i])) {
                return false;
            }
            mark_unset(history->shadows[i].state, &vm->memories[i]);
        }
    }
    return true;
}

bool twin_unset_history_list(const twin_unset_history *history, const twin_vm_memory *memory,
                             uint8_t **out)
{
    const uint8_t *state = history->shadows[memory->id].state;
    const uint8_t *first = state ? memchr(state, TWIN_SHADOW_UNSET, memory->size) : NULL;
    *out = first ? twin_shadow_table(NULL, memory->size, 3, 1) : NULL;
    for (uint64_t at = first ? (uint64_t)(first - state) : 0; *out && at < memory->size; at++) {
        (*out)[at / 8] |= (uint8_t)((state[at] == TWIN_SHADOW_UNSET) << at % 8);
    }
    return !first || *out;
}

void twin_unset_tracker_start(twin_unset_tracker *out, twin_machine *m, twin_unset_history *history,
                              twin_fault_list *faults)
{
    size_t shared = history->shadow_count;
    *out = (twin_unset_tracker){
        m, history, faults, TWIN_NEW_ARRAY(&m->arena, twin_unset_shadow *, shared + m->own_count),
        TWIN_NEW_ARRAY(&m->arena, twin_unset_shadow, m->own_count)};
    for (size_t i = 0; i < shared + m->own_count; i++) {
        out->shadows[i] = i < shared ? &history->shadows[i] : &out->own[i - shared];
    }
    for (size_t i = 0; i < m->own_count; i++) {
        twin_machine_has(m, add_state(&out->own[i], &m->own[i]));
    }
}

void twin_unset_tracker_release(twin_unset_tracker *t)
{
    clear(t->own, t->own ? t->m->own_count : 0);
}

void twin_unset_tracker_begin_group(twin_unset_tracker *t)
{
    for (size_t i = 1; i < t->m->own_count; i++) {
        memset(t->own[i].state, TWIN_SHADOW_UNSET, t->m->own[i].size);
    }
}

void twin_unset_tracker_declare(twin_unset_tracker *t, const twin_item *item, const twin_op *op)
{
    const twin_vm_region *region = &t->m->regions[op->number];
    memset(t->own[0].state + item->private_offset + region->offset, TWIN_SHADOW_UNSET,
           region->size);
}

/* In a union, the padding of any member counts. */
static bool is_padding(const twin_layout *layout, uint64_t offset)
{
    if (layout->kind == TWIN_LAYOUT_ARRAY) {
        return layout->element->size && is_padding(layout->element, offset % layout->element->size);
    }
    if (layout->kind != TWIN_LAYOUT_STRUCT && layout->kind != TWIN_LAYOUT_UNION) {
        return layout->kind == TWIN_LAYOUT_VECTOR && layout->count == 3 &&
               offset >= layout->size / 4 * 3;
    }
    bool is_covered = false;
    for (const twin_field *field = layout->fields; field < layout->fields + layout->count;
         field++) {
        if (offset - field->offset < field->layout->size) {
            is_covered = true;
            if (is_padding(field->layout, offset - field->offset)) {
                return true;
            }
        }
    }
    return !is_covered;
}

/* Padding, like a buffer that nothing wrote, may be copied. */
static uint32_t poison_of_unset(twin_unset_tracker *t, const twin_op *op,
                                const twin_location *where, unsigned byte)
{
    const twin_layout *layout = where->region->layout;
    twin_unset_read *read = &t->history->reads[op->number];
    if (!t->m->is_parallel && !read->region) {
        *read = (twin_unset_read){(uint32_t)(where->region - t->m->regions), where->offset};
    }
    bool is_input =
        where->memory->space == TWIN_SPACE_GLOBAL ||
        (layout && layout->size && is_padding(layout, (where->offset + byte) % layout->size));
    return TWIN_POISON(is_input ? TWIN_POISON_UNSET_INPUT : TWIN_POISON_UNSET,
                       twin_op_index(t->m, op));
}

uint64_t twin_unset_tracker_load(twin_unset_tracker *t, const twin_op *op,
                                 const twin_location *where)
{
    const twin_unset_shadow *shadow = t->shadows[where->memory->id];
    uint32_t worst = 0;
    uint64_t set = 0;
    for (unsigned i = 0; i < op->shift; i++) {
        uint8_t state = shadow->state[where->index + i];
        uint32_t entry = state == TWIN_SHADOW_POISONED ? shadow->poison[where->index + i] : 0;
        uint32_t origin =
            state == TWIN_SHADOW_UNSET ? poison_of_unset(t, op, where, i) : origin_in(entry);
        set |= (uint64_t)(origin ? bits_set_in(entry) : UINT8_MAX) << 8 * i;
        worst = origin > worst ? origin : worst;
    }
    return twin_poison_make(worst, set, op->shift);
}

/* Copying what is unset is no use of it: as part of a struct or an array, or from a buffer. */
void twin_unset_tracker_store(twin_unset_tracker *t, const twin_op *op, const twin_location *where,
                              uint64_t poison)
{
    twin_machine *m = t->m;
    twin_unset_shadow *shadow = t->shadows[where->memory->id];
    bool is_global = where->memory->space == TWIN_SPACE_GLOBAL;
    twin_poison_kind kind = twin_poison_kind_of(poison);
    bool copies = kind == TWIN_POISON_UNSET_INPUT
                      ? is_global
                      : kind == TWIN_POISON_UNSET && (op->inst->flags & TWIN_IR_COPY);
    uint64_t bits_set = twin_poison_bits_set(poison, op->shift);
    for (unsigned i = 0; i < op->shift; i++) {
        uint8_t set = (uint8_t)(bits_set >> 8 * i);
        uint8_t state = set == UINT8_MAX ? 0
                        : copies && !set ? TWIN_SHADOW_UNSET
                                         : TWIN_SHADOW_POISONED;
        bool is_poisoned = state == TWIN_SHADOW_POISONED;
        if ((is_global && (is_poisoned || !shadow->state) && !twin_machine_require_serial(m)) ||
            !twin_machine_has(m, is_poisoned ? add_poison(shadow, where->memory)
                                             : add_state(shadow, where->memory))) {
            return;
        }
        shadow->state[where->index + i] = state;
        if (is_poisoned) {
            shadow->poison[where->index + i] = entry_of(twin_poison_origin(poison), set);
        }
    }
}

uint64_t twin_unset_tracker_output(const twin_unset_tracker *t, const twin_location *where)
{
    const twin_unset_shadow *shadow = t->shadows[where->memory->id];
    bool is_poisoned = shadow->state[where->index] == TWIN_SHADOW_POISONED;
    return is_poisoned ? origin_in(shadow->poison[where->index]) : 0;
}
