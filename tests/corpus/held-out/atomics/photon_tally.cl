// Photon random walk through slabs: tallies absorbed weight with float exchanges and lists escapes.
#define SLABS 32
uint xorshift(uint *s)
{
    *s ^= *s << 13;
    *s ^= *s >> 17;
    *s ^= *s << 5;
    return *s;
}

void tally(volatile global float *bin, float w)
{
    while (w != 0.0f)
        w = atomic_xchg(bin, atomic_xchg(bin, 0.0f) + w);
}

kernel void photon_tally(global const uint *seeds, global float *dose, global float2 *escaped, global int *n_escaped)
{
    uint rng = seeds[get_global_id(0)];
    int slab = 4;
    float weight = 1.0f;
    for (int hop = 0; hop < 12; hop++) {
        slab += (int)(xorshift(&rng) % 7) - 2;
        if (slab < 0 || slab >= SLABS) {
            escaped[atomic_inc(n_escaped)] = (float2)(get_global_id(0), weight);
            break;
        }
        tally(dose + slab, 0.1f * weight);
        weight *= 0.9f;
    }
}
