/* What the formats of a report share. */
#ifndef TWIN_DIFFCHECK_REPORT_FORMATS_H
#define TWIN_DIFFCHECK_REPORT_FORMATS_H

#include "core/codec.h"
#include "diffcheck/report/exhibits.h"
#include "diffcheck/report/report.h"

/* Any bytes as text of XML or HTML, or as an attribute's value between double quotes. NULL adds
 * nothing. */
void twin_markup_add(twin_text *out, const char *text);
/* Appends markup in which each %s, its only conversion, is a text as twin_markup_add() adds it. */
void twin_markup_format(twin_text *out, const char *markup, ...) TWIN_PRINTF(2, 3);

/* Whether a result's case has a name that is not its kernel's. */
bool twin_result_has_own_name(const twin_result *result);

/* A result's findings, as a part of the HTML page. `pictures_left` counts down what it may show. */
void twin_html_add_findings(twin_text *out, const twin_result *result, unsigned *pictures_left);

/* A view of a picture as a data: URL. */
void twin_picture_write_url(const twin_picture *picture, twin_picture_view view, twin_text *out);

#endif
