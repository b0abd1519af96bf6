// Sums each row of a column-major matrix with Kahan's compensation.
typedef struct {
    float sum;
    float carry;
} Kahan;
inline void kahan_add(Kahan *k, float value) {
    float y = value - k->carry;
    float t = k->sum + y;
    k->carry = (t - k->sum) - y;
    k->sum = t;
}
kernel void kahan_rows(global float *sums, global const float *data, int cols) {
    size_t row = get_global_id(0);
    size_t rows = get_global_size(0);
    Kahan acc = {0.0f, 0.0f};
    for (int c = 0; c < cols; ++c)
        kahan_add(&acc, data[c * rows + row]);
    sums[row] = acc.sum;
}
