// A reference to a callable, for passing a lambda to compiled code.
#pragma once

#include <utility>

namespace sumac::detail {

template <class Signature>
class FunctionRef;

/// The callable must outlive it.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <class Callable>
    FunctionRef(const Callable& callable)  // NOLINT(google-explicit-constructor)
        : callable_{&callable}, call_{[](const void* erased, Arguments... arguments) -> Result {
              return (*static_cast<const Callable*>(erased))(std::forward<Arguments>(arguments)...);
          }} {}

    Result operator()(Arguments... arguments) const { return call_(callable_, std::forward<Arguments>(arguments)...); }

private:
    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace sumac::detail
