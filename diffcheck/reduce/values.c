/* Profiles values by rewriting the source: each expression passes through a function that notes its
 * least and greatest bits in one more buffer, which every function is handed. */
#include "diffcheck/reduce/pass.h"

#include "emu/inspect.h"

#include <string.h>

/* A record is a count, and the greatest of each half of the bits and of their complements. */
enum {
    RECORD_WORDS = 5,
    MOST_NODES = 50000,
    MOST_OPERATIONS = 200000000, /* of a candidate that is still worth profiling */
    SLOWDOWN = 20                /* in operations, that profiling brings */
};

static const char recorder[] =
    "void cltwin_note(global uint *r, uint low, uint high) {\n"
    "    atomic_or(r, 1u); atomic_max(r + 1, low); atomic_max(r + 2, high);\n"
    "    atomic_max(r + 3, ~low); atomic_max(r + 4, ~high);\n"
    "}\n";

static bool can_profile(const twin_syntax_node *node)
{
    return node->is_arithmetic && node->layout->kind == TWIN_LAYOUT_SCALAR &&
           node->layout->scalar != TWIN_SCALAR_HALF && node->kind != TWIN_SYNTAX_LITERAL &&
           twin_node_is_operand(node);
}

/* A `const` variable may be an array's length, and its value then has to stay a constant. */
static bool must_stay_constant(twin_rewriter *rw, const twin_syntax_node *node)
{
    const twin_syntax_node *declarator = twin_syntax_enclosing(node, TWIN_SYNTAX_DECLARATOR);
    const twin_name_uses *uses = declarator ? twin_rewriter_uses(rw, declarator) : NULL;
    for (size_t i = 0; uses && i < uses->count; i++) {
        if (twin_syntax_enclosing(uses->nodes[i], TWIN_SYNTAX_LENGTH) ||
            uses->nodes[i]->parent->kind == TWIN_SYNTAX_LABEL) {
            return true;
        }
    }
    return false;
}

static void hand_buffer(twin_rewriter *rw, const twin_syntax_node *node, const char *text)
{
    const uint32_t first = node->at + 2;
    const bool is_void =
        twin_rewriter_is(rw, first, "void") && twin_rewriter_is(rw, first + 1, ")");
    const bool has_more = !is_void && !twin_rewriter_is(rw, first, ")");
    twin_rewriter_edit(rw, first, first + is_void,
                       twin_arena_format(rw->arena, "%s%s", text, has_more ? "," : ""));
}

static void add_watcher(twin_text *text, twin_scalar type)
{
    const char *name = twin_scalars[type].name;
    const char *bits = type == TWIN_SCALAR_FLOAT    ? "as_uint"
                       : type == TWIN_SCALAR_DOUBLE ? "as_ulong"
                                                    : "";
    twin_text_format(text,
                     "%s cltwin_see_%s(global uint *r, %s v) {\n"
                     "    ulong bits = %s(v); cltwin_note(r, (uint)bits, (uint)(bits >> 32));\n"
                     "    return v;\n}\n",
                     name, name, name, bits);
}

static twin_source_file write_source(twin_rewriter *rw, twin_value_profile *profiles)
{
    const twin_syntax_node *nodes = rw->syntax->nodes;
    bool has_type[TWIN_SCALAR_COUNT] = {false};
    twin_rewriter_add(rw, (twin_cut){0});
    for (size_t i = 1; i < rw->syntax->node_count; i++) {
        const twin_syntax_node *node = &nodes[i];
        if (can_profile(node) && !must_stay_constant(rw, node)) {
            has_type[node->layout->scalar] = profiles[i].is_profiled = true;
            twin_rewriter_edit(rw, node->first, node->first,
                               twin_arena_format(rw->arena, "cltwin_see_%s(cltwin_seen + %zu,",
                                                 twin_scalars[node->layout->scalar].name,
                                                 i * RECORD_WORDS));
            twin_rewriter_edit(rw, node->end, node->end, ")");
        }
        if (node->is_function && node->definition) {
            hand_buffer(rw, node, "global uint *cltwin_seen");
        } else if (node->kind == TWIN_SYNTAX_CALL && node->definition) {
            hand_buffer(rw, node, "cltwin_seen");
        }
    }
    const twin_cut *cut = &rw->cuts[--rw->count];
    twin_text text = {0};
    twin_text_add(&text, recorder);
    for (twin_scalar type = 0; type < TWIN_SCALAR_COUNT; type++) {
        if (has_type[type]) {
            add_watcher(&text, type);
        }
    }
    twin_syntax_write(&text, rw->syntax, cut->edits, cut->edit_count);
    const size_t length = text.length;
    return (twin_source_file){"watched.cl", twin_text_keep(&text, rw->arena), length};
}

