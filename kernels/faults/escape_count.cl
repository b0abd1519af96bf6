// Each work-item leaves the loop after its own number of turns, and then uses that number.
kernel void escape_count(global float *out, int limit)
{
    int me = get_global_id(0);
    float newer = 0.0f, older = 0.0f;
    int turns = 0;
    while (turns < limit && newer * newer + older * older < 256.0f) {
        older = newer;
        newer += me;
        turns++;
    }
    float value = 0.0f;
    if (turns)
        value = turns + 1.0f;
    out[me] = value;
}
