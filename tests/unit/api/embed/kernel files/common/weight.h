#pragma once

static float weight(int step)
{
    return 0.5f * step;
}
