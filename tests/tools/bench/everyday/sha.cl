#define S(x, n) rotate(x, 32u - n)
kernel void sha(global const uint *m, constant uint *k, global uint *out)
{
    uint w[64], v[8];
    size_t id = get_global_id(0);
    for (int i = 0; i < 16; i++)
        w[i] = m[id * 16 + i];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (S(w[i - 15], 7) ^ S(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (S(w[i - 2], 17) ^ S(w[i - 2], 19) ^ w[i - 2] >> 10);
    for (int i = 0; i < 8; i++)
        v[i] = k[i];
    for (int i = 0; i < 64; i++) {
        uint a = v[7] + (S(v[4], 6) ^ S(v[4], 11) ^ S(v[4], 25)) + bitselect(v[6], v[5], v[4]) +
                 k[i] + w[i];
        uint b = (S(v[0], 2) ^ S(v[0], 13) ^ S(v[0], 22)) + bitselect(v[0], v[1], v[0] ^ v[2]);
        for (int j = 7; j > 0; j--)
            v[j] = v[j - 1];
        v[4] += a;
        v[0] = a + b;
    }
    out[id] = v[0] ^ v[4];
}