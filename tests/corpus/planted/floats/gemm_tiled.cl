// Computes C = alpha A B + beta C with square tiles in local memory.
#define TS 8
__kernel __attribute__((reqd_work_group_size(TS, TS, 1)))
void gemm_tiled(__global float *restrict C, __global const float *restrict A, __global const float *restrict B, const int K, const float alpha, const float beta) {
    __local float As[TS][TS];
    __local float Bs[TS][TS];
    const int tx = get_local_id(0);
    const int ty = get_local_id(1);
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    const int N = get_global_size(0);
    float acc = 0.0f;
    for (int k0 = 0; k0 < K; k0 += TS) {
        As[ty][tx] = A[row * K + k0 + tx];
        Bs[ty][tx] = B[(k0 + ty) * N + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < TS; k++)
            acc += As[ty][k] * Bs[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    C[row * N + col] = alpha * acc + beta * C[row * N + col];
}
