// Gives different answers on purpose: the twin has this extension, and PoCL does not.
kernel void who(global int *out)
{
#ifdef cl_khr_subgroup_shuffle_relative
    *out = 1;
#else
    *out = 2;
#endif
}
