/* Draws a two-dimensional buffer or image: each side's values, and a map of where they differ. */
#include "core/datum.h"
#include "core/image.h"
#include "core/shape.h"
#include "diffcheck/check/compare.h"
#include "diffcheck/report/exhibits.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CHANNELS = 4,
    COLOURS = 3,
    /* So few marks are ringed, lest they be overlooked. */
    MOST_RINGS = 24,
    LEAST_SIDE = 32,
    RING_SHARE = 40 /* of the longer side, for a ring's radius */
};

typedef enum mark {
    MARK_NONE,
    MARK_SLIGHT,
    MARK_GROSS
} mark;

static const uint8_t mark_colours[][COLOURS] = {
    [MARK_SLIGHT] = {255, 196, 0}, [MARK_GROSS] = {255, 45, 85}};
static const uint8_t not_finite_colour[COLOURS] = {200, 0, 255};

/* How the bytes make a rectangle of points. */
typedef struct plane {
    uint64_t columns, rows;
    uint64_t point_bytes, row_bytes;
    twin_scalar_span channels; /* those that are drawn, within a point */
} plane;

/* Whether a range of `global` work-items, rounded up to whole groups, could be meant for `size`. */
static bool covers(const twin_range *range, unsigned dim, uint64_t size)
{
    uint64_t slack = range->local[dim] ? range->local[dim] : 1;
    return size > 1 && size <= range->global[dim] && range->global[dim] - size < slack;
}

/* Candidate 0 is the range's own size, and each later one an integer argument. 0 if it is none. */
static uint64_t candidate_size(const twin_scene *scene, const twin_range *range, unsigned dim,
                               size_t candidate)
{
    uint64_t size = range->global[dim];
    if (candidate) {
        const twin_param *param = &scene->signature->params[candidate - 1];
        if (param->kind != TWIN_PARAM_VALUE || param->layout->kind != TWIN_LAYOUT_SCALAR) {
            return 0;
        }
        twin_datum value =
            twin_datum_load(param->layout->scalar, scene->launch->call.args[candidate - 1].value);
        size = value.is_integer ? (uint64_t)value.integer : 0;
    }
    return covers(range, dim, size) ? size : 0;
}

/* A buffer is a picture if it has one to four elements for each point of the range. The slices of
 * a third dimension go one below the other. */
static bool fit_buffer(plane *out, const twin_scene *scene, const twin_range *range, uint64_t count)
{
    size_t candidates = range->dims > 1 ? scene->signature->param_count + 1 : 0;
    for (size_t i = 0; i < candidates * candidates; i++) {
        out->columns = candidate_size(scene, range, 0, i / candidates);
        out->rows = candidate_size(scene, range, 1, i % candidates) *
                    (range->dims > 2 ? range->global[2] : 1);
        uint64_t points = out->columns * out->rows;
        if (points && count >= points && count % points == 0 && count / points <= MOST_CHANNELS) {
            return true;
        }
    }
    return false;
}

static bool find_plane(plane *out, twin_result *result, const twin_scene *scene,
                       const twin_comparison *sides)
{
    const twin_image_layout *image = sides->image;
    if (image) {
        *out = (plane){.columns = image->width,
                       .rows = image->height * image->depth * image->layers,
                       .point_bytes =
                           twin_image_texel_bytes(image->channel_order, image->channel_type),
                       .channels = {0, twin_image_channel_count(image->channel_order),
                                    twin_image_channel_scalar(image->channel_type)}};
        bool row_is_layer = image->height == 1 && out->rows > 1;
        out->row_bytes = row_is_layer ? image->slice_pitch : image->row_pitch;
        return out->rows == image->height || image->slice_pitch == out->row_bytes * image->height;
    }
    const twin_layout *element = twin_layout_or_byte(sides->layout);
    twin_shape shape = twin_shape_significant(&result->arena, element);
    uint64_t count = sides->size / element->size;
    if (!shape.span_count || !fit_buffer(out, scene, &result->range, count)) {
        return false;
    }
    uint64_t each = count / (out->columns * out->rows);
    out->point_bytes = each * element->size;
    out->row_bytes = out->columns * out->point_bytes;
    out->channels = shape.spans[0];
    out->channels.count *= element->kind == TWIN_LAYOUT_SCALAR ? each : 1;
    return true;
}

