/* Finds the groups whose results the compiled bounds do not acquit, and puts the interpreter's
 * bounds for those in their place. */
#include "emu/instrument/compiled_bounds.h"

#include "core/os/parallel.h"
#include "emu/bounds/judge.h"
#include "emu/instrument/launch.h"
#include "emu/module/module.h"

enum {
    STRETCH = 1 << 16 /* bytes that a thread looks at in one go */
};

/* The owner of a word whose bounds are the interpreter's. */
#define INTERPRETED UINT32_MAX

/* Groups with so many operations are interpreted first, since one wrong value settles the verdict.
 */
#define FIRST_OPERATIONS (UINT64_C(1) << 27)

typedef struct twin_owner_table {
    uint32_t *words;
    unsigned granule;
} twin_owner_table;

/* Of the values that the bounds reject. */
typedef struct survey {
    const twin_compiled_bounds *compiled;
    const twin_bounds *bounds;
    const void *const *actual;
    bool excuses; /* each that the interpreter has not bounded is made unchecked */

    uint8_t *is_disputed; /* by group: it wrote one that the interpreter has not bounded */
    bool has_stray;       /* one is where no known group wrote */
    bool has_wrong;       /* one has the interpreter's bounds */
} survey;

static twin_status run_compiled(twin_compiled_bounds *compiled, twin_bounds *b,
                                twin_instrumented_launch *launch)
{
    twin_vm *vm = b->vm;
    size_t count = vm->launch->memory_count;
    compiled->owners = calloc(count + 1, sizeof *compiled->owners);
    compiled->was_interpreted = calloc(vm->group_count, 1);
    b->results.shadows = TWIN_NEW_ARRAY(&b->arena, twin_bound_shadow, vm->memory_count + 1);
    for (size_t i = 0; b->results.shadows && i < vm->memory_count; i++) {
        b->results.shadows[i].memory = &vm->memories[i];
    }
    if (!compiled->owners || !compiled->was_interpreted || !b->results.shadows) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        for (twin_table table = TWIN_TABLE_LOW; table <= TWIN_TABLE_HIGH; table++) {
            twin_emu_buffer *ends = twin_instrumented_table(launch, i, table);
            if (ends->size && launch->kernel.uses[i].is_read) {
                twin_parallel_copy(ends->bytes, vm->memories[i].initial, vm->memories[i].size);
            }
        }
    }
    twin_status status = twin_instrumented_run(launch);
    return status == TWIN_OK && launch->run.stop
               ? twin_fail(TWIN_ERR_TIMEOUT, "the compiled bounds did not finish")
               : status;
}

static void *take_table(const twin_instrumented_launch *launch, size_t memory, twin_table table)
{
    twin_emu_buffer *buffer = twin_instrumented_table(launch, memory, table);
    void *bytes = buffer->owned;
    buffer->owned = NULL;
    return bytes;
}

static twin_status bound_all(twin_compiled_bounds *compiled, twin_bounds *b, twin_vm_limits limits)
{
    twin_instrumented_launch launch;
    twin_status status =
        twin_instrumented_open(&launch, twin_instrument_bounds, b->vm, compiled->module, limits);
    status = status == TWIN_OK ? run_compiled(compiled, b, &launch) : status;
    bool all_disjoint = true;
    for (size_t i = 0; status == TWIN_OK && i < b->vm->launch->memory_count; i++) {
        twin_bound_shadow *shadow = &b->results.shadows[i];
        shadow->state = take_table(&launch, i, TWIN_TABLE_STATE);
        shadow->low = take_table(&launch, i, TWIN_TABLE_LOW);
        shadow->high = take_table(&launch, i, TWIN_TABLE_HIGH);
        compiled->owners[i] = (twin_owner_table){take_table(&launch, i, TWIN_TABLE_OWNERS),
                                                 launch.kernel.uses[i].granule};
        all_disjoint &= !shadow->state || launch.kernel.uses[i].is_disjoint;
        status = !shadow->state || twin_bound_shadow_prepare(shadow) ? TWIN_OK : twin_fail_memory();
    }
    compiled->has_sole_writers =
        all_disjoint || !twin_module_facts(compiled->module, b->vm->kernel)->uses_floats;
    twin_instrumented_close(&launch);
    return status;
}

