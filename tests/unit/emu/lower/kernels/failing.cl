#include "check.h"

BEGIN
    CHECK(I(1) == 1);
    CHECK(I(id) != 5);
END
