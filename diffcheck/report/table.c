/* The table of cases against devices, as text. */
#include "diffcheck/report/formats.h"
#include "diffcheck/report/grid.h"

#include <string.h>

enum {
    MOST_ROWS = 100, /* beyond these, only those that fail or are inconclusive are shown */
    MOST_NAME_COLUMNS = 48,
    CELL_COLUMNS = 14
};

/* Fills up to `width` bytes after `start`, with at least one space. */
static void pad(twin_text *out, size_t start, size_t width)
{
    size_t used = out->length - start;
    twin_text_format(out, "%*s", (int)(used < width ? width - used : 1), "");
}

static bool is_shown(const twin_verdict_grid *grid, const twin_grid_row *row)
{
    bool fails = false;
    for (size_t i = 0; i < row->entry_count; i++) {
        fails |= twin_result_needs_attention(row->entries[i].result);
    }
    return fails || grid->row_count <= MOST_ROWS;
}

static size_t name_width(const twin_verdict_grid *grid)
{
    size_t widest = strlen("case");
    for (size_t i = 0; i < grid->row_count; i++) {
        const twin_result *result = grid->rows[i].entries[0].result;
        size_t width =
            strlen(result->kernel) +
            (twin_result_has_own_name(result) ? strlen(result->case_name) + strlen(": ") : 0);
        widest = width > widest && width <= MOST_NAME_COLUMNS ? width : widest;
    }
    return widest + 2;
}

static void add_cell(twin_text *out, const twin_grid_row *row, size_t column)
{
    unsigned seen = 0;
    for (size_t i = 0; i < row->entry_count; i++) {
        twin_verdict verdict = twin_result_verdict(row->entries[i].result);
        if (row->entries[i].column == column && !(seen >> verdict & 1)) {
            twin_text_format(out, "%s%s", seen ? "/" : "", twin_verdict_name(verdict));
            seen |= 1U << verdict;
        }
    }
    twin_text_add(out, seen ? "" : "-");
}

/* `row` is NULL for the heading. */
static void add_line(twin_text *out, const twin_verdict_grid *grid, const twin_grid_row *row,
                     size_t width)
{
    size_t start = out->length;
    const twin_result *first = row ? row->entries[0].result : NULL;
    if (first && twin_result_has_own_name(first)) {
        twin_printable_format(out, "%s: ", first->case_name);
    }
    twin_printable_format(out, "%s", first ? first->kernel : "case");
    for (size_t column = 0; column < grid->column_count; column++) {
        pad(out, start, width + column * CELL_COLUMNS);
        if (row) {
            add_cell(out, row, column);
        } else {
            twin_text_format(out, "[%zu]", column + 1);
        }
    }
    twin_text_add(out, "\n");
}

static void add_table(twin_text *out, const twin_verdict_grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const twin_result *result = grid->columns[i];
        twin_printable_format(out, "[%zu] %s", i + 1, result->device);
        if (result->driver_version && *result->driver_version) {
            twin_printable_format(out, ", driver %s", result->driver_version);
        }
        twin_text_add(out, "\n");
    }
    twin_text_add(out, "\n");
    size_t width = name_width(grid);
    size_t left_out = 0;
    add_line(out, grid, NULL, width);
    for (size_t i = 0; i < grid->row_count; i++) {
        if (is_shown(grid, &grid->rows[i])) {
            add_line(out, grid, &grid->rows[i], width);
        } else {
            left_out++;
        }
    }
    if (left_out) {
        twin_text_format(out, "(and %zu that match or were skipped)\n", left_out);
    }
    twin_text_add(out, "\n");
}

void twin_report_write_table(const twin_report *report, twin_text *out)
{
    twin_verdict_grid_write(report, out, add_table);
}