static void note_rejected(survey *s, size_t memory, const twin_stored_scalar *scalar)
{
    twin_owner_table owners = s->compiled->owners[memory];
    uint32_t owner =
        scalar->written ? owners.words[scalar->index / owners.granule] : TWIN_OWNER_NONE;
    if (owner == INTERPRETED) {
        __atomic_store_n(&s->has_wrong, true, __ATOMIC_RELAXED);
    } else if (owner == TWIN_OWNER_NONE) {
        __atomic_store_n(&s->has_stray, true, __ATOMIC_RELAXED);
    } else if (s->excuses) {
        uint8_t *state = s->bounds->results.shadows[memory].state + scalar->index;
        memset(state, (*state & ~TWIN_BYTE_KIND) | TWIN_BYTE_ANY, scalar->size);
    } else {
        __atomic_store_n(&s->is_disputed[twin_owner_group(s->bounds->vm, owner)], 1,
                         __ATOMIC_RELAXED);
    }
}

static void survey_stretch(survey *s, size_t memory, uint64_t start, uint64_t end)
{
    const twin_bound_shadow *shadow = &s->bounds->results.shadows[memory];
    const twin_judge judge = {s->bounds, shadow, .actual = s->actual[memory]};
    const uint8_t *own = shadow->memory->data;
    for (uint64_t at = memcmp(own + start, judge.actual + start, end - start) ? start : end;
         at < end;) {
        twin_stored_scalar scalar = twin_scalar_at(shadow, at);
        if (twin_scalar_bits(own, &scalar) != twin_scalar_bits(judge.actual, &scalar) &&
            scalar.kind != TWIN_BYTE_ANY &&
            !twin_byte_is_unset(s->compiled->left_unset[memory], at) &&
            !twin_judge_allows(&judge, &scalar)) {
            note_rejected(s, memory, &scalar);
        }
        at += scalar.size;
    }
}

static void survey_share(void *context, uint32_t thread, uint32_t threads)
{
    survey *s = context;
    const twin_launch *launch = s->bounds->vm->launch;
    for (size_t i = 0; i < launch->memory_count; i++) {
        uint64_t size = launch->memories[i].size;
        for (uint64_t at = (uint64_t)thread * STRETCH; at < size;
             at += (uint64_t)threads * STRETCH) {
            survey_stretch(s, i, at, twin_min(at + STRETCH, size));
        }
    }
}

static void survey_all(survey *s)
{
    s->has_stray = s->has_wrong = false;
    memset(s->is_disputed, 0, s->bounds->vm->group_count);
    twin_parallel_run(0, survey_share, s);
}

/* The interpreter may have followed a store that a device can make, to where another group writes
 * on the twin. It has not seen that group's value, so nothing is known there. */
static void merge(const survey *s, size_t memory, const twin_bound_shadow *from,
                  uint8_t *is_interpreted)
{
    twin_bound_shadow *to = &s->bounds->results.shadows[memory];
    twin_owner_table owners = s->compiled->owners[memory];
    uint64_t size = from->memory->size;
    to->unplaced_stores = twin_saturated_sum(to->unplaced_stores, from->unplaced_stores);
    for (uint64_t start = 0; from->state && start < size; start += sizeof(uint64_t)) {
        if (size - start >= sizeof(uint64_t) &&
            !twin_bytes_read(from->state + start, sizeof(uint64_t))) {
            continue;
        }
        for (uint64_t at = start; at < start + sizeof(uint64_t) && at < size; at++) {
            uint32_t owner = owners.words[at / owners.granule];
            bool is_foreign = owner != TWIN_OWNER_NONE && owner != INTERPRETED &&
                              !is_interpreted[twin_owner_group(s->bounds->vm, owner)];
            if (from->state[at]) {
                to->state[at] = is_foreign
                                    ? (uint8_t)((from->state[at] & ~TWIN_BYTE_KIND) | TWIN_BYTE_ANY)
                                    : from->state[at];
                to->low[at] = from->low[at];
                to->high[at] = from->high[at];
                owners.words[at / owners.granule] = is_foreign ? owner : INTERPRETED;
            }
        }
    }
}

