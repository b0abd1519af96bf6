/* Makes the two recording launches from the user's, and keeps what the follower needs between the
 * batches of groups. */
#include "emu/replay/follower.h"

#include "emu/module/module.h"
#include "emu/source/source.h"

static bool defines_kernel(const twin_syntax *syntax, const char *kernel)
{
    for (const twin_syntax_node *n = syntax->nodes->child; n; n = n->next) {
        if (n->kind == TWIN_SYNTAX_FUNCTION &&
            strcmp(twin_syntax_find(n, TWIN_SYNTAX_DECLARATOR)->text, kernel) == 0) {
            return true;
        }
    }
    return false;
}

static void parse(twin_replay *replay)
{
    const twin_source *source = &replay->user_launch->source;
    const twin_profile *target = twin_module_target(replay->user_module);
    for (size_t i = 0; i < source->unit_count; i++) {
        twin_syntax_destroy(replay->original);
        twin_arena_require(&replay->arena,
                           twin_syntax_create(&replay->original, &source->units[i], target));
        replay->unit = source->units[i];
        replay->unit_index = i;
        if (defines_kernel(replay->original, replay->user_launch->call.kernel)) {
            break;
        }
    }
    replay->recording.syntax = replay->recording.original = replay->original;
    if (replay->recording.density == TWIN_DENSITY_EXPANDED) {
        replay->unit =
            twin_unit_flatten(&replay->arena, &replay->unit, target, replay->unit.files[0].name);
        twin_arena_require(&replay->arena,
                           twin_syntax_create(&replay->expanded, &replay->unit, target));
        replay->recording.syntax = replay->expanded;
    }
    if (replay->recording.syntax->token_count != replay->original->token_count) {
        twin_arena_require(&replay->arena, twin_fail(TWIN_ERR_UNSUPPORTED,
                                                     "the source reads otherwise when expanded"));
    }
}

/* The user's launch with one side's text, and one more buffer. The records may draw warnings. */
static twin_launch make_launch(twin_replay *replay, bool for_twin)
{
    twin_arena *arena = &replay->arena;
    twin_launch launch = *replay->user_launch;
    const char *text = twin_recording_write(&replay->recording, for_twin);
    twin_source_file file = {replay->unit.files[0].name, text, strlen(text)};
    twin_source_unit *units =
        twin_arena_copy(arena, launch.source.units, launch.source.unit_count * sizeof *units);
    units[replay->unit_index] =
        (twin_source_unit){twin_arena_copy(arena, &file, sizeof file), 1, replay->unit.headers,
                           replay->unit.header_count,
                           .options = twin_arena_format(arena, "%s -w", replay->unit.options)};
    launch.source.units = units;

    twin_arg *args = TWIN_NEW_ARRAY(arena, twin_arg, launch.call.arg_count + 1);
    twin_memory *memories = TWIN_NEW_ARRAY(arena, twin_memory, launch.memory_count + 1);
    for (size_t i = 0; i < launch.call.arg_count; i++) {
        args[i] = launch.call.args[i];
        /* What is stored is read back. */
        args[i].host_access = TWIN_ACCESS_NONE;
    }
    for (size_t i = 0; i < launch.memory_count; i++) {
        memories[i] = launch.memories[i];
    }
    twin_arg *arg = &args[launch.call.arg_count++];
    twin_memory *memory = &memories[launch.memory_count];
    *arg = (twin_arg){TWIN_PARAM_BUFFER, .size = TWIN_SLOT_BYTES, .memory = launch.memory_count++};
    *memory = (twin_memory){"the trace", .size = TWIN_SLOT_BYTES};
    if (for_twin) {
        memory->bytes = twin_arena_alloc(arena, 1, TWIN_SLOT_BYTES);
    } else {
        replay->trace_arg = arg;
        replay->device_trace = memory;
    }
    launch.call.args = args;
    launch.memories = memories;
    return launch;
}

/* By the user's kernel, since a pointer whose address is recorded seems to escape. */
static void find_read_only(twin_replay *replay)
{
    const twin_vm *vm = &replay->vm;
    const twin_kernel_facts *facts = replay->recording.facts;
    for (size_t i = 0; i < vm->memory_count; i++) {
        replay->stores[i].is_read_only = true;
    }
    for (size_t i = 0; i < vm->region_count; i++) {
        const twin_vm_region *region = &vm->regions[i];
        size_t param = i - TWIN_REGION_FIRST_ARGUMENT;
        if (region->memory && region->space == TWIN_SPACE_GLOBAL &&
            !(param < vm->launch->call.arg_count && twin_facts_only_read(facts, param))) {
            replay->stores[region->memory->id].is_read_only = false;
        }
    }
}

