/* What the formats of a report share. */
#ifndef TWIN_DIFFCHECK_REPORT_FORMATS_H
#define TWIN_DIFFCHECK_REPORT_FORMATS_H

#include "diffcheck/report/exhibits.h"
#include "diffcheck/report/report.h"

#include <jansson.h>

enum {
    TWIN_REPORT_FORMAT = 1
};

extern const char *const twin_rerun_names[TWIN_RERUN_COUNT];
extern const char *const twin_agreement_names[TWIN_OUTPUTS_DIFFERENT + 1];

/* Any bytes as text of XML or HTML, or as an attribute's value between double quotes. NULL adds
 * nothing. */
void twin_markup_add(twin_text *out, const char *text);
/* Appends markup in which each %s, its only conversion, is a text as twin_markup_add() adds it. */
void twin_markup_format(twin_text *out, const char *markup, ...) TWIN_PRINTF(2, 3);

/* Whether a result's case has a name that is not its kernel's. */
bool twin_result_has_own_name(const twin_result *result);

/* Each gives NULL when memory runs out, which json_pack() passes on. */
json_t *twin_json_text(const char *string); /* printable; NULL for NULL */
json_t *twin_json_append(json_t *list, json_t *item);

/* Appends a document, which may be NULL, and releases it. */
void twin_json_write(json_t *root, twin_text *out);

/* A result's findings, as a part of the HTML page. `pictures_left` counts down what it may show. */
void twin_html_add_findings(twin_text *out, const twin_result *result, unsigned *pictures_left);

/* A result's exhibits in a record; NULL when memory runs out. Reading refuses as case/node.h does.
 */
struct twin_node;
json_t *twin_exhibits_object(const twin_exhibits *exhibits);
const twin_exhibits *twin_exhibits_read(const struct twin_node *object);

/* A view of a picture as a data: URL. */
void twin_picture_write_url(const twin_picture *picture, twin_picture_view view, twin_text *out);

#endif
