// y = A x for a matrix in compressed sparse rows, one work-item for each row.
// Build with -DINDEX=int or -DINDEX=long.

kernel void spmv(global float *y, global const INDEX *row_starts, global const INDEX *columns,
                 global const float *entries, global const float *x, INDEX rows)
{
    INDEX row = get_global_id(0);
    if (row >= rows) {
        return;
    }
    float sum = 0.0f;
    for (INDEX k = row_starts[row]; k < row_starts[row + 1]; k++) {
        sum += entries[k] * x[columns[k]];
    }
    y[row] = sum;
}