static void scan_code(twin_replay *replay)
{
    const twin_bytecode *code = &replay->bounds.code;
    bool has_slack = false;
    replay->synchronises = code->has_atomics;
    for (size_t i = 0; i < code->op_count; i++) {
        const twin_ir_inst *inst = code->ops[i].inst;
        if (inst) {
            has_slack |= inst->op == TWIN_IR_ABS_ERROR && inst->text && inst->type == TWIN_IR_F64;
            replay->synchronises |= inst->op == TWIN_IR_FENCE;
        }
        if (inst && twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) && inst->space != TWIN_SPACE_GLOBAL) {
            bool is_only = !replay->local_atomic || replay->local_atomic == inst->op;
            replay->local_atomic = is_only ? inst->op : TWIN_IR_ATOMIC_CMPXCHG;
        }
    }
    replay->report.depends_on_order = replay->synchronises;
    replay->is_strict &= has_slack;
}

static void unload_twin(twin_replay *replay)
{
    for (size_t i = 0; replay->stores && i < replay->vm.memory_count; i++) {
        twin_store_shadow_release(&replay->stores[i]);
    }
    twin_bounds_release(&replay->bounds);
    twin_vm_release(&replay->vm);
    twin_module_destroy(replay->module);
    replay->stores = NULL;
    replay->bounds = (twin_bounds){0};
    replay->vm = (twin_vm){0};
    replay->module = NULL;
}

/* What the checks know of the order of accesses holds only for the twin's own path, so the tracker
 * is told of none: memory.c decides. */
static void load_twin(twin_replay *replay)
{
    const twin_profile *target = twin_module_target(replay->user_module);
    twin_bounds *bounds = &replay->bounds;
    replay->twin_launch = make_launch(replay, true);
    twin_arena_require(
        &replay->arena,
        twin_module_create(&replay->module, &replay->twin_launch.source, target, NULL));
    twin_arena_require(&replay->arena,
                       twin_vm_load(&replay->vm, replay->module, &replay->twin_launch, 0));
    *bounds = (twin_bounds){&replay->vm, .freedom = twin_freedom_of(target, replay->vm.ir->math)};
    twin_arena_require(&replay->arena, twin_bounds_prepare(bounds));
    bounds->facts.sites =
        TWIN_NEW_ARRAY(&replay->arena, twin_site_facts, bounds->code.site_count + 1);
    replay->stores = TWIN_NEW_ARRAY(&replay->arena, twin_store_shadow, replay->vm.memory_count);
    find_read_only(replay);
    scan_code(replay);
    replay->report.is_relaxed = bounds->freedom.reorders;
}

static void prepare(void *context)
{
    twin_replay *replay = context;
    const twin_launch *launch = replay->user_launch;
    size_t kernel = 0;
    twin_module_find(replay->user_module, launch->call.kernel, &kernel);
    parse(replay);
    twin_recording *r = &replay->recording;
    r->facts = twin_module_facts(replay->user_module, kernel);
    r->is_linked = launch->source.unit_count > 1;
    /* An address says which object an atomic is on. Only a 64-bit one has a bound in the twin. */
    r->has_addresses = r->facts->uses_atomics && !twin_recording_is_sparse(r) &&
                       twin_module_target(replay->user_module)->address_bits == 64;
    twin_recording_instrument(r, launch->call.kernel);
    replay->report.hides_statements = replay->recording.hides_statements;
    replay->device_launch = make_launch(replay, false);
    load_twin(replay);
}

twin_status twin_replay_create(twin_replay **out, const twin_module *module,
                               const twin_launch *launch, twin_density density, bool is_strict)
{
    twin_replay *replay = calloc(1, sizeof *replay);
    *out = NULL;
    if (!replay) {
        return twin_fail_memory();
    }
    replay->user_module = module;
    replay->user_launch = launch;
    replay->is_strict = is_strict;
    replay->recording = (twin_recording){&replay->arena, .density = density};
    twin_status status = twin_arena_guard(&replay->arena, prepare, replay);
    if (status != TWIN_OK) {
        twin_replay_destroy(replay);
        return status;
    }
    *out = replay;
    return TWIN_OK;
}

