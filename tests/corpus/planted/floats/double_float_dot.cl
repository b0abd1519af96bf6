// Computes dot products in float-float arithmetic, with error-free sums and fma products.
#pragma OPENCL FP_CONTRACT OFF
float2 two_sum(float p, float q) {
    float s = p + q;
    float v = s - p;
    float e = (p - (s - v)) + (q - v);
    return (float2)(s, e);
}
float2 two_prod(float p, float q) {
    float m = p * q;
    return (float2)(m, fma(p, q, -m));
}
kernel void double_float_dot(global float2 *result, global const float *a, global const float *b, int n) {
    int row = get_global_id(0);
    float hi = 0.0f;
    float lo = 0.0f;
    for (int i = 0; i < n; i++) {
        float2 prod = two_prod(a[row * n + i], b[i]);
        float2 sum = two_sum(hi, prod.x);
        hi = sum.x;
        lo += sum.y + prod.y;
    }
    result[row] = two_sum(hi, lo);
}
