// From C++: holds a project's existing OpenMP function against the kernel that replaces it. Both
// use the 32-bit index type.
#define TWIN_INDEX_BITS 32
#include <cltwin.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace
{

const char source[] = R"(
kernel void gather(global int *out, global const int *table, global const twin_index *picks)
{
    out[get_global_id(0)] = table[picks[get_global_id(0)]];
})";

twin_status gather(const twin_host_call *call, void * /*user*/)
{
    auto *out = static_cast<int *>(twin_host_arg(call, 0));
    const auto *table = static_cast<const int *>(twin_host_arg(call, 1));
    const auto *picks = static_cast<const twin_index *>(twin_host_arg(call, 2));
    const auto count = static_cast<twin_index>(twin_host_range(call)->global[0]);
#pragma omp parallel for
    for (twin_index i = 0; i < count; i++) {
        out[i] = table[picks[i]];
    }
    return TWIN_OK;
}

void check(twin_status status)
{
    if (status != TWIN_OK) {
        throw std::runtime_error(twin_last_error());
    }
}

template <class Handle, class Create, class... Args>
std::unique_ptr<Handle, void (*)(Handle *)> make(Create create, void (*destroy)(Handle *),
                                                 Args... args)
{
    Handle *handle = nullptr;
    check(create(&handle, args...));
    return {handle, destroy};
}

template <class Item> auto upload(twin_context *context, const std::vector<Item> &items)
{
    return make(twin_buffer_create, twin_buffer_destroy, context, items.size() * sizeof(Item),
                items.data());
}

void compare()
{
    const twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    auto context = make(twin_context_create, twin_context_destroy, &options);
    auto program = make(twin_program_create, twin_program_destroy, context.get(), source, nullptr);
    auto kernel = make(twin_kernel_create, twin_kernel_destroy, program.get(), "gather");

    std::vector<int> result(3);
    auto out = upload(context.get(), result);
    auto table = upload<int>(context.get(), {10, 20, 30});
    auto picks = upload<twin_index>(context.get(), {2, 0, 1});
    const twin_argument args[] = {twin_arg_buffer(out.get()), twin_arg_buffer(table.get()),
                                  twin_arg_buffer(picks.get())};
    const twin_range range = {1, {result.size()}, {}, {}};
    check(twin_kernel_set_all(kernel.get(), args, 3));
    check(twin_kernel_set_twin(kernel.get(), gather, nullptr));
    check(twin_kernel_launch(kernel.get(), &range, nullptr));
    check(twin_buffer_read(out.get(), 0, result.size() * sizeof(int), result.data()));

    const twin_run *run = twin_kernel_last_run(kernel.get());
    std::cout << twin_verdict_name(run->verdict) << ": " << result[0] << ' ' << result[1] << ' '
              << result[2] << '\n';
    for (size_t i = 0; i < run->finding_count; i++) {
        std::cout << twin_run_finding_at(run, i)->message << '\n';
    }
}

} // namespace

int main()
{
    try {
        compare();
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
