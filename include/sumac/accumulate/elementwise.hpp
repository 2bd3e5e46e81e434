// A functor that shows the engines which arrays it reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The term of index i is `term(inputs[0][i], inputs[1][i], ...)`. Knowing that, the GPU loads ahead in whole
/// vectors, and the CPU takes longer chunks.
template <class Term, class T, std::size_t Inputs>
struct Elementwise {
    const T* inputs[Inputs];
    Term term;

    /// The term of the elements `element(0)`, `element(1)`, ...
    template <class Element>
    [[nodiscard]] SUMAC_HOST_DEVICE auto apply(const Element& element) const {
        return apply(element, std::make_index_sequence<Inputs>{});
    }

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        return apply([&](std::size_t input) -> const T& { return inputs[input][i]; });
    }

private:
    template <class Element, std::size_t... Input>
    [[nodiscard]] SUMAC_HOST_DEVICE auto apply(const Element& element, std::index_sequence<Input...> /*inputs*/) const {
        return term(element(Input)...);
    }
};

template <class Term, class T, class... More>
auto elementwise(Term term, const T* first, const More*... more) {
    return Elementwise<Term, T, 1 + sizeof...(More)>{{first, more...}, term};
}

template <class Functor>
inline constexpr bool is_elementwise = false;

template <class Term, class T, std::size_t Inputs>
inline constexpr bool is_elementwise<Elementwise<Term, T, Inputs>> = true;

}  // namespace sumac::detail