/* The buffer of records is the first argument and the last memory. */
static twin_launch make_launch(twin_rewriter *rw, const twin_source_file *file)
{
    twin_launch launch = rw->candidate->launch;
    const uint64_t size = rw->syntax->node_count * RECORD_WORDS * sizeof(uint32_t);
    twin_source_unit *unit = twin_arena_copy(rw->arena, launch.source.units, sizeof *unit);
    twin_arg *args = TWIN_NEW_ARRAY(rw->arena, twin_arg, launch.call.arg_count + 1);
    twin_memory *memories = TWIN_NEW_ARRAY(rw->arena, twin_memory, launch.memory_count + 1);
    unit->files = file;
    args[0] = (twin_arg){TWIN_PARAM_BUFFER, .size = size, .memory = launch.memory_count};
    memcpy(args + 1, launch.call.args, launch.call.arg_count++ * sizeof *args);
    memcpy(memories, launch.memories, launch.memory_count * sizeof *memories);
    memories[launch.memory_count++] =
        (twin_memory){.name = "seen", .bytes = twin_arena_alloc(rw->arena, 1, size), .size = size};
    launch.source.units = unit;
    launch.call.args = args;
    launch.memories = memories;
    return launch;
}

static void read_records(const uint32_t *record, twin_value_profile *profiles, size_t count)
{
    for (size_t i = 0; i < count; i++, record += RECORD_WORDS) {
        profiles[i].is_seen = record[0] != 0;
        profiles[i].is_constant = record[0] && record[1] == ~record[3] && record[2] == ~record[4];
        profiles[i].bits = record[1] | (uint64_t)record[2] << 32;
    }
}

static void watch(twin_rewriter *rw, twin_value_profile *profiles)
{
    const twin_source_file file = write_source(rw, profiles);
    const twin_launch launch = make_launch(rw, &file);
    const twin_inspect_options options = {
        .operations = twin_candidate_budget(SLOWDOWN * rw->candidate->operations)};
    twin_module *module = NULL;
    twin_inspection *inspection = NULL;
    if (twin_module_create(&module, &launch.source, rw->target, NULL) == TWIN_OK &&
        twin_inspection_create(&inspection, module, &launch, &options) == TWIN_OK &&
        twin_inspection_report(inspection)->complete) {
        read_records(twin_inspection_memory(inspection, launch.memory_count - 1), profiles,
                     rw->syntax->node_count);
    } else {
        memset(profiles, 0, rw->syntax->node_count * sizeof *profiles);
    }
    twin_inspection_destroy(inspection);
    twin_module_destroy(module);
}

const twin_value_profile *twin_rewriter_profile(twin_rewriter *rw, const twin_syntax_node *node)
{
    static const twin_value_profile none = {0};
    twin_candidate *candidate = rw->candidate;
    if (candidate->launch.source.unit_count > 1 || rw->syntax->node_count > MOST_NODES ||
        candidate->operations > MOST_OPERATIONS) {
        return &none;
    }
    if (!candidate->profiles) {
        twin_value_profile *profiles =
            TWIN_NEW_ARRAY(&candidate->arena, twin_value_profile, rw->syntax->node_count);
        watch(rw, profiles);
        candidate->profiles = profiles;
    }
    return &candidate->profiles[node - rw->syntax->nodes];
}
