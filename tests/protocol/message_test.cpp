// The arithmetic of headers, and of exact sums on their way between ranks.
#include <random>
#include <typeinfo>

#include <gtest/gtest.h>

#include <sumac/detail/runtime/pack_step.hpp>

#include "runtime/ranks/fingerprint.hpp"
#include "runtime/ranks/message.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Unrounded = UnroundedSum<double, Accuracy::exact>;

MessageHeader header_of(const char* call, std::int64_t count) {
    return fingerprint_of(OpEraser<Unrounded, InOrder>{{}, {count}}.erased(call));
}

void add_to(MessageHeader& total, const MessageHeader& header, int times) {
    for (int i = 0; i < times; ++i)
        add_words(reinterpret_cast<const std::byte*>(&header), reinterpret_cast<std::byte*>(&total), header_words);
}

TEST(Headers, OneOddRankAmongTheMostIsFoundAndNamed) {
    constexpr int ranks = MessageHeader::most_ranks;
    const MessageHeader usual = header_of("N_VWrmsNormMaskVectorArray", INT32_MAX);
    MessageHeader total;
    add_to(total, usual, ranks - 1);
    MessageHeader agreed = total;
    add_to(agreed, usual, 1);
    EXPECT_FALSE(agreed.verdict(ranks).failed());

    const MessageHeader odd = header_of("dot", 1);
    add_to(total, odd, 1);
    EXPECT_TRUE(total.verdict(ranks).is_lost());
    EXPECT_EQ(describe_loss(odd, total),
              "the ranks disagree: this one called dot (1 result, exact), and 2097150 others called "
              "N_VWrmsNormMaskVectorArray (2147483647 results, exact)");
}

TEST(Headers, CountsWhoseMeanIsOneOfThemAreStillADisagreement) {
    MessageHeader total;
    for (const int count : {1, 2, 3}) add_to(total, header_of("sum", count), 1);
    EXPECT_TRUE(total.verdict(3).is_lost());
    EXPECT_TRUE(describe_loss(header_of("sum", 2), total).ends_with("the others made several different calls"));
}

TEST(Headers, ATypeInAnUnnamedNamespaceHasOneHashWithEachCompiler) {
    EXPECT_EQ(hash_type_name("N12_GLOBAL__N_17ModularE"),
              hash_type_name("N31_GLOBAL__N__5d1c_4_a_cu_0f9e21b7ModularE"));
    EXPECT_NE(hash_type_name("N12_GLOBAL__N_17ModularE"), hash_type_name("N12_GLOBAL__N_17ModulusE"));
}

/// Limbs as full as a kernel may leave them.
ExactSum full_sum(std::mt19937_64& random) {
    ExactSum sum;
    for (int k = first_limb; k < limb_count - 12; ++k) limbs_of(sum)[k] = static_cast<Limb>(random()) >> 3;
    return sum;
}

TEST(ExactPayloads, SurviveAnyNumberOfJoinsInEitherMessage) {
    std::mt19937_64 random{1};
    for (const std::int64_t count : {4, 5}) {
        const OpEraser<Unrounded, InOrder> eraser{{}, {count}};
        const ErasedOp op = eraser.erased("test");
        std::vector<ExactSum> sums(count);
        for (ExactSum& sum : sums) sum = full_sum(random);
        Message message;
        message.prepare(op, fingerprint_of(op));
        message.pack(std::as_bytes(std::span{sums}));
        EXPECT_EQ(message.is_wide(), count == 5);

        // As a tree of 2^20 ranks would.
        const Allreduce allreduce = message.is_wide() ? message.second() : message.first();
        for (int level = 0; level < 20; ++level) {
            const std::vector twin(allreduce.words.begin(), allreduce.words.end());
            allreduce.join(allreduce.closure, std::as_bytes(std::span{twin}).data(),
                           std::as_writable_bytes(allreduce.words).data());
            for (ExactSum& sum : sums) sum.merge(sum);
        }
        std::vector<ExactSum> found(count);
        message.unpack(std::as_writable_bytes(std::span{found}).data());
        EXPECT_TRUE(found == sums) << count;
    }
}

TEST(ExactPayloads, CarryingForAStreamKeepsTheSumAndLeavesRoom) {
    std::mt19937_64 random{2};
    for (int trial = 0; trial < 100; ++trial) {
        const ExactSum sum = full_sum(random);
        ExactSum small;
        for (int k = 0; k < limb_count; ++k) {
            limbs_of(small)[k] = carried(limbs_of(sum), k);
            ASSERT_LT(std::abs(limbs_of(small)[k]), 1 << 27);
        }
        EXPECT_TRUE(small == sum);
    }
}

}  // namespace
