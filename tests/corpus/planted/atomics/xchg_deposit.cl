// Deposits charges on a 1-D grid with linear weights, adding floats by the atomic exchange trick.
inline void deposit(volatile global float *cell, float amount) {
    float carry = amount;
    while (carry != 0.0f) {
        float taken = atomic_xchg(cell, 0.0f);
        carry = atomic_xchg(cell, taken + carry);
    }
}
kernel void xchg_deposit(global float *grid, global const float *position, global const float *charge) {
    size_t i = get_global_id(0);
    float whole = floor(position[i]);
    float frac = position[i] - whole;
    int cell = (int)whole;
    deposit(grid + cell, charge[i] * (1.0f - frac));
    deposit(grid + cell + 1, charge[i] * frac);
}
