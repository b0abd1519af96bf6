/* Runs a kernel that leaves its sub-group size to the device at each size that devices have. */
#include "diffcheck/check/stages/stages.h"

enum {
    LEAST_USUAL_SIZE = 4
};

/* The sizes tried so far, as lists: "4, 8". */
typedef struct survey {
    const char *right, *faulty, *alike, *unlike;
    twin_result keeper; /* holds the first fault, which outlives its inspection */
} survey;

static bool size_is_open(const twin_examination *exam)
{
    return exam->facts->uses_sub_groups && !exam->signature->required_sub_group;
}

/* A source that does not build for another size cannot be run at that size by any device. */
static bool inspect_at(twin_check_state *check, uint32_t size, twin_examination *out)
{
    twin_profile target = check->exam.target;
    target.sub_group_size = size;
    twin_status status = twin_examination_open_cached(out, check->runner, &check->launch, &target);
    if (status == TWIN_ERR_MEMORY) {
        twin_check_give_up(check, status, "other sub-group sizes could not be tried");
    }
    return status == TWIN_OK && twin_check_inspect(check, out, check->exam.options);
}

static void list_size(twin_result *result, const char **list, uint32_t size)
{
    *list = twin_result_format(result, "%s%s%u", *list ? *list : "", *list ? ", " : "", size);
}

static bool gives_other_output(twin_check_state *check, twin_examination *other)
{
    twin_examination *exam = &check->exam;
    if (other == exam || exam->facts->asks_for_sub_groups || !twin_examination_is_clean(exam)) {
        return false;
    }
    const twin_outcome *ours = twin_examination_outcome(exam);
    const twin_outcome *theirs = twin_examination_outcome(other);
    return ours && theirs && twin_check_differ(check, ours, theirs) &&
           twin_check_test_bounds(check, exam, (twin_named_outcome){theirs, "twin"}).kind ==
               TWIN_BOUNDS_OUTSIDE;
}

static void survey_size(twin_check_state *check, survey *self, twin_examination *other)
{
    twin_result *result = check->result;
    uint32_t size = other->target.sub_group_size;
    if (other->report->fault_count) {
        if (!self->faulty) {
            twin_finding first = twin_fault_finding(other->report->faults);
            twin_result_add(&self->keeper, &first);
        }
        list_size(result, &self->faulty, size);
    } else if (other->report->complete) {
        list_size(result, &self->right, size);
        list_size(result, gives_other_output(check, other) ? &self->unlike : &self->alike, size);
    }
}

static void report(twin_check_state *check, const survey *self)
{
    twin_result *result = check->result;
    twin_finding finding = {.place = check->exam.signature->place};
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
    if (twin_check_report_kernel_fault(check, &finding)) {
        check->kernel_state = TWIN_KERNEL_FAULTY;
    }
}

bool twin_check_try_sub_groups(twin_check_state *check)
{
    twin_examination *exam = &check->exam;
    if (!size_is_open(exam) || check->request->options.assumed.sub_group_size ||
        !(exam->report->complete || exam->report->fault_count)) {
        return false;
    }
    survey self = {0};
    for (uint32_t size = 1; size <= TWIN_MOST_LANES; size++) {
        if (size == exam->target.sub_group_size) {
            survey_size(check, &self, exam);
        } else if (size >= LEAST_USUAL_SIZE && (size & (size - 1)) == 0) {
            twin_examination other;
            if (inspect_at(check, size, &other)) {
                survey_size(check, &self, &other);
            }
            twin_examination_release(&other);
        }
    }
    bool depends = self.right && (self.faulty || self.unlike);
    if (depends) {
        report(check, &self);
    }
    check->result->failed |= self.keeper.failed;
    twin_result_release(&self.keeper);
    return depends;
}

/* The twin's sub-groups are runs of linear local ids. A device may also end one with each row. */
static bool spans_rows(const twin_examination *exam, uint32_t size)
{
    const uint64_t *local = exam->launch->call.range.local;
    return local[1] * local[2] > 1 && local[0] % size != 0;
}

uint32_t twin_check_find_sub_group(twin_check_state *check, twin_named_outcome actual,
                                   const char **doubt)
{
    const twin_examination *exam = &check->exam;
    if (exam->facts->uses_sub_groups && spans_rows(exam, exam->facts->sub_group_size)) {
        *doubt = "which work-items of such a group make up a sub-group is the device's choice";
    }
    for (uint32_t size = TWIN_MOST_LANES; size_is_open(exam) && size; size /= 2) {
        if (size == exam->target.sub_group_size) {
            continue;
        }
        twin_examination other;
        twin_bounds_answer test = inspect_at(check, size, &other)
                                      ? twin_check_test_bounds(check, &other, actual).kind
                                      : TWIN_BOUNDS_UNDECIDED;
        /* At a size where the kernel has faults, too much is unchecked to acquit on. */
        bool has_faults = other.report && other.report->fault_count;
        twin_examination_release(&other);
        if (test == TWIN_BOUNDS_ALLOWED && !has_faults) {
            return size;
        }
        if (test != TWIN_BOUNDS_OUTSIDE && size >= LEAST_USUAL_SIZE) {
            *doubt = twin_result_format(
                check->result, "the device may run the kernel with sub-groups of %u", size);
        }
    }
    return 0;
}
