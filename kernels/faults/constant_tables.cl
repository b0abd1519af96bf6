// Reads a constant table twice, in a kernel that also has a constant argument.
constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

kernel void constant_tables(global uint *out, constant uint *weights)
{
    int me = get_global_id(0);
    out[me] = primes[me % 8] * weights[me] + primes[1];
}
