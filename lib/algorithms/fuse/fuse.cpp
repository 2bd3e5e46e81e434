// The entries of `fuse`, in which symbols of the same memory are one vector.
#include <sumac/fuse.hpp>

#include <algorithm>
#include <array>

#include "algorithms/fuse/fusion.hpp"
#include "base/text.hpp"

namespace sumac::detail {
namespace {

// Symbols have no names, so an error names a vector by its first use.
#define SUMAC_USES(k)                                                                                            \
    {"the target of update " #k, "term 1 of update " #k,  "term 2 of update " #k,        "term 3 of update " #k, \
     "term 4 of update " #k,     "the vector of sum " #k, "the second vector of sum " #k}
constexpr const char* uses[most_updates][most_terms + 3] = {SUMAC_USES(1), SUMAC_USES(2), SUMAC_USES(3), SUMAC_USES(4),
                                                            SUMAC_USES(5), SUMAC_USES(6), SUMAC_USES(7), SUMAC_USES(8)};
static_assert(most_sums == most_updates);

class Reader {
public:
    Reader(const Call& call, const FusedUpdates& updates, const FusedSums& sums) : fusion{call} {
        require_within(call.name, "the number of updates", updates.count, 0, most_updates);
        require_within(call.name, "the number of sums", sums.count, 0, most_sums);
        for (std::size_t u = 0; u < updates.count; ++u) {
            const auto& [target, terms, constant] = *updates.items[u];
            if (terms.size() > most_terms)
                throw InvalidArgument{
                    call.name, text("update ", u + 1, " has ", terms.size(), " terms, and may have ", most_terms)};
            if (target.is_constant) throw InvalidArgument{call.name, text(uses[u][0], " has constant elements")};
            Fusion::Update update{
                number_of(target, uses[u][0]), static_cast<std::uint8_t>(terms.size()), {}, {&constant}};
            for (std::size_t t = 0; t < terms.size(); ++t) {
                update.vectors[t] = number_of(terms[t].vector, uses[u][t + 1]);
                update.coefficients[t] = &terms[t].coefficient;
            }
            fusion.add(update);
        }
        for (std::size_t s = 0; s < sums.count; ++s) {
            const auto& [kind, a, b] = *sums.items[s];
            fusion.add(Fusion::Sum{kind, number_of(a, uses[s][most_terms + 1]), number_of(b, uses[s][most_terms + 2])});
        }
    }

    Fusion fusion;

private:
    std::uint8_t number_of(const Operand& given, const char* name) {
        const char* const call = fusion.call().name;
        for (std::size_t k = 0; k < vectors_.count; ++k) {
            if (starts_[k] != given.data) continue;
            const Operand& known = vectors_.items[k];
            if (!is_same_memory(known, given)) continue;
            if (known.order != given.order)
                require_same_size(call, known, {name, nullptr, given.size, 0, 0, given.type, given.order});
            return static_cast<std::uint8_t>(k);
        }
        if (vectors_.count == most_vectors)
            throw InvalidArgument{call, text(name, " is a 17th vector, and a fusion may have ", most_vectors)};
        starts_[vectors_.count] = given.data;
        Operand& added = vectors_.items[vectors_.count++] = given;
        added.name = name;
        return fusion.add(added);
    }

    Counted<Operand, most_vectors> vectors_;
    std::array<const void*, most_vectors> starts_;  // their `data`, where a search finds it sooner
};

}  // namespace

FutureHandle entry::fuse(const Call& call, const FusedUpdates& updates, const FusedSums& sums, bool as_complex) {
    const GlobalScope scope{call};
    if (sums.count == 0 && updates.count != 0)
        throw InvalidArgument{call.name, "updates with no sums have no result to wait for; call it without one"};
    using enum Fusion::Results;
    return Reader{call, updates, sums}.fusion.reduce(as_complex ? by_complex_sum : by_sum);
}

void entry::fuse_updates(const Call& call, const FusedUpdates& updates) {
    Reader{call, updates, {}}.fusion.update();
}

}  // namespace sumac::detail