void twin_replay_destroy(twin_replay *replay)
{
    if (replay) {
        unload_twin(replay);
        free(replay->device_trace ? replay->device_trace->bytes : NULL);
        twin_syntax_destroy(replay->original);
        twin_syntax_destroy(replay->expanded);
        twin_arena_release(&replay->arena);
        free(replay);
    }
}

const twin_replay_report *twin_replay_report_of(const twin_replay *replay)
{
    return &replay->report;
}

const char *twin_replay_text(const twin_replay *replay)
{
    return replay->device_launch.source.units[replay->unit_index].files->text;
}

const twin_launch *twin_replay_select(twin_replay *replay, const uint64_t *groups, size_t count,
                                      uint32_t capacity)
{
    twin_memory *trace = replay->device_trace;
    free(trace->bytes);
    trace->bytes = twin_trace_create(&replay->layout, &replay->vm, groups, count, capacity);
    replay->trace_arg->size = trace->size = replay->layout.words * sizeof(uint32_t);
    return trace->bytes ? &replay->device_launch : NULL;
}

uint32_t twin_replay_longest(const twin_replay *replay, const void *trace)
{
    return twin_trace_longest(&replay->layout, trace);
}

twin_status twin_replay_follow(twin_replay *replay, const void *trace, uint64_t operations)
{
    return twin_follow(replay, trace, 0, replay->layout.count, operations, NULL);
}

typedef struct description {
    twin_replay *replay;
    const void *trace;
    uint64_t operations;
    twin_history *history;
    twin_arena *arena;
    twin_departure *out;
} description;

/* Follows the group again, with the operands of the statement among the twin's points. */
static void look_closer(void *context)
{
    description *d = context;
    twin_replay *replay = d->replay;
    const twin_first_departure first = replay->first;
    twin_recording_focus(&replay->recording, first.point);
    unload_twin(replay);
    load_twin(replay);
    d->history->item = first.item;
    d->history->last_write =
        TWIN_NEW_ARRAY(&replay->arena, uint64_t, replay->bounds.code.register_count);
    d->history->operands = TWIN_NEW_ARRAY(&replay->arena, uint64_t, replay->recording.point_count);
    replay->report.has_departure = false;
    twin_follow(replay, d->trace, first.selected, first.selected + 1, d->operations, d->history);
    d->history->is_over &= replay->first.item == first.item && replay->first.record == first.record;
    replay->first = first;
}

static void describe(void *context)
{
    description *d = context;
    twin_arena *own = &d->replay->arena;
    own->escape = d->arena->escape;
    twin_departure_describe(d->replay, d->trace, d->history, d->arena, d->out);
}

twin_status twin_replay_describe(twin_replay *replay, const void *trace, uint64_t operations,
                                 twin_arena *arena, twin_departure *out)
{
    description d = {replay, trace, operations, TWIN_NEW(&replay->arena, twin_history), arena, out};
    if (!d.history) {
        return twin_fail_memory();
    }
    /* A departure can be described without its operands, but a lack of memory must not show. */
    twin_status status = replay->first.point == TWIN_NO_POINT
                             ? TWIN_OK
                             : twin_arena_guard(&replay->arena, look_closer, &d);
    status = status == TWIN_ERR_MEMORY ? status : twin_arena_guard(arena, describe, &d);
    replay->arena.escape = NULL;
    return status;
}

twin_status twin_replay_judge(const twin_replay *replay, size_t memory, const void *actual,
                              const uint8_t *marks, twin_judgement *out)
{
    const twin_bound_shadow *shadow = &replay->bounds.results.shadows[memory];
    uint64_t size = shadow->memory->size;
    uint8_t *bytes = malloc(2 * size + 1);
    if (!bytes) {
        return twin_fail_memory();
    }
    for (uint64_t i = 0; i < size; i++) {
        bytes[i] = marks[i] ? ((const uint8_t *)actual)[i] : shadow->memory->data[i];
    }
    twin_status status =
        twin_bounds_judge(&replay->bounds, memory, NULL, bytes, bytes + size, NULL, out);
    free(bytes);
    return status;
}
