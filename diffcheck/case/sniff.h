/* Telling a file that has a format from raw data, which would otherwise be read headers and all. */
#ifndef TWIN_DIFFCHECK_CASE_SNIFF_H
#define TWIN_DIFFCHECK_CASE_SNIFF_H

#include "core/launch.h"

/* What the file is, such as "a PNG image", or NULL for raw data. The bytes decide; the name only
 * confirms signs that raw data could show by chance. Text that is not a table of numbers counts as
 * raw data unless `wants_floats`, since kernels do search and hash text. */
const char *twin_sniff_format(const twin_source_file *file, bool wants_floats);

#endif
