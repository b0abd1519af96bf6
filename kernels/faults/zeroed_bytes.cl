// The initialiser leaves the rest of a private array of bytes to be zeroed.
kernel void zeroed_bytes(global uint *out)
{
    uchar bytes[4] = {3};
    out[get_global_id(0)] = bytes[0];
}
