// Computes one 256-point complex FFT per work-group, radix 2, in local memory.
#define LOGN 8
#define N (1 << LOGN)
typedef float2 cplx;
inline cplx cmul(cplx a, cplx b) {
    return (cplx)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
inline uint reverse_bits(uint v) {
    uint r = 0;
    for (int b = 0; b < LOGN; b++)
        r |= ((v >> b) & 1u) << (LOGN - 1 - b);
    return r;
}
__kernel void fft_local(__global cplx *spectrum, __global const cplx *signal) {
    __local cplx buf[N];
    uint t = get_local_id(0);
    uint base = get_group_id(0) * N;
    buf[reverse_bits(t)] = signal[base + t];
    buf[reverse_bits(t + N / 2)] = signal[base + t + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint span = 1; span < N; span <<= 1) {
        uint k = t & (span - 1);
        uint lo = 2 * (t - k) + k;
        float angle = -M_PI_F * k / span;
        cplx u = buf[lo];
        cplx v = cmul(buf[lo + span], (cplx)(cos(angle), sin(angle)));
        buf[lo] = u + v;
        buf[lo + span] = u - v;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    spectrum[base + t] = buf[t];
    spectrum[base + t + N / 2] = buf[t + N / 2];
}
