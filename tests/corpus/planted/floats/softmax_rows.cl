// Computes the softmax of one row per work-group.
__kernel void softmax_rows(__global float *probs, __global const float *logits, __local float *scratch, int cols) {
    const int lid = get_local_id(0);
    const int width = get_local_size(0);
    __global const float *row = logits + get_group_id(0) * cols;
    float top = -INFINITY;
    for (int c = lid; c < cols; c += width)
        top = fmax(top, row[c]);
    scratch[lid] = top;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = width / 2; s > 0; s >>= 1) {
        if (lid < s)
            scratch[lid] = fmax(scratch[lid], scratch[lid + s]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    top = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    float part = 0.0f;
    for (int j = lid; j < cols; j += width)
        part += exp(row[j] - top);
    scratch[lid] = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int h = width / 2; h > 0; h >>= 1) {
        if (lid < h)
            scratch[lid] += scratch[lid + h];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float inv = 1.0f / scratch[0];
    for (int c = lid; c < cols; c += width)
        probs[get_group_id(0) * cols + c] = exp(row[c] - top) * inv;
}
