// The arguments of a C call, each of which is checked and converted to the library's view when an entry takes it.
#pragma once

#include <cstdint>

#include <sumac/c/arrays.h>
#include <sumac/c/fuse.h>
#include <sumac/c/reducer.h>
#include <sumac/detail/base/formula.hpp>
#include <sumac/detail/base/operand.hpp>

#include "base/types.hpp"
#include "bindings/c/handles.hpp"
#include "bindings/c/status.hpp"

namespace sumac::c {

// NOLINTBEGIN(google-explicit-constructor)
struct VectorArgument {
    const char* name;
    const sumac_vector& given;

    operator detail::Operand() const;
};

struct SymbolArgument {
    const char* name;
    const sumac_symbol& given;

    operator detail::Operand() const;
};

struct GridArgument {
    const char* name;
    const sumac_grid* given;

    operator detail::ArrayView() const;
};

struct FactorArgument {
    const char* name;
    const sumac_coefficient& given;

    operator detail::Formula() const;
};
// NOLINTEND(google-explicit-constructor)

/// The parameter `x`, under its own name.
#define SUMAC_VECTOR(x)          \
    ::sumac::c::VectorArgument { \
        #x, x                    \
    }
#define SUMAC_SYMBOL(x)          \
    ::sumac::c::SymbolArgument { \
        #x, x                    \
    }
#define SUMAC_GRID(x)          \
    ::sumac::c::GridArgument { \
        #x, x                  \
    }
#define SUMAC_FACTOR(x)          \
    ::sumac::c::FactorArgument { \
        #x, x                    \
    }

Accuracy to_accuracy(sumac_accuracy accuracy, Accuracy by_default);

/// A C constant as the enumerator with the same number. A plain cast would wrap a bad one into range.
template <class Enum>
Enum to_enum(const char* name, std::int32_t value, Enum last) {
    detail::require_within("", name, value, 0, static_cast<int>(last));
    return static_cast<Enum>(value);
}

/// The call that the C `function` makes on an entry.
detail::Call to_call(const char* function, sumac_reducer* reducer, const sumac_call_options& options = {});

/// The whole of a C function that has no result.
template <class Entry, class... Arguments>
sumac_status update(const char* function, sumac_reducer* reducer, const Entry& entry,
                    const Arguments&... arguments) noexcept {
    return guarded(function, [&] { entry(to_call(function, reducer), arguments...); });
}

/// The whole of a C function with a result.
struct Reduction {
    const char* function;
    sumac_reducer* reducer;
    const sumac_call_options* options;
    sumac_future** future;
    const char* overloads = nullptr;

    /// For a function that is an overload in C++. Ranks match calls by the name that they have there.
    [[nodiscard]] Reduction as(const char* name) const { return {function, reducer, options, future, name}; }

    template <class Entry, class... Arguments>
    sumac_status operator()(const Entry& entry, const Arguments&... arguments) const noexcept {
        return start([&](const detail::Call& call) { return entry(call, arguments...); });
    }

    [[nodiscard]] sumac_status start(
        detail::FunctionRef<detail::FutureHandle(const detail::Call&)> entry) const noexcept;
};

/// It takes the parameters that all those functions have.
#define SUMAC_REDUCTION                    \
    ::sumac::c::Reduction {                \
        __func__, reducer, options, future \
    }

/// The same for a call that stays on its rank.
#define SUMAC_LOCAL_REDUCTION                                    \
    ::sumac::c::Reduction {                                      \
        __func__, ::sumac::c::local_of(reducer), options, future \
    }

}  // namespace sumac::c
