#include "beside.h"
#include "in_memory.h"

int sum(void)
{
    return BESIDE + IN_MEMORY + OPTION;
}
