// Scatters sparse triplets into padded rows, through one atomic cursor per row.
__kernel void coo_to_csr(__global int *cols_out, __global float *vals_out, volatile __global int *cursor,
                         __global const int *row, __global const int *col, __global const float *val, int pitch) {
    int k = get_global_id(0);
    int r = row[k];
    int dst = atomic_add(&cursor[r], 1);
    if (dst >= (r + 1) * pitch)
        return;
    cols_out[dst] = col[k];
    vals_out[dst] = val[k];
}
