/* Asks the device, with small kernels, where it puts the members of each struct that it shares with
 * the host, and how it defines `as_`. */
#include "core/shape.h"
#include "diffcheck/check/layouts.h"
#include "diffcheck/check/stages/stages.h"

#include <string.h>

/* It writes each member's offset and size, and last the size of the whole. */
static void write_probe(twin_text *out, const twin_layout *record, const twin_members *members)
{
    twin_text_format(out,
                     "\n\n__kernel void twin_probe(__global uint *twin_out, __global %s *twin_in)\n"
                     "{\n",
                     record->name);
    for (size_t i = 0; i < members->count; i++) {
        const char *name = members->items[i].name;
        twin_text_format(
            out,
            "    *twin_out++ = (__global char *)&twin_in->%s - (__global char *)twin_in;\n"
            "    *twin_out++ = sizeof twin_in->%s;\n",
            name, name);
    }
    twin_text_add(out, "    *twin_out = sizeof *twin_in;\n}\n");
}

static void report(twin_check_state *check, const twin_param *param, const twin_members *due,
                   const uint32_t *answers)
{
    twin_result *result = check->result;
    twin_members given = twin_members_list(result, param->layout);
    for (size_t i = 0; i < given.count; i++) {
        given.items[i].offset = answers[2 * i];
        given.items[i].size = answers[2 * i + 1];
    }
    given.size = answers[2 * given.count];
    const char *doubt = check->exam.facts->nonstandard;
    twin_finding finding = {
        .kind = doubt ? TWIN_FINDING_LAYOUT_MISMATCH : TWIN_FINDING_WRONG_RESULT,
        .verdict = doubt ? TWIN_VERDICT_NON_PORTABLE : TWIN_VERDICT_DEVICE_BUG,
        .place = param->layout->place,
        .message = twin_result_format(result, "the device lays out %s %s%s", param->layout->name,
                                      doubt ? "otherwise: " : "against the specification",
                                      doubt ? doubt : ""),
        .detail = twin_members_table(result, "device", &given, doubt ? "twin" : "OpenCL C", due),
        .variable = param->name,
    };
    twin_result_add(result, &finding);
}

/* The instrumented twin goes first: it refuses a probe that the source's own macros have spoilt. */
static void run_probe(twin_check_state *check, const twin_param *param, const twin_members *members,
                      const twin_launch *launch)
{
    twin_examination exam;
    twin_outcome outcome = {0};
    if (twin_examination_open_cached(&exam, check->runner, launch, &check->exam.target) ==
            TWIN_OK &&
        twin_examination_run(&exam, (twin_inspect_options){0}) == TWIN_OK &&
        twin_examination_is_clean(&exam)) {
        twin_runner_run(check->runner, NULL, launch, twin_check_device_limits(check), &outcome);
    }
    if (outcome.step == TWIN_STEP_DONE) {
        const void *answers = twin_outcome_bytes(&outcome, launch, 0);
        if (memcmp(answers, twin_inspection_memory(exam.inspection, 0), launch->memories[0].size) !=
            0) {
            report(check, param, members, answers);
        }
    } else if (outcome.step != TWIN_STEP_NONE) {
        twin_result_note(check->result, "the device could not be asked how it lays out %s: %s",
                         param->layout->name, twin_text_string(&outcome.error));
    }
    twin_outcome_release(&outcome);
    twin_examination_release(&exam);
}

