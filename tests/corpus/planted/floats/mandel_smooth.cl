// Gives the smoothed escape time of the Mandelbrot iteration for each pixel.
__kernel void mandel_smooth(__global float *image, float2 origin, float pitch, int limit)
{
    int col = get_global_id(0);
    int row = get_global_id(1);
    float cr = origin.x + pitch * col;
    float ci = origin.y + pitch * row;
    float zr = 0.0f, zi = 0.0f;
    int n = 0;
    while (n < limit && zr * zr + zi * zi < 256.0f)
    {
        float t = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = t;
        n++;
    }
    float value = 0.0f;
    if (n < limit)
        value = n + 1.0f - log2(0.5f * log2(zr * zr + zi * zi));
    image[row * get_global_size(0) + col] = value;
}
