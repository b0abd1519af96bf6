/* What reports show beside a result: lines of its source, and pictures of the buffers that differ.
 * They are kept in the result, since a report outlives its launches. */
#ifndef TWIN_DIFFCHECK_EXHIBITS_H
#define TWIN_DIFFCHECK_EXHIBITS_H

#include "diffcheck/check/check.h"

enum {
    TWIN_EXCERPT_CONTEXT = 3,     /* lines on either side of a place */
    TWIN_EXCERPT_COLUMNS = 400,   /* bytes of a line */
    TWIN_PICTURE_SIDE = 256,      /* pixels */
    TWIN_PICTURE_SLIGHT_ULPS = 64 /* a difference up to this has a colour of its own */
};

/* The lines round a place, without their ends. */
typedef struct twin_excerpt {
    const char *file;
    uint32_t line, first_line, line_count;
    const char *lines[2 * TWIN_EXCERPT_CONTEXT + 1];
} twin_excerpt;

typedef enum twin_picture_view {
    TWIN_VIEW_TWIN,
    TWIN_VIEW_DEVICE,
    TWIN_VIEW_DIFFERENCES,
    TWIN_VIEW_COUNT
} twin_picture_view;

/* A buffer or image as the two sides left it. */
typedef struct twin_picture {
    const char *buffer;
    uint64_t columns, rows; /* of the data */
    double black, white;    /* the values that are drawn so, on both sides */
    uint32_t width, height; /* of each view, whose pixels may stand for several values */
    uint8_t (*views[TWIN_VIEW_COUNT])[3]; /* red, green and blue, by rows from the top */
} twin_picture;

typedef struct twin_exhibits {
    twin_excerpt *excerpts;
    size_t excerpt_count;
    twin_picture *pictures;
    size_t picture_count;
} twin_exhibits;

/* A check that is over. `outputs` NULL asks for no pictures, and only `launch->source` is read. */
typedef struct twin_scene {
    const twin_launch *launch;
    const twin_signature *signature;
    const twin_arg_check *args; /* or NULL */
    const twin_check_outputs *outputs;
} twin_scene;

/* Sets `result->exhibits`. An included file that the source does not hold is read again. */
twin_status twin_exhibits_gather(twin_result *result, const twin_scene *scene);

/* Each is NULL where the result has none. */
const twin_excerpt *twin_exhibits_excerpt(const twin_result *result, twin_place place);
const twin_picture *twin_exhibits_picture(const twin_result *result, const twin_finding *finding);

/* The line of the place itself. */
const char *twin_excerpt_line(const twin_excerpt *excerpt);

/* Draws an argument, unless it has no two dimensions. The result's arena has its `escape` set. */
bool twin_picture_draw(twin_picture *out, twin_result *result, const twin_scene *scene, size_t arg);

#endif
