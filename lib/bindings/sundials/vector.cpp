// Makes, clones and destroys vectors, and moves their elements to and from the host.
#include <atomic>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>
#include <utility>

#include <sumac/blas.hpp>
#include <sumac/error.hpp>
#include <sumac/sundials.hpp>

#include "base/text.hpp"
#include "bindings/sundials/call.hpp"
#include "bindings/sundials/content.hpp"
#include "bindings/sundials/versions.hpp"

namespace sumac::detail::nvector {
namespace {

/// When a clone fails, CVodeInit destroys the clones before it, and CVodeFree destroys them again. So a vector that
/// is destroyed at such a time gives up its elements, and its struct stays in this list for good.
std::atomic<Content*> retired = nullptr;

void destroy(N_Vector vector) noexcept {
    Content* const content = find_content(vector);
    if (content == nullptr) return;
    if (!content->group->clone_has_failed) {
        delete content;
        return;
    }
    content->storage = {};
    content->group = nullptr;
    content->next_retired = retired.exchange(content);
}

Content& require_content(const char* call, N_Vector vector) {
    if (Content* const content = find_content(vector)) return *content;
    throw InvalidArgument{call, vector == nullptr ? "the vector is null" : "the vector is not one of Sumac's"};
}

CloneGroup& group_of(N_Vector vector) noexcept {
    return *content_of(vector).group;
}

bool is_on_gpu(N_Vector vector) noexcept {
    return std::holds_alternative<Reducer<Cuda>*>(group_of(vector).reducer);
}

/// The elements from `offset` on that `host` has room for.
double* locate(const char* call, const Content& content, std::span<const double> host, std::int64_t offset) {
    const std::int64_t length = content.group->local_length;
    if (content.data == nullptr && length != 0)
        throw InvalidArgument{call, "the vector has no memory for its elements"};
    if (offset < 0 || std::ssize(host) > length - offset) {
        throw InvalidArgument{call,
                              text(host.size(), " elements from offset ", offset, " do not fit a vector of ", length)};
    }
    require_on_host(call, view_of("the host's array", host));
    return content.data + offset;
}

void transfer(const char* call, const CloneGroup& group, double* to, const double* from, std::size_t count) {
    if (count == 0) return;
    if (const auto* const gpu = std::get_if<Reducer<Cuda>*>(&group.live_reducer(call))) {
        Context& context = (*gpu)->context();
        run_call(context, call, [&] {
            if (context.is_captured()) throw InvalidArgument{call, "this cannot be done while the stream is captured"};
            context.copy(call, to, from, count * sizeof(double));
        });
    } else {
        std::memmove(to, from, count * sizeof(double));
    }
}

void write(const char* call, const Content& content, std::span<const double> values, std::int64_t offset) {
    transfer(call, *content.group, locate(call, content, values, offset), values.data(), values.size());
}

void read(const char* call, const Content& content, std::span<double> values, std::int64_t offset) {
    transfer(call, *content.group, values.data(), locate(call, content, values, offset), values.size());
}

/// A vector with no memory yet.
sundials::OwnedVector assemble(std::shared_ptr<CloneGroup> group, N_Vector_Ops operations, SUNContext context) {
    auto* const content = new Content{.operations = *operations, .group = std::move(group)};
    content->vector.content = content;
    content->vector.ops = &content->operations;
    content->vector.sunctx = context;
    return sundials::OwnedVector{&content->vector};
}

void allocate(Content& content) {
    const auto zeros = [&](auto* reducer) { return Buffer<double>{reducer->backend(), content.group->local_length}; };
    content.storage = std::visit(zeros, content.group->live_reducer("N_VClone"));
    content.data = content.storage.data();
}

/// For the operations that take a vector with no memory, or one that has failed.
template <class Body>
void keep_failure(N_Vector vector, const Body& body) noexcept {
    try {
        body();
    } catch (...) {
        if (!group_of(vector).failure) group_of(vector).failure = std::current_exception();
    }
}

template <bool WithMemory>
N_Vector clone(N_Vector original) noexcept {
    N_Vector result = nullptr;
    keep_failure(original, [&] {
        sundials::OwnedVector copy = assemble(content_of(original).group, original->ops, original->sunctx);
        if (WithMemory) allocate(content_of(copy.get()));
        result = copy.release();
    });
    if (result == nullptr) group_of(original).clone_has_failed = true;
    report_clone(original->sunctx, result != nullptr);
    return result;
}

/// The vector keeps its own memory, so that a caller can set that again.
void set_array_pointer(double* memory, N_Vector vector) noexcept {
    Content& content = content_of(vector);
    content.data = nullptr;
    if (memory == nullptr) return;
    keep_failure(vector, [&] {
        const VectorView array = view_of("the array", memory, content.group->local_length);
        std::visit([&](auto* reducer) { reducer->shared_context()->require_accessible("N_VSetArrayPointer", array); },
                   content.group->live_reducer("N_VSetArrayPointer"));
        content.data = memory;
    });
}

CommunicatorHandle communicator(N_Vector vector) noexcept {
    void* handle = nullptr;
    keep_failure(vector, [&] {
        const auto ranks = std::visit([](auto* reducer) { return reducer->options().communicator; },
                                      group_of(vector).live_reducer("N_VGetCommunicator"));
        if (ranks) handle = ranks->native_handle();
    });
    return to_handle(handle);
}

void space(N_Vector vector, sunindextype* reals, sunindextype* integers) noexcept {
    *reals = group_of(vector).global_length;
    *integers = 2;
}

int buffer_size(N_Vector x, sunindextype* bytes) noexcept {
    return perform("N_VBufSize", {{"x", x}}, [&](auto& /*reducer*/, const Call& call) {
        call.require_given("size", bytes);
        const std::int64_t size = call.length() * std::int64_t{sizeof(double)};
        require_within(call.name(), "the size in bytes", size, 0, std::numeric_limits<sunindextype>::max());
        *bytes = size;
    });
}

int pack(N_Vector x, void* buffer) noexcept {
    return perform("N_VBufPack", {{"x", x}}, [&](auto& /*reducer*/, const Call& call) {
        read(call.name(), content_of(x), PointerRange{static_cast<double*>(buffer), call.length()}, 0);
    });
}

int unpack(N_Vector x, void* buffer) noexcept {
    return perform("N_VBufUnpack", {{"x", x}}, [&](auto& /*reducer*/, const Call& call) {
        write(call.name(), content_of(x), PointerRange{static_cast<const double*>(buffer), call.length()}, 0);
    });
}

void print(N_Vector x, std::FILE* file) noexcept {
    const int status = perform("N_VPrintFile", {{"x", x}}, [&](auto& /*reducer*/, const Call& call) {
        call.require_given("the file", file);
        for (const double value : sundials::to_vector(x)) std::fprintf(file, "%.17g\n", value);
    });
    if (status != 0 && file != nullptr) std::fputs("sumac: an operation on this vector has failed\n", file);
}

void set_utilities(N_Vector_Ops operations, bool on_gpu) noexcept {
    operations->nvgetvectorid = [](N_Vector /*vector*/) { return SUNDIALS_NVEC_CUSTOM; };
    operations->nvclone = clone<true>;
    operations->nvcloneempty = clone<false>;
    operations->nvdestroy = destroy;
    operations->nvspace = space;
    // Without this, SUNDIALS refuses the vector wherever it would read the elements on the host.
    if (!on_gpu) operations->nvgetarraypointer = [](N_Vector x) { return content_of(x).data; };
    operations->nvgetdevicearraypointer = [](N_Vector x) { return is_on_gpu(x) ? content_of(x).data : nullptr; };
    operations->nvsetarraypointer = set_array_pointer;
    operations->nvgetcommunicator = communicator;
    operations->nvgetlength = [](N_Vector x) -> sunindextype { return group_of(x).global_length; };
    operations->nvgetlocallength = [](N_Vector x) -> sunindextype { return group_of(x).local_length; };
    operations->nvbufsize = buffer_size;
    operations->nvbufpack = pack;
    operations->nvbufunpack = unpack;
    operations->nvprint = [](N_Vector x) { print(x, stdout); };
    operations->nvprintfile = print;
    set_later_operations(operations);
}

/// A vector that is no clone. If making it fails on one rank, it throws on all.
template <Backend B>
N_Vector create_first(const char* call, Reducer<B>& reducer, std::int64_t length, std::optional<double*> memory,
                      SUNContext context) {
    sundials::OwnedVector vector;
    Buffer<std::int64_t> mine;
    std::exception_ptr failure;
    try {
        require_same_version(call);
        require_count(call, "the local length", length);
        if (context == nullptr) throw InvalidArgument{call, "the SUNContext is null"};
        std::remove_pointer_t<N_Vector_Ops> operations{};
        set_utilities(&operations, std::same_as<B, Cuda>);
        set_updates(&operations);
        set_reductions(&operations);
        vector =
            assemble(std::make_shared<CloneGroup>(CloneGroup{&reducer, reducer.watch(), length}), &operations, context);
        if (memory) {
            reducer.shared_context()->require_accessible(call, view_of("the memory", *memory, length));
            content_of(vector.get()).data = *memory;
        } else {
            allocate(content_of(vector.get()));
        }
        if (reducer.ranks() > 1) mine = Buffer<std::int64_t>{reducer.backend(), std::span{&length, 1}};
    } catch (...) {
        failure = std::current_exception();
    }
    std::int64_t total = length;
    try {
        if (reducer.ranks() > 1) total = sumac::sum(reducer, mine.data(), failure ? -1 : 1).get();
    } catch (...) {
        if (!failure) throw;
    }
    if (failure) std::rethrow_exception(failure);
    require_within(call, "the global length", total, 0, std::numeric_limits<sunindextype>::max());
    group_of(vector.get()).global_length = total;
    group_of(vector.get()).has_other_ranks = reducer.ranks() > 1;
    return vector.release();
}

}  // namespace

N_Vector create(const char* call, ReducerPointer reducer, std::int64_t length, std::optional<double*> memory,
                SUNContext context) {
    return std::visit([&](auto* chosen) { return create_first(call, *chosen, length, memory, context); }, reducer);
}

Content* find_content(N_Vector vector) noexcept {
    const bool is_ours = vector != nullptr && vector->ops != nullptr && vector->ops->nvdestroy == destroy;
    return is_ours && content_of(vector).group ? &content_of(vector) : nullptr;
}

}  // namespace sumac::detail::nvector

