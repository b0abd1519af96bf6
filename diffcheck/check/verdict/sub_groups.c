/* Runs a kernel that leaves its sub-group size to the device at each size that devices have. */
#include "diffcheck/check/verdict/verdict.h"

enum {
    LEAST_USUAL_SIZE = 4
};

/* The sizes tried so far, as lists: "4, 8". */
typedef struct survey {
    const char *right, *faulty, *alike, *unlike;
    twin_result keeper; /* holds the first fault, which outlives its inspection */
} survey;

static bool size_is_open(const twin_view *view)
{
    return view->facts->uses_sub_groups && !view->signature->required_sub_group;
}

/* A source that does not build for another size cannot be run at that size by any device. */
static bool inspect_at(twin_inquiry *inquiry, uint32_t size, twin_view *out)
{
    twin_profile target = inquiry->view.target;
    target.sub_group_size = size;
    twin_status status = twin_view_open_briefly(out, inquiry->runner, &inquiry->launch, &target);
    if (status == TWIN_ERR_MEMORY) {
        twin_inquiry_give_up(inquiry, status, "other sub-group sizes could not be tried");
    }
    return status == TWIN_OK && twin_inquiry_inspect(inquiry, out, inquiry->view.options);
}

static void list_size(twin_result *result, const char **list, uint32_t size)
{
    *list = twin_result_format(result, "%s%s%u", *list ? *list : "", *list ? ", " : "", size);
}

static bool gives_other_output(twin_inquiry *inquiry, twin_view *other)
{
    twin_view *view = &inquiry->view;
    if (other == view || view->facts->asks_for_sub_groups || !twin_view_is_clean(view)) {
        return false;
    }
    const twin_outcome *ours = twin_view_outcome(view);
    const twin_outcome *theirs = twin_view_outcome(other);
    return ours && theirs && twin_inquiry_differ(inquiry, ours, theirs) &&
           twin_inquiry_rule(inquiry, view, (twin_party){theirs, "twin"}).kind ==
               TWIN_RULING_OUTSIDE;
}

static void survey_size(twin_inquiry *inquiry, survey *self, twin_view *other)
{
    twin_result *result = inquiry->result;
    uint32_t size = other->target.sub_group_size;
    if (other->report->fault_count) {
        if (!self->faulty) {
            twin_finding first = twin_fault_finding(other->report->faults);
            twin_result_add(&self->keeper, &first);
        }
        list_size(result, &self->faulty, size);
    } else if (other->report->complete) {
        list_size(result, &self->right, size);
        list_size(result, gives_other_output(inquiry, other) ? &self->unlike : &self->alike, size);
    }
}

static void report(twin_inquiry *inquiry, const survey *self)
{
    twin_result *result = inquiry->result;
    twin_finding finding = {.place = inquiry->view.signature->place};
    if (self->keeper.finding_count) {
        finding = self->keeper.findings[0];
        finding.message =
            twin_result_format(result, "right only with sub-groups of %s; with %s: %s", self->right,
                               self->faulty, finding.message);
    } else {
        finding.message = twin_result_format(
            result,
            "sub-groups of %s give another result than those of %s, and the kernel never "
            "asks for their size",
            self->unlike, self->alike);
    }
    finding.kind = TWIN_FINDING_LOCKSTEP;
    finding.verdict = TWIN_VERDICT_NON_PORTABLE;
    finding.detail = "if your devices all have one size, say so: --assume-sub-group N";
    if (twin_inquiry_accuse_kernel(inquiry, &finding)) {
        inquiry->standing = TWIN_KERNEL_FAULTY;
    }
}

bool twin_inquiry_try_sub_groups(twin_inquiry *inquiry)
{
    twin_view *view = &inquiry->view;
    if (!size_is_open(view) || inquiry->request->options.assumed.sub_group_size ||
        !(view->report->complete || view->report->fault_count)) {
        return false;
    }
    survey self = {0};
    for (uint32_t size = 1; size <= TWIN_MOST_LANES; size++) {
        if (size == view->target.sub_group_size) {
            survey_size(inquiry, &self, view);
        } else if (size >= LEAST_USUAL_SIZE && (size & (size - 1)) == 0) {
            twin_view other;
            if (inspect_at(inquiry, size, &other)) {
                survey_size(inquiry, &self, &other);
            }
            twin_view_release(&other);
        }
    }
    bool depends = self.right && (self.faulty || self.unlike);
    if (depends) {
        report(inquiry, &self);
    }
    inquiry->result->failed |= self.keeper.failed;
    twin_result_release(&self.keeper);
    return depends;
}

/* The twin's sub-groups are runs of linear local ids. A device may also end one with each row. */
static bool spans_rows(const twin_view *view, uint32_t size)
{
    const uint64_t *local = view->launch->call.range.local;
    return local[1] * local[2] > 1 && local[0] % size != 0;
}

uint32_t twin_inquiry_find_sub_group(twin_inquiry *inquiry, twin_party actual, const char **doubt)
{
    const twin_view *view = &inquiry->view;
    if (view->facts->uses_sub_groups && spans_rows(view, view->facts->sub_group_size)) {
        *doubt = "which work-items of such a group make up a sub-group is the device's choice";
    }
    for (uint32_t size = TWIN_MOST_LANES; size_is_open(view) && size; size /= 2) {
        if (size == view->target.sub_group_size) {
            continue;
        }
        twin_view other;
        twin_ruling_kind ruling = inspect_at(inquiry, size, &other)
                                      ? twin_inquiry_rule(inquiry, &other, actual).kind
                                      : TWIN_RULING_UNDECIDED;
        /* At a size where the kernel has faults, too much is unchecked to acquit on. */
        bool has_faults = other.report && other.report->fault_count;
        twin_view_release(&other);
        if (ruling == TWIN_RULING_ALLOWED && !has_faults) {
            return size;
        }
        if (ruling != TWIN_RULING_OUTSIDE && size >= LEAST_USUAL_SIZE) {
            *doubt = twin_result_format(
                inquiry->result, "the device may run the kernel with sub-groups of %u", size);
        }
    }
    return 0;
}
