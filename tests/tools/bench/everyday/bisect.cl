kernel void bisect(global const int *keys, global const int *q, global int *out, int n)
{
    int i = get_global_id(0), lo = 0, hi = n, x = q[i];
    while (lo < hi) {
        int mid = (lo + hi) / 2;
        if (keys[mid] < x)
            lo = mid + 1;
        else
            hi = mid;
    }
    out[i] = lo;
}