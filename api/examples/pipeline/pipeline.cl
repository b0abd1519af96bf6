// The pipeline's kernels, in the order in which they run. pipeline.c writes one more at run time.

#define TILE 16
#define RADIUS 2
#define APRON (TILE + 2 * RADIUS)
#define LEVELS 256
#define QUANTILES 64
#define ZONES 4

typedef struct {
    int red, green, blue; // in 256ths
} Weights;

kernel void to_grey(global uchar *grey, global const uchar *rgb, Weights weights)
{
    twin_index i = get_global_id(0);
    int3 colour = convert_int3(vload3(i, rgb));
    grey[i] = (colour.x * weights.red + colour.y * weights.green + colour.z * weights.blue) >> 8;
}

int pixel_at(global const uchar *image, int x, int y, int width, int height)
{
    return image[(twin_index)clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

constant int binomial[2 * RADIUS + 1] = {1, 4, 6, 4, 1};

kernel void blur(global uchar *out, global const uchar *in, int width, int height)
{
    local int tile[APRON][APRON];
    int lx = get_local_id(0), ly = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (int i = ly * TILE + lx; i < APRON * APRON; i += TILE * TILE) {
        int row = i / APRON, column = i % APRON;
        tile[row][column] = pixel_at(in, left + column - RADIUS, top + row - RADIUS, width, height);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int sum = 0;
    for (int dy = 0; dy <= 2 * RADIUS; dy++) {
        for (int dx = 0; dx <= 2 * RADIUS; dx++) {
            sum += binomial[dy] * binomial[dx] * tile[ly + dy][lx + dx];
        }
    }
    if (left + lx < width && top + ly < height) {
        out[(twin_index)(top + ly) * width + left + lx] = (sum + 128) >> 8;
    }
}

kernel void find_edges(global float *edges, global const uchar *in, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    int across = pixel_at(in, x + 1, y, width, height) - pixel_at(in, x - 1, y, width, height);
    int down = pixel_at(in, x, y + 1, width, height) - pixel_at(in, x, y - 1, width, height);
    edges[(twin_index)y * width + x] = (abs(across) + abs(down)) * 0.5f;
}

// For groups of LEVELS work-items.
kernel void count_levels(global uint *histogram, global const uchar *in, twin_index count)
{
    local uint counts[LEVELS];
    int me = get_local_id(0);
    twin_index i = get_global_id(0);
    counts[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < count) {
        atomic_inc(&counts[in[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&histogram[me], counts[me]);
}

// OpenCL 1.2 has no atomic maximum of floats.
#define DEFINE_RAISE(name, space)                                                                  \
    void name(volatile space float *peak, float value)                                             \
    {                                                                                              \
        uint seen = as_uint(0.0f), expected;                                                       \
        do {                                                                                       \
            expected = seen;                                                                       \
            seen = atomic_cmpxchg((volatile space uint *)peak, expected,                           \
                                  as_uint(fmax(as_float(expected), value)));                       \
        } while (seen != expected);                                                                \
    }
DEFINE_RAISE(raise_local, local)
DEFINE_RAISE(raise_global, global)

// The strongest edge in each zone of brightness.
kernel void find_peaks(global float *peaks, global const float *edges, global const uchar *in,
                       twin_index count)
{
    local float own[ZONES];
    int me = get_local_id(0);
    twin_index i = get_global_id(0);
    if (me < ZONES) {
        own[me] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < count) {
        raise_local(&own[in[i] * ZONES / LEVELS], edges[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < ZONES) {
        raise_global(&peaks[me], own[me]);
    }
}

// The share of the pixels at or below each level, in quantiles. The last is QUANTILES.
kernel void accumulate(global int *shares, global const uint *histogram, twin_index count)
{
    int level = get_global_id(0);
    ulong below = 0;
    for (int i = 0; i <= level; i++) {
        below += histogram[i];
    }
    shares[level] = below * QUANTILES / count;
}

// The level at which each quantile starts; for one group of QUANTILES work-items. PoCL 3.1
// miscompiles a search like this before a barrier.
kernel void find_quantiles(global int *levels, global const int *shares)
{
    int me = get_local_id(0), level = 0;
    while (shares[level] <= me) {
        level++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    levels[me] = level;
}

// Tones each pixel, inks the edges, and adds grain.
kernel void compose(global ushort *out, global const uchar *in, global const float *edges,
                    global const float *peaks, global const ushort *curve)
{
    twin_index i = get_global_id(0);
    uint ink = (uint)(edges[i] * 256) / (uint)(peaks[in[i] * ZONES / LEVELS] * 2 + 1);
    uint grain = (i + 1) * 0x9E3779B97F4A7C15UL >> 56;
    out[i] = min((curve[in[i]] * (256 - ink) >> 8) + grain, 65535u);
}
