/* Sets up and frees the race detector's shadow memory. */
#include "emu/sanitize/races.h"

enum {
    WORD_SHIFT = 2,
    MOST_FINE_WORDS = 1 << 22
};

void twin_race_history_make(twin_race_history *out, twin_arena *arena, const twin_vm *vm,
                            twin_site_facts *facts, uint64_t most_words)
{
    /* A machine has private memory, and at most one local memory for each region. */
    size_t count = vm->memory_count + 1 + vm->region_count;
    *out =
        (twin_race_history){.shadows = TWIN_NEW_ARRAY(arena, twin_race_shadow, count),
                            .shadow_count = count,
                            .facts = facts,
                            .site_count = vm->code.site_count,
                            .last_raced = TWIN_NEW_ARRAY(arena, uint32_t, vm->code.site_count),
                            .last_contended = TWIN_NEW_ARRAY(arena, uint32_t, vm->code.site_count),
                            .most_words = most_words ? most_words : MOST_FINE_WORDS};
    for (size_t i = 0; i < count; i++) {
        bool is_local = i >= vm->memory_count;
        out->shadows[i] =
            (twin_race_shadow){.kind = is_local ? TWIN_SHARED_LOCAL : TWIN_SHARED_GLOBAL,
                               .granule_shift = WORD_SHIFT,
                               .tracks_reads = is_local};
    }
}

static void drop_words(twin_race_shadow *shadow)
{
    free(shadow->writes);
    free(shadow->reads);
    shadow->writes = shadow->reads = NULL;
    shadow->read_untracked = false;
    shadow->copy_count = 0;
}

void twin_race_history_drop_words(twin_race_history *history)
{
    for (size_t i = 0; i < history->shadow_count; i++) {
        drop_words(&history->shadows[i]);
    }
}

void twin_race_history_clear(twin_race_history *history)
{
    twin_race_history_drop_words(history);
    history->clock = 0;
    if (!history->slice) {
        memset(history->facts, 0, history->site_count * sizeof *history->facts);
        memset(history->last_raced, 0, history->site_count * sizeof(uint32_t));
        memset(history->last_contended, 0, history->site_count * sizeof(uint32_t));
    }
}

bool twin_race_history_next_slice(twin_race_history *history)
{
    bool is_needed = false;
    history->slice++;
    for (size_t i = 0; i < history->shadow_count; i++) {
        twin_race_shadow *shadow = &history->shadows[i];
        shadow->slice = history->slice % (1u << shadow->sharing_shift);
        is_needed |= shadow->slice == history->slice;
    }
    return is_needed;
}

void twin_races_start(twin_race_detector *out, twin_machine *m, twin_race_history *history,
                      twin_fault_list *faults)
{
    const twin_vm *vm = m->vm;
    uint32_t ticks = (INT32_MAX - history->clock) / m->threads;
    *out = (twin_race_detector){
        m,
        history,
        faults,
        .shadows = TWIN_NEW_ARRAY(&m->arena, twin_race_shadow *, history->shadow_count),
        .items = TWIN_NEW_ARRAY(&m->arena, twin_item_clocks, m->slots),
        .clock = history->clock + ticks * m->thread,
        .clock_limit = history->clock + ticks * (m->thread + 1),
        .began = m->is_parallel ? NULL : TWIN_NEW_ARRAY(&m->arena, uint32_t, vm->group_count),
        .has_fine_order = m->team_size > 1 || m->code->reads_atomics,
        .pool =
            twin_clock_pool_make(m, vm->group_count * (vm->group_items + 1) * TWIN_SHARED_KINDS)};
    if (m->code->has_narrow_scopes) {
        out->scopes = TWIN_NEW_ARRAY(&m->arena, uint8_t, history->site_count);
        memset(out->scopes, TWIN_SCOPE_DEVICE, history->site_count);
    }
    for (size_t i = 0; i < m->region_count && !m->run->backwards; i++) {
        const twin_vm_memory *memory = m->regions[i].memory;
        twin_race_shadow *shadow = memory ? &history->shadows[memory->id] : NULL;
        if (memory && memory->space == TWIN_SPACE_GLOBAL) {
            out->shadows[memory->id] = shadow;
        } else if (memory && memory->space == TWIN_SPACE_LOCAL && i != TWIN_REGION_SCRATCH) {
            out->shadows[memory->id] = twin_arena_copy(&m->arena, shadow, sizeof *shadow);
        }
    }
}

void twin_races_release(twin_race_detector *d)
{
    for (size_t i = 0; d->shadows && i < d->history->shadow_count; i++) {
        if (d->shadows[i] && d->shadows[i]->kind == TWIN_SHARED_LOCAL) {
            drop_words(d->shadows[i]);
        }
    }
    free(d->copies);
}

void twin_races_hand_over(twin_race_detector *d)
{
    d->history->clock = d->clock;
    for (size_t i = 0; i < d->m->vm->memory_count; i++) {
        d->history->shadows[i].read_untracked = !d->history->shadows[i].writes;
    }
}

/* The run is to start again, so only the history needs to know. */
static void refine(twin_race_history *history, const twin_vm_memory *memory, unsigned shift)
{
    twin_race_shadow *shadow = &history->shadows[memory->id];
    shadow->granule_shift = shift;
    shadow->sharing_shift = 0;
    while (shadow->kind == TWIN_SHARED_GLOBAL && shift + shadow->sharing_shift < WORD_SHIFT &&
           memory->size >> (shift + shadow->sharing_shift) > history->most_words) {
        shadow->sharing_shift++;
    }
    drop_words(shadow);
}

bool twin_races_make_words(twin_race_detector *d, const twin_op *op, const twin_location *where)
{
    const twin_vm_memory *memory = where->memory;
    twin_race_shadow *shadow = d->shadows[memory->id];
    unsigned shift = (unsigned)__builtin_ctzll(where->index | op->shift);
    if (!d->m->stop && shift < shadow->granule_shift && twin_machine_require_serial(d->m)) {
        refine(d->history, memory, shift);
        twin_machine_stop(d->m, TWIN_STOP_RESTART);
    }
    if (d->m->stop) {
        return false;
    }
    shift = shadow->granule_shift + shadow->sharing_shift;
    shadow->reads = twin_shadow_table(shadow->reads, memory->size, shift, sizeof *shadow->reads);
    if (shadow->reads) {
        shadow->writes =
            twin_shadow_table(shadow->writes, memory->size, shift, sizeof *shadow->writes);
    }
    return twin_machine_has(d->m, shadow->writes != NULL);
}
