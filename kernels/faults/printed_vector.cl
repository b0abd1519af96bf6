// The text before a vector conversion is printed too.
kernel void printed_vector(global int *in)
{
    printf("[%d and %v2hld]\n", *in, (int2)(0, 1));
}
