// Checks the vectors of an operation, and hands its failure to them.
#include "bindings/sundials/call.hpp"

#include <string>

#include <sumac/error.hpp>
#include <sumac/range.hpp>

#include "base/text.hpp"

namespace sumac::detail::nvector {
namespace {

/// One vector of an argument.
struct Place {
    const Argument& argument;
    int array;
    int index;

    [[nodiscard]] Content* content() const { return find_content(argument.at(array, index)); }

    [[nodiscard]] std::string name() const {
        if (argument.depth == 2) return text(argument.name, '[', array, "][", index, ']');
        return argument.depth == 1 ? text(argument.name, '[', index, ']') : argument.name;
    }
};

template <class Visit>
void each_place(const Argument& argument, const Visit& visit) {
    for (int array = 0; array < argument.array_count; ++array) {
        for (int index = 0; index < argument.count; ++index) visit(Place{argument, array, index});
    }
}

template <class Visit>
void each_content(Arguments arguments, const Visit& visit) {
    for (const Argument& argument : arguments) {
        each_place(argument, [&](const Place& place) {
            if (const Content* const content = place.content()) visit(*content);
        });
    }
}

}  // namespace

Call::Call(const char* name, Arguments arguments) noexcept : name_{name}, arguments_(arguments) {
    std::exception_ptr earlier;
    bool borrows = false;
    each_content(arguments, [&](const Content& content) {
        if (group_ == nullptr) group_ = content.group.get();
        if (!earlier) earlier = content.group->failure;
        borrows = borrows || content.data != content.storage.data();
    });
    if (earlier) {
        fail(earlier);
        return;
    }
    try {
        for (const Argument& argument : arguments) check(argument);
        for (const Argument& argument : arguments) {
            // Vectors that all own their memory cannot partly overlap.
            if (borrows && argument.is_written) check_overlaps(argument);
        }
    } catch (...) {
        fail(std::current_exception());
    }
}

void Call::require_given(const char* name, const void* pointer) const {
    if (pointer == nullptr) throw InvalidArgument{name_, text(name, " is null")};
}

void Call::check(const Argument& argument) const {
    require_within(name_, "the number of vectors", argument.count, 1, INT32_MAX);
    require_within(name_, "the number of arrays", argument.array_count, 1, INT32_MAX / argument.count);
    each_place(argument, [&](const Place& place) {
        const auto refuse = [&](const auto&... cause) { throw InvalidArgument{name_, text(place.name(), cause...)}; };
        if (argument.at(place.array, place.index) == nullptr) refuse(" is null");
        const Content* const content = place.content();
        if (content == nullptr) refuse(" is not one of Sumac's vectors");
        const CloneGroup& group = *content->group;
        if (group.reducer != group_->reducer) refuse(" has another reducer than the first vector");
        if (group.local_length != group_->local_length) {
            refuse(" has ", group.local_length, " elements and the first vector has ", group_->local_length);
        }
        if (content->data == nullptr && group.local_length != 0) refuse(" has no memory for its elements");
    });
}

void Call::check_overlaps(const Argument& output) const {
    const auto address = [](const Place& place) { return reinterpret_cast<std::uintptr_t>(place.content()->data); };
    const std::size_t bytes = group_->local_length * sizeof(double);
    each_place(output, [&](const Place& target) {
        for (const Argument& argument : arguments_) {
            each_place(argument, [&](const Place& other) {
                const std::uintptr_t distance = address(target) - address(other);
                if (distance == 0 || (distance >= bytes && -distance >= bytes)) return;
                throw InvalidArgument{name_, text(target.name(), " partly overlaps ", other.name(),
                                                  "; they must be the same vector, or apart")};
            });
        }
    });
}

void Call::fail(const std::exception_ptr& failure) noexcept {
    failed_ = true;
    each_content(arguments_, [&](const Content& content) {
        if (!content.group->failure) content.group->failure = failure;
        if (spreads_) content.group->failure_is_spread = true;
    });
}

void Call::spread_failure() noexcept {
    spreads_ = true;
    if (failed_) fail(group_ != nullptr ? group_->failure : nullptr);
}

}  // namespace sumac::detail::nvector
