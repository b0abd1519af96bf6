kernel void modpow(global const uint *b, global uint *out, uint m)
{
    ulong r = 1, x = b[get_global_id(0)];
    for (uint e = m - 2; e; e >>= 1) {
        if (e & 1)
            r = r * x % m;
        x = x * x % m;
    }
    out[get_global_id(0)] = r;
}