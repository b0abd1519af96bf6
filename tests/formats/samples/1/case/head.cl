#include <item.h>
int stride(void);