/* Takes the first `most` of the disputed groups, on a vm of its own. */
static twin_status interpret(const survey *s, twin_bounds *b, uint64_t most, twin_vm_limits limits)
{
    twin_vm vm;
    twin_bounds part = {&vm, b->facts, b->freedom, .is_clean = true};
    twin_status status = twin_vm_load(&vm, s->compiled->module, b->vm->launch, 0);
    part.only.groups = TWIN_NEW_ARRAY(&part.arena, uint64_t, twin_min(most, b->vm->group_count));
    status = status == TWIN_OK && !part.only.groups ? twin_fail_memory() : status;
    for (uint64_t group = 0; status == TWIN_OK && group < b->vm->group_count; group++) {
        s->is_disputed[group] &= part.only.count < most;
        if (s->is_disputed[group]) {
            part.only.groups[part.only.count++] = group;
            s->compiled->was_interpreted[group] = 1;
        }
    }
    for (size_t i = 0; status == TWIN_OK && i < vm.memory_count; i++) {
        vm.memories[i].is_written = b->results.shadows[i].state != NULL;
    }
    status = status == TWIN_OK ? twin_bounds_run(&part, limits) : status;
    if (status == TWIN_OK && (part.run.stop || part.results.relaxed_place.line)) {
        status = twin_fail(TWIN_ERR_UNSUPPORTED, "some groups' bounds do not decide");
    }
    for (size_t i = 0; status == TWIN_OK && i < vm.launch->memory_count; i++) {
        if (b->results.shadows[i].state) {
            merge(s, i, &part.results.shadows[i], s->is_disputed);
        }
    }
    b->results.unplaced_stores =
        twin_saturated_sum(b->results.unplaced_stores, part.results.unplaced_stores);
    twin_bounds_release(&part);
    twin_vm_release(&vm);
    return status;
}

static bool has_disputed(const survey *s)
{
    return memchr(s->is_disputed, 1, s->bounds->vm->group_count) != NULL;
}

static twin_status settle(survey *s, twin_bounds *b, twin_vm_limits limits)
{
    const twin_compiled_bounds *compiled = s->compiled;
    uint64_t most = FIRST_OPERATIONS / (compiled->group_operations + 1) + 1;
    twin_status status = TWIN_OK;
    survey_all(s);
    for (int round = 0;
         round < 2 && status == TWIN_OK && has_disputed(s) && !s->has_wrong && !s->has_stray;
         round++) {
        status = interpret(s, b, round ? UINT64_MAX : most, limits);
        survey_all(s);
    }
    /* With integers alone, no device can write anywhere but where the twin does. */
    bool is_exact = !twin_module_facts(compiled->module, b->vm->kernel)->uses_floats;
    if (status == TWIN_OK &&
        ((s->has_stray && !is_exact) || (s->has_wrong && !compiled->has_sole_writers) ||
         (has_disputed(s) && !s->has_wrong && !s->has_stray))) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "any group may have written a value that is rejected");
    }
    s->excuses = true;
    if (status == TWIN_OK && has_disputed(s) && !is_exact) {
        survey_all(s);
    }
    return status;
}

twin_status twin_compiled_bounds_run(twin_compiled_bounds *compiled, twin_bounds *bounds,
                                     const void *const *actual, twin_vm_limits limits)
{
    twin_status status = compiled->owners ? TWIN_OK : bound_all(compiled, bounds, limits);
    survey s = {compiled, bounds, actual, .is_disputed = malloc(bounds->vm->group_count)};
    if (status == TWIN_OK) {
        status = s.is_disputed ? settle(&s, bounds, limits) : twin_fail_memory();
    }
    free(s.is_disputed);
    return status;
}

void twin_compiled_bounds_writers(const twin_compiled_bounds *compiled, const twin_vm *vm,
                                  const uint8_t *const *marks, uint8_t *writes)
{
    bool has_interpreted = false;
    for (size_t i = 0; i < vm->launch->memory_count; i++) {
        twin_owner_table owners = compiled->owners[i];
        uint64_t size = marks[i] && owners.words ? vm->memories[i].size : 0;
        for (uint64_t at = 0; at < size; at++) {
            const uint8_t *mark = memchr(marks[i] + at, 1, size - at);
            if (!mark) {
                break;
            }
            uint64_t index = (uint64_t)(mark - marks[i]) / owners.granule;
            uint32_t owner = owners.words[index];
            has_interpreted |= owner == INTERPRETED;
            if (owner != INTERPRETED && owner != TWIN_OWNER_NONE) {
                writes[twin_owner_group(vm, owner)] = 1;
            }
            at = (index + 1) * owners.granule - 1;
        }
    }
    for (uint64_t group = 0; has_interpreted && group < vm->group_count; group++) {
        writes[group] |= compiled->was_interpreted[group];
    }
}

void twin_compiled_bounds_release(twin_compiled_bounds *compiled, const twin_vm *vm)
{
    for (size_t i = 0; compiled->owners && i < vm->launch->memory_count; i++) {
        free(compiled->owners[i].words);
    }
    free(compiled->owners);
    free(compiled->was_interpreted);
    compiled->owners = NULL;
    compiled->was_interpreted = NULL;
}
