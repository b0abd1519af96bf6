// Computes causal attention with heads of eight values, using the one-pass online softmax.
inline float dot8(float8 a, float8 b) {
    return dot(a.lo, b.lo) + dot(a.hi, b.hi);
}
__kernel void online_attention(__global float8 *out, __global const float8 *Q, __global const float8 *K, __global const float8 *V, int keys) {
    const int t = get_global_id(0);
    const float8 q = Q[t] * rsqrt(8.0f);
    float8 acc = 0.0f;
    float peak = -1e30f;
    float norm = 0.0f;
    for (int j = 0; j < keys && j <= t; j++) {
        float score = dot8(q, K[j]);
        float new_peak = fmax(peak, score);
        float rescale = exp(peak - new_peak);
        float w = exp(score - new_peak);
        acc = acc * rescale + w * V[j];
        norm = norm * rescale + w;
        peak = new_peak;
    }
    out[t] = acc / norm;
}
