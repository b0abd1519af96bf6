/* Takes a program through each of its variants, targets and instruction sets, and lists what has to
 * be compiled. A kernel that comes out alike in several of them is compiled once. */
#include "emu/ahead/steps.h"

#include "emu/front/options.h"

#include <string.h>

typedef struct builder {
    twin_arena *arena;
    const twin_ahead_request *request;
    twin_ahead_result *result;
    twin_bundle bundle;
    twin_object object;
    const twin_isa *isas;
    size_t isa_count;
    twin_map pieces, listings, warnings;
    bool *hint_used;
} builder;

static void warn(builder *b, const char *message)
{
    void **seen = twin_map_slot(&b->warnings, b->arena, message, strlen(message));
    if (!*seen) {
        *seen = b;
        TWIN_PUSH(b->arena, b->result->warnings, b->result->warning_count, message);
    }
}

/* Plain has no use for wider vectors, so all the sets that fuse share the first one's. */
static const twin_isa *isa_for(const builder *b, const twin_isa *isa, const twin_grid *grid)
{
    return !grid->lanes && isa > b->isas ? b->isas + 1 : isa;
}

static twin_status piece_for(builder *b, const twin_emu_program *program, size_t kernel,
                             twin_listing *listing)
{
    twin_text text = {0};
    twin_status status = twin_emu_program_emit(program, kernel, &listing->grid, &text);
    const twin_isa *isa = isa_for(b, program->isa, &listing->grid);
    twin_cache_key hash = twin_cache_key_of(text.data, text.length);
    const char *key = twin_arena_format(b->arena, "%s %s", hash.digits, isa->name);
    void **slot = twin_map_slot(&b->pieces, b->arena, key, strlen(key));
    if (!*slot) {
        twin_object *object = &b->object;
        twin_piece piece = {twin_arena_string(b->arena, twin_text_string(&text), text.length),
                            text.length, isa};
        *slot = twin_arena_copy(b->arena, &object->piece_count, sizeof object->piece_count);
        TWIN_PUSH(b->arena, object->pieces, object->piece_count, piece);
    }
    listing->piece = *(size_t *)*slot;
    twin_text_release(&text);
    return status;
}

static bool is_new(builder *b, const twin_listing *listing)
{
    twin_cache_key grid = twin_cache_key_of(&listing->grid, sizeof listing->grid);
    const char *key = twin_arena_format(b->arena, "%s %s %s", listing->kernel.digits,
                                        listing->isa->name, grid.digits);
    void **seen = twin_map_slot(&b->listings, b->arena, key, strlen(key));
    bool fresh = !*seen;
    *seen = b;
    return fresh;
}

static twin_status add_kernel(builder *b, twin_emu_program *program, size_t kernel)
{
    twin_listing listing = {0};
    twin_status status = twin_emu_program_identify(program, kernel, &listing.kernel);
    for (size_t i = 0; i < b->isa_count && status == TWIN_OK; i++) {
        size_t count;
        listing.isa = program->isa = &b->isas[i];
        const twin_grid *grids = twin_ahead_grids(b->arena, b->request, program, kernel, &count);
        for (size_t k = 0; k < count && status == TWIN_OK; k++) {
            listing.grid = grids[k];
            if (is_new(b, &listing)) {
                status = piece_for(b, program, kernel, &listing);
                TWIN_PUSH(b->arena, b->object.listings, b->object.listing_count, listing);
            }
        }
    }
    return status;
}

static twin_status add_kernels(builder *b, twin_emu_program *program)
{
    const twin_module *module = program->module;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < b->request->hint_count; i++) {
        const char *kernel = b->request->hints[i].kernel;
        size_t index;
        b->hint_used[i] |= !kernel || twin_module_find(module, kernel, &index);
    }
    for (size_t i = 0; i < twin_module_kernel_count(module) && status == TWIN_OK; i++) {
        const char *reason = twin_module_facts(module, i)->unsupported;
        if (reason) {
            warn(b, twin_arena_format(b->arena, "kernel %s has no twin: %s",
                                      twin_module_signature(module, i)->name, reason));
        } else {
            status = add_kernel(b, program, i);
        }
    }
    return status;
}

/* What is done with the program of each variant and target. */
typedef twin_status (*program_step)(builder *b, twin_emu_program *program);

