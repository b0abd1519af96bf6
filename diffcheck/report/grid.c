/* A report's results, arranged as cases against devices. */
#include "diffcheck/report/grid.h"

#include "core/map.h"

#include <string.h>

/* The place of a pair of names among those seen so far; a new pair comes last. */
static size_t place_of(twin_map *seen, twin_arena *arena, const char *first, const char *second)
{
    const char *key = twin_arena_format(arena, "%s\n%s", first ? first : "", second ? second : "");
    size_t count = seen->count;
    void **slot = twin_map_slot(seen, arena, key, strlen(key));
    if (!*slot) {
        *slot = twin_arena_copy(arena, &count, sizeof count);
    }
    return *(const size_t *)*slot;
}

static void arrange(void *context)
{
    twin_verdict_grid *grid = context;
    const twin_report *report = grid->report;
    twin_arena *arena = &grid->arena;
    twin_map cases = {0};
    twin_map devices = {0};
    for (size_t i = 0; i < report->result_count; i++) {
        const twin_result *result = &report->results[i];
        size_t row = place_of(&cases, arena, result->case_name, result->kernel);
        size_t column = place_of(&devices, arena, result->device, result->driver_version);
        if (row == grid->row_count) {
            TWIN_PUSH(arena, grid->rows, grid->row_count, (twin_grid_row){0});
        }
        if (column == grid->column_count) {
            TWIN_PUSH(arena, grid->columns, grid->column_count, result);
        }
        TWIN_PUSH(arena, grid->rows[row].entries, grid->rows[row].entry_count,
                  ((twin_grid_entry){result, column}));
    }
}

void twin_verdict_grid_write(const twin_report *report, twin_text *out,
                             void (*write)(twin_text *out, const twin_verdict_grid *grid))
{
    twin_verdict_grid grid = {.report = report};
    out->failed |= twin_arena_guard(&grid.arena, arrange, &grid) != TWIN_OK;
    if (!out->failed && grid.row_count) {
        write(out, &grid);
    }
    twin_arena_release(&grid.arena);
}