static twin_status probe(twin_check_state *check, const twin_param *param)
{
    twin_members members = twin_members_list(check->result, param->layout);
    twin_text text = {0};
    write_probe(&text, param->layout, &members);

    twin_arena arena = {0};
    twin_source_unit unit = check->launch.source.units[0];
    twin_source_file *files = TWIN_NEW_ARRAY(&arena, twin_source_file, unit.file_count + 1);
    twin_memory memories[] = {{"answers", NULL, (2 * members.count + 1) * sizeof(uint32_t), NULL},
                              {"object", NULL, param->layout->size, NULL}};
    twin_arg args[TWIN_COUNT(memories)];
    bool ready = files && !text.failed;
    for (size_t i = 0; i < TWIN_COUNT(memories); i++) {
        memories[i].bytes = twin_arena_alloc(&arena, memories[i].size, 1);
        args[i] = (twin_arg){.kind = TWIN_PARAM_BUFFER, .size = memories[i].size, .memory = i};
        ready = ready && memories[i].bytes;
    }
    if (ready) {
        memcpy(files, unit.files, unit.file_count * sizeof *files);
        files[unit.file_count++] = (twin_source_file){"probe.cl", text.data, text.length};
        unit.files = files;
        twin_range one = {.dims = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
        twin_launch launch = {
            {&unit, 1}, {"twin_probe", one, args, TWIN_COUNT(args)}, memories, TWIN_COUNT(args)};
        run_probe(check, param, &members, &launch);
    }
    twin_arena_release(&arena);
    twin_text_release(&text);
    return ready ? TWIN_OK : twin_fail_memory();
}

/* OpenCL C leaves the size of a bool to the device. */
static bool has_bool(const twin_layout *layout)
{
    if (layout->kind == TWIN_LAYOUT_ARRAY) {
        return has_bool(layout->element);
    }
    for (uint64_t i = 0; twin_layout_is_record(layout) && i < layout->count; i++) {
        if (has_bool(layout->fields[i].layout)) {
            return true;
        }
    }
    return layout->kind == TWIN_LAYOUT_SCALAR && layout->scalar == TWIN_SCALAR_BOOL;
}

static bool needs_probe(const twin_signature *signature, size_t index)
{
    const twin_layout *layout = signature->params[index].layout;
    if (!layout || !twin_layout_is_record(layout) || !layout->size || has_bool(layout) ||
        signature->params[index].kind == TWIN_PARAM_LOCAL) {
        return false;
    }
    for (size_t i = 0; i < index; i++) {
        const twin_param *earlier = &signature->params[i];
        if (earlier->kind != TWIN_PARAM_LOCAL && earlier->layout &&
            strcmp(earlier->layout->name, layout->name) == 0) {
            return false;
        }
    }
    return true;
}

twin_status twin_stage_probe(twin_check_state *check)
{
    if (!twin_check_can_rerun(check) || check->device->step != TWIN_STEP_DONE ||
        check->kernel_state == TWIN_KERNEL_UNEXAMINED || check->launch.source.unit_count != 1) {
        return TWIN_OK;
    }
    const twin_signature *signature = check->exam.signature;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < signature->param_count && status == TWIN_OK; i++) {
        status = needs_probe(signature, i) ? probe(check, &signature->params[i]) : TWIN_OK;
    }
    return status;
}

bool twin_check_reshapes_as_twin(twin_check_state *check)
{
    static const char text[] =
        "#define TO(to, from) *(__global to *)(rows + ++row) = as_##to(*(__global from *)rows);\n"
        "#define FROM(from) TO(uchar8, from) TO(ushort4, from) TO(uint2, from) TO(ulong, from)\n"
        "__kernel void twin_probe(__global uchar8 *rows)\n"
        "{\n"
        "    int row = 0;\n"
        "    FROM(uchar8) FROM(ushort4) FROM(uint2) FROM(ulong)\n"
        "}\n";
    if (!twin_check_can_rerun(check)) {
        return false;
    }
    uint64_t rows[17] = {UINT64_C(0x0807060504030201)};
    twin_source_file file = {"probe.cl", text, sizeof text - 1};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_memory memory = {"rows", rows, sizeof rows, NULL};
    twin_arg arg = {.kind = TWIN_PARAM_BUFFER, .size = sizeof rows};
    twin_range one = {.dims = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
    twin_launch launch = {{&unit, 1}, {"twin_probe", one, &arg, 1}, &memory, 1};
    twin_outcome outcome;
    twin_runner_run(check->runner, NULL, &launch, twin_check_device_limits(check), &outcome);
    bool is_same = outcome.step == TWIN_STEP_DONE;
    for (size_t i = 0; is_same && i < TWIN_COUNT(rows); i++) {
        const uint8_t *bytes = twin_outcome_bytes(&outcome, &launch, 0);
        is_same = memcmp(bytes + i * sizeof *rows, rows, sizeof *rows) == 0;
    }
    twin_outcome_release(&outcome);
    return is_same;
}
