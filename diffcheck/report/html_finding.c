/* A finding on the HTML page: its message, its places in the source, and its pictures. */
#include "core/datum.h"
#include "diffcheck/report/formats.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A picture that is thinner than this is stretched. */
    MOST_ASPECT = 6
};

static void add_line(twin_text *out, uint32_t number, const char *text, const char *action)
{
    twin_text_format(out, "<div%s><i>%u</i>", action ? " class=\"marked\"" : "", number);
    twin_markup_format(out, "%s</div>\n", text);
    if (action && *action) {
        twin_markup_format(out, "<div class=\"marked action\">%s</div>\n", action);
    }
}

/* The statement is shown too where the line does not hold it, as when a macro wrote it. */
static void add_site(twin_text *out, const twin_result *result, const twin_fault_site *site)
{
    const twin_place *place = &site->place;
    const twin_excerpt *excerpt = twin_exhibits_excerpt(result, *place);
    const char *action = site->action ? site->action : "";
    if (!place->file || !place->line) {
        return;
    }
    twin_markup_format(out, "<div class=\"source\"><header>%s", place->file);
    twin_text_format(out, ":%u", place->line);
    if (site->function && *site->function) {
        twin_markup_format(out, ", in %s", site->function);
    }
    if (excerpt && site->statement && !strstr(twin_excerpt_line(excerpt), site->statement)) {
        twin_markup_format(out, ": %s", site->statement);
    }
    twin_text_add(out, "</header>\n");
    for (uint32_t i = 0; excerpt && i < excerpt->line_count; i++) {
        uint32_t number = excerpt->first_line + i;
        add_line(out, number, excerpt->lines[i], number == place->line ? action : NULL);
    }
    if (!excerpt && site->statement) {
        add_line(out, place->line, site->statement, action);
    }
    twin_text_add(out, "</div>\n");
}

static void add_step(twin_text *out, const twin_traced_value *step, const char *twin)
{
    twin_text_format(out, "<tr%s><td>%u</td>", twin ? " class=\"marked\"" : "", step->place.line);
    twin_markup_format(out, "<td>%s</td>", step->name);
    twin_markup_format(out, "<td>%s</td>", step->value);
    twin_markup_format(out, "<td>%s</td></tr>\n", twin ? twin : "");
}

/* What the work-item did on the device, up to the step at which it departs. */
static void add_trace(twin_text *out, const twin_departure *departure)
{
    twin_text_add(out, "<table class=\"trace\">\n<thead><tr><th>Line</th><th>Step</th>"
                       "<th>Device</th><th>Twin</th></tr></thead>\n<tbody>\n");
    for (size_t i = 0; i < departure->step_count; i++) {
        add_step(out, &departure->steps[i], NULL);
    }
    add_step(out,
             &(twin_traced_value){departure->place,
                                  departure->name ? departure->name : "goes on at",
                                  .value = departure->actual},
             departure->reference);
    twin_text_add(out, "</tbody></table>\n");
}

static void add_level(twin_text *out, double level, const char *shade)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum number = twin_datum_of_real(level);
    bool is_float = twin_datum_fit(&number, TWIN_SCALAR_FLOAT);
    twin_datum_format(&number, is_float ? TWIN_SCALAR_FLOAT : TWIN_SCALAR_DOUBLE, text);
    twin_text_format(out, "; %s is %s", shade, text);
}

static void add_picture(twin_text *out, const twin_picture *picture)
{
    static const char *const captions[TWIN_VIEW_COUNT] = {"Twin", "Device", "Differences"};
    uint64_t wide = picture->columns;
    uint64_t high = picture->rows;
    high = high * MOST_ASPECT < wide ? wide / MOST_ASPECT : high;
    high = high > 2 * wide ? 2 * wide : high;
    twin_text_add(out, "<div class=\"pictures\">\n");
    for (twin_picture_view view = 0; view < TWIN_VIEW_COUNT; view++) {
        twin_text_format(out,
                         "<figure><figcaption>%s</figcaption><img alt=\"%s\" "
                         "style=\"aspect-ratio: %" PRIu64 " / %" PRIu64 "\" src=\"",
                         captions[view], captions[view], wide, high);
        twin_picture_write_url(picture, view, out);
        twin_text_add(out, "\"></figure>\n");
    }
    twin_markup_format(out, "</div>\n<p><small><code>%s", picture->buffer);
    twin_text_format(out, "</code> as %" PRIu64 " &times; %" PRIu64, picture->columns,
                     picture->rows);
    add_level(out, picture->black, "black");
    add_level(out, picture->white, "white");
    twin_text_format(out,
                     ". <span class=\"key gross\"></span>differs "
                     "<span class=\"key slight\"></span>by at most %d ULPs "
                     "<span class=\"key not-finite\"></span>NaN or infinite</small></p>\n",
                     TWIN_PICTURE_SLIGHT_ULPS);
}

static void add_finding(twin_text *out, const twin_result *result, const twin_finding *finding,
                        unsigned *pictures_left)
{
    twin_text_format(out, "<div class=\"finding\">\n<p><span class=\"badge %s\">%s</span> ",
                     finding->verdict == TWIN_VERDICT_MATCH ? "note"
                                                            : twin_verdict_name(finding->verdict),
                     twin_finding_kind_name(finding->kind));
    twin_markup_format(out, "%s</p>\n", finding->message);

    const twin_picture *picture = twin_exhibits_picture(result, finding);
    if (picture && *pictures_left) {
        --*pictures_left;
        add_picture(out, picture);
    } else if (picture) {
        twin_text_add(out, "<p><small>Check this case alone to see its pictures.</small></p>\n");
    }
    if (!finding->site_count) {
        add_site(out, result, &(twin_fault_site){.place = finding->place});
    }
    for (size_t i = 0; i < finding->site_count; i++) {
        add_site(out, result, &finding->sites[i]);
    }
    if (finding->departure && finding->departure->actual) {
        add_trace(out, finding->departure);
    }
    if (finding->detail && *finding->detail) {
        twin_markup_format(out, "<pre>%s</pre>\n", finding->detail);
    }
    twin_text_add(out, "</div>\n");
}

void twin_html_add_findings(twin_text *out, const twin_result *result, unsigned *pictures_left)
{
    for (size_t i = 0; i < result->finding_count; i++) {
        add_finding(out, result, &result->findings[i], pictures_left);
    }
}
