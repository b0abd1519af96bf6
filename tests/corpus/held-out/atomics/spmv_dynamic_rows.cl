// Sparse matrix-vector product in which persistent groups fetch rows from a shared counter.
#define WIDTH 48
#define LANES 32
__kernel void spmv_dynamic_rows(__global const int *len, __global const int *cols, __global const float *vals,
                                __global const float *x, __global float *y, __global int *rows_done,
                                __global int *next_row, int rows)
{
    __local int shared_row;
    __local float partial[LANES];
    const int lane = get_local_id(0);
    int done = 0;
    while (true) {
        if (lane == 0)
            shared_row = atomic_inc(next_row);
        barrier(CLK_LOCAL_MEM_FENCE);
        const int row = shared_row;
        if (row >= rows)
            break;
        float sum = 0.0f;
        for (int k = lane; k < len[row]; k += LANES)
            sum += vals[row * WIDTH + k] * x[cols[row * WIDTH + k]];
        partial[lane] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane == 0) {
            for (int k = 1; k < LANES; k++)
                sum += partial[k];
            y[row] = sum;
        }
        done++;
    }
    if (lane == 0)
        rows_done[get_group_id(0)] = done;
}
