/* What the standalone programs of earlier releases saved. The case has a header, an #if and no
 * local size, since what cltwin makes of those goes into the key that ties the outputs to it. */
#include "tests/formats/samples.h"

#define IMPORT(path) CLI_RUN("import", "outputs/triple.json", path, "--json", "report.out")

TestSuite(outputs, .init = samples_set_up, .fini = cli_tear_down);

Test(outputs, right_ones_match)
{
    ASSERT_EXITS(IMPORT("outputs/right.txt"), 0);
    ASSERT_FIELD(0, "outputs", "identical");
    ASSERT_FIELD(0, "device", "pthread-haswell-AMD EPYC");
    ASSERT_FIELD(0, "driver_version", "3.1+debian");
    ASSERT_FIELD(0, "platform", "Portable Computing Language");
}

Test(outputs, wrong_ones_blame_their_device)
{
    ASSERT_EXITS(IMPORT("outputs/wrong.txt"), 1);
    ASSERT_FIELD(0, "verdict", "device-bug");
    ASSERT_SAYS("x[5] is -1364069255 on the device, 20110767225 on the twin");
}

Test(outputs, a_later_format_is_refused)
{
    samples_postdate("outputs/right.txt", "cltwin-outputs ");
    ASSERT_EXITS(IMPORT("outputs/right.txt"), 2);
    ASSERT_SAYS("and this cltwin reads up to");
}
