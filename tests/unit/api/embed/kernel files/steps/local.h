#include "../common/local.h"
#define LOCAL_OFFSET (SHARED_OFFSET + 1)
