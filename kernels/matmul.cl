// C = A B through tiles in local memory, for row-major matrices of any size: A has `rows` rows and
// `inner` columns. The local size is TILE by TILE.

#define TILE 8

kernel void matmul(global float *c, global const float *a, global const float *b, uint rows,
                   uint inner, uint columns)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    uint x = get_local_id(0), y = get_local_id(1);
    uint column = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (uint first = 0; first < inner; first += TILE) {
        a_tile[y][x] = row < rows && first + x < inner ? a[row * inner + first + x] : 0.0f;
        b_tile[y][x] =
            first + y < inner && column < columns ? b[(first + y) * columns + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows && column < columns) {
        c[row * columns + column] = sum;
    }
}