typedef struct painter {
    plane plane;
    twin_comparison sides;
    twin_picture *picture;
    uint64_t across, down; /* points in a pixel */
    uint8_t *marks;        /* by pixel */
} painter;

/* Fewer than three channels are drawn as the first one's grey. */
static double value_at(const plane *from, const void *bytes, uint64_t x, uint64_t y,
                       unsigned colour)
{
    twin_scalar type = from->channels.type;
    uint64_t channel = from->channels.count >= COLOURS ? colour : 0;
    uint64_t offset = y * from->row_bytes + x * from->point_bytes + from->channels.offset +
                      channel * twin_scalars[type].size;
    return twin_datum_load(type, (const char *)bytes + offset).real;
}

/* The twin alone sets the scale, so that a device's wild value cannot flatten both pictures. */
static void find_scale(const painter *self)
{
    const plane *from = &self->plane;
    double least = INFINITY;
    double most = -INFINITY;
    for (uint64_t i = 0; i < from->columns * from->rows; i++) {
        for (unsigned colour = 0; colour < COLOURS; colour++) {
            double value =
                value_at(from, self->sides.reference, i % from->columns, i / from->columns, colour);
            least = isfinite(value) ? fmin(least, value) : least;
            most = isfinite(value) ? fmax(most, value) : most;
        }
    }
    bool is_flat = !(least < most);
    double level = isfinite(least) ? least : 0;
    double margin = fmax(1, fabs(level) / 2);
    self->picture->black = is_flat ? level - margin : least;
    self->picture->white = is_flat ? level + margin : most;
}

static void paint_pixel(const painter *self, const void *bytes, uint64_t pixel, uint8_t *out)
{
    const plane *from = &self->plane;
    const twin_picture *picture = self->picture;
    uint64_t left = pixel % picture->width * self->across;
    uint64_t top = pixel / picture->width * self->down;
    double span = picture->white / 2 - picture->black / 2;
    for (unsigned colour = 0; colour < COLOURS; colour++) {
        double sum = 0;
        double count = 0;
        for (uint64_t y = top; y < top + self->down && y < from->rows; y++) {
            for (uint64_t x = left; x < left + self->across && x < from->columns; x++) {
                double value = value_at(from, bytes, x, y, colour);
                if (!isfinite(value)) {
                    memcpy(out, not_finite_colour, COLOURS);
                    return;
                }
                sum += fmin(1, fmax(0, (value / 2 - picture->black / 2) / span));
                count++;
            }
        }
        out[colour] = (uint8_t)lround(UINT8_MAX * sum / fmax(1, count));
    }
}

/* The comparison asks this of each scalar that differs, and so decides what a difference is. */
static bool mark_difference(void *context, uint64_t offset, twin_scalar type)
{
    const painter *self = context;
    uint64_t x = offset % self->plane.row_bytes / self->plane.point_bytes;
    uint64_t y = offset / self->plane.row_bytes;
    const char *twin = (const char *)self->sides.reference + offset;
    const char *device = (const char *)self->sides.actual + offset;
    bool is_slight = twin_scalars[type].is_float && isfinite(twin_datum_load(type, twin).real) &&
                     isfinite(twin_datum_load(type, device).real) &&
                     twin_datum_distance(type, twin, device) <= TWIN_PICTURE_SLIGHT_ULPS;
    if (y < self->plane.rows) {
        uint8_t *at = &self->marks[y / self->down * self->picture->width + x / self->across];
        *at = is_slight && *at != MARK_GROSS ? MARK_SLIGHT : MARK_GROSS;
    }
    return true;
}

