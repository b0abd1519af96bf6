kernel void scatter(global const uint *k, global uint *bins)
{
    atomic_inc(bins + k[get_global_id(0)]);
}