// The raw moments of an image up to the second order, summed in two ways.
// With whole pixel values and sums below 2^24, every order of summation gives the same floats.

#define MOMENTS 6 // m00, m10, m01, m20, m11, m02

void pixel_moments(float terms[MOMENTS], float value, float x, float y)
{
    terms[0] = value;
    terms[1] = value * x;
    terms[2] = value * y;
    terms[3] = value * x * x;
    terms[4] = value * x * y;
    terms[5] = value * y * y;
}

// OpenCL C 1.2 has no atomic addition of floats. This guesses what the slot holds, and learns the
// truth from each exchange that fails, so the slot is only ever accessed atomically.
#define DEFINE_ATOMIC_ADD(name, space)                                                             \
    void name(volatile space float *slot, float amount)                                            \
    {                                                                                              \
        uint guess, found = 0;                                                                     \
        do {                                                                                       \
            guess = found;                                                                         \
            uint sum = as_uint(as_float(guess) + amount);                                          \
            found = atomic_cmpxchg((volatile space uint *)slot, guess, sum);                       \
        } while (found != guess);                                                                  \
    }

DEFINE_ATOMIC_ADD(add_local, local)
DEFINE_ATOMIC_ADD(add_global, global)

// One group for each row. `moments` starts as zeros.
kernel void moments_atomic(global float *moments, global const uchar *image, uint width)
{
    local float sums[MOMENTS];
    uint item = get_local_id(0), y = get_group_id(0);
    if (item < MOMENTS) {
        sums[item] = 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint x = item; x < width; x += get_local_size(0)) {
        float terms[MOMENTS];
        pixel_moments(terms, image[y * width + x], x, y);
        for (int m = 0; m < MOMENTS; m++) {
            add_local(&sums[m], terms[m]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < MOMENTS) {
        add_global(&moments[item], sums[item]);
    }
}

#define TREE_ITEMS 64

// One group of TREE_ITEMS for the whole image.
kernel void moments_tree(global float *moments, global const uchar *image, uint width, uint height)
{
    local float sums[MOMENTS][TREE_ITEMS];
    uint item = get_local_id(0);
    for (int m = 0; m < MOMENTS; m++) {
        sums[m][item] = 0.0f;
    }
    for (uint i = item; i < width * height; i += TREE_ITEMS) {
        float terms[MOMENTS];
        pixel_moments(terms, image[i], i % width, i / width);
        for (int m = 0; m < MOMENTS; m++) {
            sums[m][item] += terms[m];
        }
    }
    for (uint active = TREE_ITEMS / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active) {
            for (int m = 0; m < MOMENTS; m++) {
                sums[m][item] += sums[m][item + active];
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < MOMENTS) {
        moments[item] = sums[item][0];
    }
}
