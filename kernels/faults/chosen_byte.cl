// A branch chooses between a byte that it loads and a constant.
kernel void chosen_byte(global char *out, global const char *bytes, global const uint *flags)
{
    size_t me = get_global_id(0);
    out[me] = flags[me] & 2 ? bytes[me] : 12;
}
