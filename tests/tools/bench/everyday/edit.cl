kernel void edit(global const char *words, constant char *q, global int *out)
{
    global const char *s = words + get_global_id(0) * 32;
    int row[33];
    for (int j = 0; j <= 32; j++)
        row[j] = j;
    for (int i = 1; i <= 32; i++) {
        int diag = row[0];
        row[0] = i;
        for (int j = 1; j <= 32; j++) {
            int up = row[j];
            row[j] = min(min(up, row[j - 1]) + 1, diag + (s[i - 1] != q[j - 1]));
            diag = up;
        }
    }
    out[get_global_id(0)] = row[32];
}