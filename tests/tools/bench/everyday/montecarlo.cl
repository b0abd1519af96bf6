float next(ulong *s)
{
    *s = *s * 6364136223846793005UL + 1442695040888963407UL;
    return (*s >> 52) / 4096.0f;
}
kernel void montecarlo(global uint *hits, int turns)
{
    ulong s = get_global_id(0) * 7919;
    uint n = 0;
    for (int i = 0; i < turns; i++) {
        float x = next(&s), y = next(&s);
        n += x * x + y * y < 1;
    }
    atomic_add(hits, n);
}