kernel void search(global const char *text, constant char *word, global uchar *found, int n)
{
    size_t i = get_global_id(0);
    int j = 0;
    while (j < n && text[i + j] == word[j])
        j++;
    found[i] = j == n;
}