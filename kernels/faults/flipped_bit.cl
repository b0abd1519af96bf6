// Work-item n flips the bit 6 - n times, in an inner loop of one turn.
kernel void flipped_bit(global uint *out)
{
    uint bit = 1;
    for (uint i = get_local_id(0) % 6; i < 6; i++)
        for (int once = 0; once < 1; once++)
            bit ^= 1;
    out[get_global_id(0)] = bit;
}
