/* A report's results, arranged as cases against devices. */
#ifndef TWIN_DIFFCHECK_REPORT_GRID_H
#define TWIN_DIFFCHECK_REPORT_GRID_H

#include "diffcheck/report/report.h"

typedef struct twin_grid_entry {
    const twin_result *result;
    size_t column;
} twin_grid_entry;

/* Several runs, or cases of one name in two folders, can put several entries in one column. */
typedef struct twin_grid_row {
    twin_grid_entry *entries;
    size_t entry_count;
} twin_grid_row;

/* Rows and columns are in the order of their first results. */
typedef struct twin_verdict_grid {
    const twin_report *report;
    twin_grid_row *rows;
    size_t row_count;
    const twin_result **columns; /* the first result of each device and driver version */
    size_t column_count;
    twin_arena arena;
} twin_verdict_grid;

/* Arranges the results, and unless there are none has `write` append them. */
void twin_verdict_grid_write(const twin_report *report, twin_text *out,
                             void (*write)(twin_text *out, const twin_verdict_grid *grid));

#endif
