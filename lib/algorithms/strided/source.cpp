// The loops that gather and widen the numbers of a block, for each stored type.
#include "algorithms/strided/source.hpp"

#include <algorithm>
#include <bit>

#include <sumac/detail/cpu/instructions.hpp>
#include <sumac/detail/cpu/prefetch.hpp>

#include "base/types.hpp"

namespace sumac::detail {

Source source_of(const char* call, const ArrayView* array, Storage storage) {
    if (array == nullptr) return {};
    const TypeFacts& facts = require_type(call, array->origin);
    return {static_cast<const std::byte*>(array->origin.data), part_type(array->origin.type),
            static_cast<std::uint16_t>(facts.bytes / facts.parts), storage};
}

IndexBlock::IndexBlock(const FlatIndex& index, const Digit* digits, const Offsets& origin, std::int64_t begin, int size)
    : step_{digits[index.first].stride},
      size_{size},
      run_{static_cast<int>(std::min<std::int64_t>(index.run(digits), most))},
      first_run_{static_cast<int>(std::min<std::int64_t>(index.run(digits) - (begin % index.run(digits)), size))} {
    starts_[0] = origin + index.locate(digits, begin);
    for (int done = first_run_, k = 1; done < size; done += run_)
        starts_[k++] = origin + index.locate(digits, begin + done);
}

template <class Visit>
void IndexBlock::each_run(const Visit& visit) const {
    for (int done = 0, k = 0; done < size_; ++k) {
        const int count = std::min(k == 0 ? first_run_ : run_, size_ - done);
        visit(starts_[k], done, count);
        done += count;
    }
}

template <class Value, class Keep>
void IndexBlock::gather(const Source& source, std::uint64_t Offsets::* member, std::uint64_t ahead, Value* row,
                        const Keep& keep) const {
    const auto step = static_cast<std::int64_t>(step_.*member);
    widen_into(std::span{row, row + size_}, source, [&](const auto& load) {
        run_with(widest_instructions(), [&] {
            each_run([&](const Offsets& at, int done, int count) {
                const auto* const start = source.at<std::byte>(at.*member + ahead);
                Value* __restrict const to = row + done;
                if (step == source.bytes) {
                    prefetch_after(start, most * step, count * step);
                    for (int i = 0; i < count; ++i) to[i] = keep(done + i, load(start, i));
                } else {
                    for (int i = 0; i < count; ++i) to[i] = keep(done + i, load(start + (i * step), 0));
                }
            });
        });
    });
}

template <class Value>
const Value* IndexBlock::stage(const Source& source, std::uint64_t Offsets::* member, Value* row,
                               std::uint64_t ahead) const {
    if (step_.*member == source.bytes && first_run_ == size_ && source.type == type_of<Value>() && source.is_plain())
        return source.at<Value>(starts_[0].*member + ahead);
    gather(source, member, ahead, row, [](int /*i*/, Value number) { return number; });
    return row;
}

template const double* IndexBlock::stage(const Source&, std::uint64_t Offsets::*, double*, std::uint64_t) const;
template const std::uint64_t* IndexBlock::stage(const Source&, std::uint64_t Offsets::*, std::uint64_t*,
                                                std::uint64_t) const;

const double* IndexBlock::stage_where(const std::uint64_t* mask, const Source& source, std::uint64_t Offsets::* member,
                                      double* row, std::uint64_t ahead) const {
    if (mask == nullptr) return stage(source, member, row, ahead);
    // With a choice of doubles, the compiler would keep a branch.
    gather(source, member, ahead, row, [mask](int i, double number) {
        return std::bit_cast<double>(std::bit_cast<std::uint64_t>(number) & (mask[i] != 0 ? UINT64_MAX : 0));
    });
    return row;
}

void IndexBlock::stage_results(std::uint64_t* row) const {
    each_run([row, step = step_.result](const Offsets& at, int done, int count) {
        for (int i = 0; i < count; ++i) row[done + i] = at.result + (i * step);
    });
}

}  // namespace sumac::detail
