/* The steps of twin_ahead_compile() and twin_module_translate(). Every arena here has its `escape`
 * set. */
#ifndef TWIN_EMU_AHEAD_STEPS_H
#define TWIN_EMU_AHEAD_STEPS_H

#include "core/map.h"
#include "emu/ahead.h"
#include "emu/run/program.h"
#include "emu/source/source.h"

/* The grids to compile a kernel for with the program's instruction set, the best first. */
twin_grid *twin_ahead_grids(twin_arena *arena, const twin_ahead_request *request,
                            const twin_emu_program *program, size_t kernel, size_t *count);

/* One file of C, which defines one tw_code. */
typedef struct twin_piece {
    const char *text;
    const twin_isa *isa;
} twin_piece;

/* What becomes a tw_compiled. */
typedef struct twin_listing {
    twin_cache_key kernel;
    const twin_isa *isa;
    twin_grid grid;
    size_t piece;
} twin_listing;

typedef struct twin_object {
    const twin_ahead_request *request;
    twin_source_unit unit; /* as the application will have it */
    twin_piece *pieces;
    size_t piece_count;
    twin_listing *listings;
    size_t listing_count;
} twin_object;

/* The C name of a piece's tw_code. */
const char *twin_piece_symbol(twin_arena *arena, const twin_object *object, size_t piece);

/* Appends the C that defines the twin_embedded. */
void twin_object_write_table(twin_text *out, twin_arena *arena, const twin_object *object);

/* Asks the compiler which instruction sets its processor can have. */
const twin_isa *twin_compiler_isas(twin_arena *arena, const char *const *compiler, size_t *count);

/* Compiles the pieces and the table, and joins them as the result's object. */
void twin_object_compile(twin_arena *arena, const twin_object *object, twin_ahead_result *out);

#endif
