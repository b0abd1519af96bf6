kernel void primes(global uchar *out)
{
    uint n = get_global_id(0) + 1000000;
    uchar ok = 1;
    for (uint d = 2; d * d <= n; d++)
        if (n % d == 0) {
            ok = 0;
            break;
        }
    out[get_global_id(0)] = ok;
}