static twin_status with_program(builder *b, twin_source_unit unit, const char *variant,
                                const twin_profile *target, program_step step)
{
    twin_emu_options options = {.profile = *target};
    twin_emu_program *program;
    twin_text log = {0};
    unit.options = twin_arena_format(b->arena, "%s %s", unit.options, variant);
    twin_status status =
        twin_emu_program_create(&program, &(twin_source){&unit, 1}, &options, b->isas, &log);
    if (status == TWIN_ERR_SOURCE && log.length) {
        twin_error_set("%swith the options: %s", log.data, unit.options);
    }
    twin_text_release(&log);
    status = status == TWIN_OK ? step(b, program) : status;
    twin_emu_program_destroy(program);
    return status;
}

static twin_status with_each_program(builder *b, const twin_source_unit *unit, program_step step)
{
    const twin_ahead_request *request = b->request;
    twin_status status = TWIN_OK;
    for (size_t v = 0; v < request->variant_count; v++) {
        for (size_t t = 0; t < request->target_count && status == TWIN_OK; t++) {
            status = with_program(b, *unit, request->variants[v], &request->targets[t], step);
        }
    }
    return status;
}

static twin_status note_headers(builder *b, twin_emu_program *program)
{
    return twin_bundle_add_computed(&b->bundle, program->module);
}

static twin_status add_program(builder *b, twin_emu_program *program)
{
    const char *path = twin_module_header_path(program->module, 0, 0);
    return path ? twin_fail(TWIN_ERR_UNSUPPORTED,
                            "%s cannot be embedded under the name that a macro gives it: include "
                            "it by a name that is written out",
                            path)
                : add_kernels(b, program);
}

static twin_status read_folders(builder *b)
{
    twin_build_options options;
    for (size_t i = 0; i < b->request->variant_count; i++) {
        twin_status status = twin_build_options_parse(&options, b->arena, b->request->variants[i]);
        if (status != TWIN_OK) {
            return status;
        }
        if (options.include_folder_count) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "a variant cannot have -I %s, since all share their headers",
                             options.include_folders[0]);
        }
    }
    twin_status status = twin_build_options_parse(&options, b->arena, b->request->unit.options);
    b->bundle.folders = options.include_folders;
    b->bundle.folder_count = options.include_folder_count;
    return status;
}

/* The sources are first built as they lie on disk, so that an error names the user's own file. */
static twin_status gather(builder *b)
{
    const twin_source_unit *given = &b->request->unit;
    twin_bundle *bundle = &b->bundle;
    twin_status status = read_folders(b);
    for (size_t i = 0; i < given->file_count && status == TWIN_OK; i++) {
        status = twin_bundle_add(bundle, &given->files[i]);
    }
    status = status == TWIN_OK ? with_each_program(b, given, note_headers) : status;
    b->object.unit =
        (twin_source_unit){bundle->files, bundle->file_count, bundle->headers, bundle->header_count,
                           .options = twin_options_without(b->arena, given->options, "I")};
    b->result->headers = bundle->paths;
    b->result->header_count = bundle->path_count;
    for (size_t i = 0; i < bundle->path_count && status == TWIN_OK; i++) {
        status = twin_files_add_input(b->request->files, bundle->paths[i]);
    }
    return status;
}

static twin_status check_hints(const builder *b)
{
    for (size_t i = 0; i < b->request->hint_count; i++) {
        if (!b->hint_used[i]) {
            return twin_fail(TWIN_ERR_ARGUMENT,
                             "a local size is given for `%s`, and there is no such kernel",
                             b->request->hints[i].kernel);
        }
    }
    return TWIN_OK;
}

twin_status twin_ahead_compile(const twin_ahead_request *request, twin_arena *arena,
                               twin_ahead_result *out)
{
    *out = (twin_ahead_result){0};
    builder b = {.arena = arena,
                 .request = request,
                 .result = out,
                 .bundle = {.arena = arena},
                 .object = {.request = request},
                 .hint_used = TWIN_NEW_ARRAY(arena, bool, request->hint_count)};
    twin_status status = twin_compiler_isas(arena, request->compiler, &b.isas, &b.isa_count);
    status = status == TWIN_OK ? gather(&b) : status;
    status = status == TWIN_OK ? with_each_program(&b, &b.object.unit, add_program) : status;
    status = status == TWIN_OK ? check_hints(&b) : status;
    return status == TWIN_OK ? twin_object_compile(arena, &b.object, out) : status;
}
