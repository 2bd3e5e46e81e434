// Buffers on both back ends.
#include <array>

#include <sumac/buffer.hpp>
#include <sumac/error.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Buffers, BothBackends);
SUMAC_SUITE(BuffersMisuse, BothBackends);

TYPED_TEST(Buffers, StartAsZerosEvenInReusedMemory) {
    constexpr int n = 300'001;
    EXPECT_EQ(this->buffer(std::vector(n, 7.0)).size(), n);
    EXPECT_EQ((Buffer<double>{this->backend, n}.to_vector()), std::vector(n, 0.0));
}

TYPED_TEST(Buffers, CopyInAndOutAtAnOffset) {
    Buffer values{this->backend, std::vector{1, 2, 3, 4, 5}};
    values.copy_from(std::array{8, 9}, 3);
    std::array<int, 2> middle{};
    values.copy_to(middle, 2);
    EXPECT_EQ(middle, (std::array{3, 8}));
    EXPECT_EQ(values.to_vector(), (std::vector{1, 2, 3, 8, 9}));
}

TYPED_TEST(Buffers, ABracedListIsTheirContents) {
    EXPECT_EQ((Buffer<int>{this->backend, {5}}.to_vector()), std::vector{5});
    EXPECT_EQ((Buffer<bool>{this->backend, {true, false}}.to_vector()), (std::vector{true, false}));
}

TYPED_TEST(Buffers, AMoveLeavesTheSourceEmpty) {
    auto first = this->buffer({1.0, 2.0});
    const auto second = std::move(first);
    EXPECT_EQ(second.to_vector(), (std::vector{1.0, 2.0}));
    EXPECT_TRUE(first.to_vector().empty());  // NOLINT(bugprone-use-after-move)
}

TYPED_TEST(Buffers, ACopyPastTheEndWritesNothing) {
    auto values = this->buffer({1.0, 2.0});
    const std::array more{7.0, 7.0};
    EXPECT_TRUE(throws<InvalidArgument>("2 elements from offset 1 do not fit a buffer of 2",
                                        [&] { values.copy_from(more, 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("offset -1", [&] { values.copy_from(more, -1); }));
    EXPECT_EQ(values.to_vector(), (std::vector{1.0, 2.0}));
}

TYPED_TEST(BuffersMisuse, ImpossibleSizesAreErrors) {
    const auto make = [&](std::int64_t size) { return Buffer<double>{this->backend, size}; };
    EXPECT_TRUE(throws<InvalidArgument>("the size is -1", [&] { make(-1); }));
    EXPECT_TRUE(throws<OutOfMemory>("more than any memory holds", [&] { make(std::int64_t{1} << 61); }));
    EXPECT_TRUE(throws<OutOfMemory>("allocating 9007199254740992 bytes", [&] { make(std::int64_t{1} << 50); }));
    EXPECT_EQ(make(3).size(), 3);
}

}  // namespace