namespace sumac::sundials {

namespace nvector = detail::nvector;

std::span<double> elements(N_Vector vector) {
    const nvector::Content& content = nvector::require_content("sundials::elements", vector);
    return {content.data, content.data != nullptr ? static_cast<std::size_t>(content.group->local_length) : 0};
}

void copy_from(N_Vector vector, std::span<const double> values, std::int64_t offset) {
    const char* const call = "sundials::copy_from";
    nvector::write(call, nvector::require_content(call, vector), values, offset);
}

void copy_to(N_Vector vector, std::span<double> values, std::int64_t offset) {
    const char* const call = "sundials::copy_to";
    const nvector::Content& content = nvector::require_content(call, vector);
    if (content.group->failure) std::rethrow_exception(content.group->failure);
    nvector::read(call, content, values, offset);
}

std::vector<double> to_vector(N_Vector vector) {
    std::vector<double> values(nvector::require_content("sundials::to_vector", vector).group->local_length);
    copy_to(vector, values);
    return values;
}

std::exception_ptr failure(N_Vector vector) {
    return nvector::require_content("sundials::failure", vector).group->failure;
}

void rethrow_failure(N_Vector vector) {
    nvector::CloneGroup& group = *nvector::require_content("sundials::rethrow_failure", vector).group;
    if (!group.failure) return;
    // Forgetting it sooner would let the other ranks add up elements that this one has not written.
    if (group.has_other_ranks && !group.failure_is_spread) std::rethrow_exception(group.failure);
    group.failure_is_spread = false;
    group.clone_has_failed = false;
    std::rethrow_exception(std::exchange(group.failure, nullptr));
}

}  // namespace sumac::sundials
