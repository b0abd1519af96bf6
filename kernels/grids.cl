// The Laplacian of a periodic grid of two or three dimensions, with a range of as many dimensions
// and with a linear one. A range may be larger than its grid.

int at(global const int *grid, int4 size, int x, int y, int z)
{
    x = (x + size.x) % size.x;
    y = (y + size.y) % size.y;
    z = (z + size.z) % size.z;
    return grid[(z * size.y + y) * size.x + x];
}

// A grid that is one cell deep is its own neighbour in z, which adds nothing.
void laplacian(global int *out, global const int *grid, int4 size, int x, int y, int z)
{
    if (x < size.x && y < size.y && z < size.z) {
        int around = at(grid, size, x - 1, y, z) + at(grid, size, x + 1, y, z) +
                     at(grid, size, x, y - 1, z) + at(grid, size, x, y + 1, z) +
                     at(grid, size, x, y, z - 1) + at(grid, size, x, y, z + 1);
        out[(z * size.y + y) * size.x + x] = around - 6 * at(grid, size, x, y, z);
    }
}

// Past the dimensions of its range, a work-item's id is 0.
kernel void grid_native(global int *out, global const int *grid, int4 size)
{
    laplacian(out, grid, size, get_global_id(0), get_global_id(1), get_global_id(2));
}

kernel void grid_linear(global int *out, global const int *grid, int4 size)
{
    int i = get_global_id(0);
    laplacian(out, grid, size, i % size.x, i / size.x % size.y, i / (size.x * size.y));
}
