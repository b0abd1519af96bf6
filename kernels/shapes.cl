// Structs that a host and a device share. Every field has a fixed width, so they are laid out alike
// with 32 and with 64 address bits; a size_t or a pointer in them would not be.

// A view of an array of up to four dimensions, counted in elements.
typedef struct {
    uchar rank;
    long offset;
    int sizes[4];
    int strides[4];
} Shape;

typedef struct {
    long first, last; // the lowest and the highest element that a view reaches
    uint elements;
    uchar contiguous;
} Extent;

// Copies a view, passed by value, into a dense array with the first dimension running fastest.
kernel void shape_gather(global int *dense, global const int *array, Shape view)
{
    uint rest = get_global_id(0);
    long at = view.offset;
    // This case is about layout, and rusticl 22.3 crashes if a loop indexes the argument itself.
    int sizes[4] = {view.sizes[0], view.sizes[1], view.sizes[2], view.sizes[3]};
    int strides[4] = {view.strides[0], view.strides[1], view.strides[2], view.strides[3]};
    for (int d = 0; d < view.rank; d++) {
        at += (long)(rest % sizes[d]) * strides[d];
        rest /= sizes[d];
    }
    dense[get_global_id(0)] = array[at];
}

// Measures each view of a buffer of them.
kernel void shape_extents(global Extent *extents, global const Shape *views)
{
    Shape view = views[get_global_id(0)];
    Extent extent = {view.offset, view.offset, 1, 1};
    for (int d = 0; d < view.rank; d++) {
        long reach = (long)(view.sizes[d] - 1) * view.strides[d];
        extent.first += min(reach, 0L);
        extent.last += max(reach, 0L);
        extent.contiguous &= view.strides[d] == (int)extent.elements;
        extent.elements *= view.sizes[d];
    }
    extents[get_global_id(0)] = extent;
}
