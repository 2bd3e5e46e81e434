// A functor that shows the engines which arrays it reads and writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <sumac/host_device.hpp>

namespace sumac::detail {

/// The term of index i is `term(input(0)[i], input(1)[i], ..., output(0)[i], ...)`, which assigns to the outputs.
/// Knowing that, the GPU loads ahead in whole vectors, and the CPU takes longer chunks. An output may be an input.
template <class Term, class T, std::size_t Inputs, std::size_t Outputs = 0>
struct Elementwise {
    const T* arrays[Inputs + Outputs];
    Term term;

    [[nodiscard]] SUMAC_HOST_DEVICE const T* input(std::size_t k) const { return arrays[k]; }
    [[nodiscard]] SUMAC_HOST_DEVICE T* output(std::size_t k) const { return const_cast<T*>(arrays[Inputs + k]); }

    /// The term of the elements `read(0)`, `read(1)`, ..., with the outputs in `written(0)`, `written(1)`, ...
    template <class Read, class Written>
    [[nodiscard]] SUMAC_HOST_DEVICE auto apply(const Read& read, const Written& written) const {
        return apply(read, written, std::make_index_sequence<Inputs>{}, std::make_index_sequence<Outputs>{});
    }

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        return apply([&](std::size_t k) -> T { return input(k)[i]; },
                     [&](std::size_t k) -> T& { return output(k)[i]; });
    }

    /// The term of index `i`, with output k in `written[k][lane]`.
    template <int Lanes>
    [[nodiscard]] SUMAC_HOST_DEVICE auto in_lane(std::int64_t i, T (&written)[Outputs + 1][Lanes], int lane) const {
        return apply([&](std::size_t k) -> T { return input(k)[i]; },
                     [&](std::size_t k) -> T& { return written[k][lane]; });
    }

private:
    template <class Read, class Written, std::size_t... Input, std::size_t... Output>
    [[nodiscard]] SUMAC_HOST_DEVICE auto apply(const Read& read, [[maybe_unused]] const Written& written,
                                               std::index_sequence<Input...> /*inputs*/,
                                               std::index_sequence<Output...> /*outputs*/) const {
        return term(read(Input)..., written(Output)...);
    }
};

/// The last `Outputs` arrays are written.
template <std::size_t Outputs = 0, class Term, class T, class... More>
auto elementwise(Term term, const T* first, const More*... more) {
    return Elementwise<Term, T, 1 + sizeof...(More) - Outputs, Outputs>{{first, more...}, term};
}

/// What an engine runs in place of `functor`. It asks once the work ahead of the call has ended, so a term with a
/// `prepared()` can read its coefficients from memory.
template <class Functor>
SUMAC_HOST_DEVICE const Functor& prepared(const Functor& functor) {
    return functor;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class Term, class T, std::size_t Inputs, std::size_t Outputs>
    requires requires(Term term) { term.prepared(); }
SUMAC_HOST_DEVICE auto prepared(const Elementwise<Term, T, Inputs, Outputs>& functor) {
    Elementwise<decltype(functor.term.prepared()), T, Inputs, Outputs> ready{{}, functor.term.prepared()};
    for (std::size_t k = 0; k < Inputs + Outputs; ++k) ready.arrays[k] = functor.arrays[k];
    return ready;
}

template <class Functor>
inline constexpr bool is_elementwise = false;

template <class Term, class T, std::size_t Inputs, std::size_t Outputs>
inline constexpr bool is_elementwise<Elementwise<Term, T, Inputs, Outputs>> = true;

template <class Functor>
inline constexpr bool has_outputs = false;

template <class Term, class T, std::size_t Inputs, std::size_t Outputs>
inline constexpr bool has_outputs<Elementwise<Term, T, Inputs, Outputs>> = Outputs != 0;

}  // namespace sumac::detail