static void paint_ring(const painter *self, uint32_t pixel)
{
    const twin_picture *picture = self->picture;
    long width = picture->width;
    long height = picture->height;
    long radius = (width > height ? width : height) / RING_SHARE;
    for (long dy = -radius; radius > 1 && dy <= radius; dy++) {
        for (long dx = -radius; dx <= radius; dx++) {
            long x = pixel % width + dx;
            long y = pixel / width + dy;
            long distance = lround(hypot((double)dx, (double)dy));
            if (x >= 0 && x < width && y >= 0 && y < height && !self->marks[y * width + x] &&
                distance > 1 && distance <= radius && distance >= radius - 1) {
                memset(picture->views[TWIN_VIEW_DIFFERENCES][y * width + x], UINT8_MAX, COLOURS);
            }
        }
    }
}

/* Marks over a dim copy of the twin's picture. A pixel is marked if any of its points is. */
static void paint_differences(const painter *self)
{
    const twin_picture *picture = self->picture;
    uint32_t pixels = picture->width * picture->height;
    uint32_t marked = 0;
    for (uint32_t i = 0; i < pixels; i++) {
        const uint8_t *twin = picture->views[TWIN_VIEW_TWIN][i];
        uint8_t *out = picture->views[TWIN_VIEW_DIFFERENCES][i];
        memset(out, 16 + (twin[0] + twin[1] + twin[2]) / 12, COLOURS);
        if (self->marks[i]) {
            memcpy(out, mark_colours[self->marks[i]], COLOURS);
            marked++;
        }
    }
    for (uint32_t i = 0; marked <= MOST_RINGS && i < pixels; i++) {
        if (self->marks[i]) {
            paint_ring(self, i);
        }
    }
}

static twin_comparison sides_of(const twin_scene *scene, size_t index)
{
    const twin_launch *launch = scene->launch;
    const twin_arg *arg = &launch->call.args[index];
    const twin_layout *layout = scene->args ? scene->args[index].layout : NULL;
    const char *twin = twin_outcome_bytes(&scene->outputs->twin, launch, arg->memory);
    const char *device = twin_outcome_bytes(&scene->outputs->device, launch, arg->memory);
    return (twin_comparison){.layout = layout ? layout : scene->signature->params[index].layout,
                             .image = arg->kind == TWIN_PARAM_IMAGE ? &arg->image : NULL,
                             .reference = twin + arg->offset,
                             .actual = device + arg->offset,
                             .size = arg->size,
                             .allows = mark_difference};
}

static uint64_t divide_up(uint64_t size, uint64_t part)
{
    return (size + part - 1) / part;
}

/* Points in a pixel along one side: as along the other, unless that leaves too few pixels. */
static uint64_t reduction(uint64_t side, uint64_t other)
{
    uint64_t needed = divide_up(side, TWIN_PICTURE_SIDE);
    uint64_t alike = divide_up(other, TWIN_PICTURE_SIDE);
    return alike > needed && side / alike >= LEAST_SIDE ? alike : needed;
}

bool twin_picture_draw(twin_picture *out, twin_result *result, const twin_scene *scene, size_t arg)
{
    painter self = {.sides = sides_of(scene, arg), .picture = out};
    if (!find_plane(&self.plane, result, scene, &self.sides)) {
        return false;
    }
    out->columns = self.plane.columns;
    out->rows = self.plane.rows;
    self.across = reduction(out->columns, out->rows);
    self.down = reduction(out->rows, out->columns);
    out->width = (uint32_t)divide_up(out->columns, self.across);
    out->height = (uint32_t)divide_up(out->rows, self.down);
    uint32_t pixels = out->width * out->height;
    for (size_t view = 0; view < TWIN_VIEW_COUNT; view++) {
        out->views[view] = twin_arena_alloc(&result->arena, pixels, COLOURS);
    }
    find_scale(&self);
    for (uint32_t i = 0; i < pixels; i++) {
        paint_pixel(&self, self.sides.reference, i, out->views[TWIN_VIEW_TWIN][i]);
        paint_pixel(&self, self.sides.actual, i, out->views[TWIN_VIEW_DEVICE][i]);
    }
    self.marks = twin_arena_alloc(&result->arena, pixels, 1);
    self.sides.context = &self;
    twin_compare(&self.sides, result, &(twin_difference){0});
    paint_differences(&self);
    return true;
}
