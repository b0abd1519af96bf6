/* Takes a program through each of its variants, targets and instruction sets, and lists what has to
 * be compiled. A kernel that comes out alike in several of them is compiled once. */
#include "emu/ahead/steps.h"

#include "emu/front/options.h"

#include <string.h>

typedef struct builder {
    twin_arena *arena;
    const twin_ahead_request *request;
    twin_ahead_result result;
    twin_bundle bundle;
    twin_object object;
    const twin_isa *isas;
    size_t isa_count;
    twin_emu_program *program; /* of the variant and target in hand */
    twin_map seen;             /* warnings and listings */
    bool *hint_used;
} builder;

static bool is_new(builder *b, const char *key)
{
    void **seen = twin_map_slot(&b->seen, b->arena, key, strlen(key));
    const bool fresh = !*seen;
    *seen = b;
    return fresh;
}

/* Plain has no use for wider vectors, so all the sets that fuse share the first one's. */
static const twin_isa *isa_for(const builder *b, const twin_isa *isa, const twin_grid *grid)
{
    return !grid->lanes && isa > b->isas ? b->isas + 1 : isa;
}

static size_t piece_for(builder *b, size_t kernel, const twin_grid *grid)
{
    twin_text text = {0};
    const twin_status status = twin_emu_program_emit(b->program, kernel, grid, &text);
    const twin_piece piece = {twin_text_keep(&text, b->arena), isa_for(b, b->program->isa, grid)};
    twin_arena_require(b->arena, status);
    twin_object *object = &b->object;
    for (size_t i = 0; i < object->piece_count; i++) {
        if (object->pieces[i].isa == piece.isa && strcmp(object->pieces[i].text, piece.text) == 0) {
            return i;
        }
    }
    TWIN_PUSH(b->arena, object->pieces, object->piece_count, piece);
    return object->piece_count - 1;
}

static void add_kernel(builder *b, size_t kernel)
{
    twin_listing listing = {0};
    twin_arena_require(b->arena, twin_emu_program_identify(b->program, kernel, &listing.kernel));
    for (size_t i = 0; i < b->isa_count; i++) {
        size_t count;
        listing.isa = b->program->isa = &b->isas[i];
        const twin_grid *grids = twin_ahead_grids(b->arena, b->request, b->program, kernel, &count);
        for (size_t k = 0; k < count; k++) {
            listing.grid = grids[k];
            if (is_new(b, twin_arena_format(b->arena, "%s %s %s", listing.kernel.digits,
                                            listing.isa->name,
                                            twin_cache_key_of(&grids[k], sizeof *grids).digits))) {
                listing.piece = piece_for(b, kernel, &grids[k]);
                TWIN_PUSH(b->arena, b->object.listings, b->object.listing_count, listing);
            }
        }
    }
}

static void add_program(void *context)
{
    builder *b = context;
    const twin_module *module = b->program->module;
    const char *path = twin_module_header_path(module, 0, 0);
    if (path) {
        twin_arena_fail(b->arena, TWIN_ERR_UNSUPPORTED,
                        "%s cannot be embedded under the name that a macro gives it: include "
                        "it by a name that is written out",
                        path);
    }
    for (size_t i = 0; i < b->request->hint_count; i++) {
        const char *kernel = b->request->hints[i].kernel;
        b->hint_used[i] |= !kernel || twin_module_find(module, kernel, &(size_t){0});
    }
    for (size_t i = 0; i < twin_module_kernel_count(module); i++) {
        const char *reason = twin_module_facts(module, i)->unsupported;
        const char *warning =
            reason ? twin_arena_format(b->arena, "kernel %s has no twin: %s",
                                       twin_module_signature(module, i)->name, reason)
                   : NULL;
        if (!warning) {
            add_kernel(b, i);
        } else if (is_new(b, warning)) {
            TWIN_PUSH(b->arena, b->result.warnings, b->result.warning_count, warning);
        }
    }
}

static void note_headers(void *context)
{
    builder *b = context;
    twin_arena_require(b->arena, twin_bundle_add_computed(&b->bundle, b->program->module));
}

/* Takes a step with the program of each variant and target. */
static void with_each_program(builder *b, const twin_source_unit *given, void (*step)(void *))
{
    const twin_ahead_request *request = b->request;
    for (size_t i = 0; i < request->variant_count * request->target_count; i++) {
        const twin_emu_options options = {.profile = request->targets[i % request->target_count]};
        twin_source_unit unit = *given;
        twin_text log = {0};
        unit.options = twin_arena_format(b->arena, "%s %s", unit.options,
                                         request->variants[i / request->target_count]);
        twin_status status =
            twin_emu_program_create(&b->program, &(twin_source){&unit, 1}, &options, b->isas, &log);
        if (status == TWIN_ERR_SOURCE && log.length) {
            twin_error_set("%swith the options: %s", log.data, unit.options);
        }
        twin_text_release(&log);
        status = status == TWIN_OK ? twin_arena_guard(b->arena, step, b) : status;
        twin_emu_program_destroy(b->program);
        twin_arena_require(b->arena, status);
    }
}

static void read_folders(builder *b)
{
    twin_build_options options;
    for (size_t i = 0; i < b->request->variant_count; i++) {
        twin_arena_require(b->arena,
                           twin_build_options_parse(&options, b->arena, b->request->variants[i]));
        if (options.include_folder_count) {
            twin_arena_fail(b->arena, TWIN_ERR_ARGUMENT,
                            "a variant cannot have -I %s, since all share their headers",
                            options.include_folders[0]);
        }
    }
    twin_arena_require(b->arena,
                       twin_build_options_parse(&options, b->arena, b->request->unit.options));
    b->bundle.folders = options.include_folders;
    b->bundle.folder_count = options.include_folder_count;
}

/* The sources are first built as they lie on disk, so that an error names the user's own file. */
static void gather(builder *b)
{
    const twin_source_unit *given = &b->request->unit;
    twin_bundle *bundle = &b->bundle;
    read_folders(b);
    for (size_t i = 0; i < given->file_count; i++) {
        twin_arena_require(b->arena, twin_bundle_add(bundle, &given->files[i]));
    }
    with_each_program(b, given, note_headers);
    b->object.unit =
        (twin_source_unit){bundle->files, bundle->file_count, bundle->headers, bundle->header_count,
                           .options = twin_options_without(b->arena, given->options, "I")};
    b->result.headers = bundle->paths;
    b->result.header_count = bundle->path_count;
    for (size_t i = 0; i < bundle->path_count; i++) {
        twin_arena_require(b->arena, twin_files_add_input(b->request->files, bundle->paths[i]));
    }
}

twin_ahead_result twin_ahead_compile(const twin_ahead_request *request, twin_arena *arena)
{
    builder b = {arena, request, .bundle = {.arena = arena}, .object = {.request = request},
                 .hint_used = TWIN_NEW_ARRAY(arena, bool, request->hint_count)};
    b.isas = twin_compiler_isas(arena, request->compiler, &b.isa_count);
    gather(&b);
    with_each_program(&b, &b.object.unit, add_program);
    for (size_t i = 0; i < request->hint_count; i++) {
        if (!b.hint_used[i]) {
            twin_arena_fail(arena, TWIN_ERR_ARGUMENT,
                            "a local size is given for `%s`, and there is no such kernel",
                            request->hints[i].kernel);
        }
    }
    twin_object_compile(arena, &b.object, &b.result);
    return b.result;
}
