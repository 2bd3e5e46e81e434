// A reducer that several threads, or its own functor, try to use at once.
#include <atomic>
#include <thread>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(SharedReducersLarge, Everywhere);
SUMAC_SUITE(SharedReducers, Everywhere);

TYPED_TEST(SharedReducersLarge, EachOfTwoThreadsGetsItsSumOrAnErrorThatSaysWhy) {
    const auto x = this->buffer(counting(40'000));
    std::atomic<int> sums = 0;
    const auto work = [&](std::int64_t n) {
        while (sums < 2000) {
            try {
                ASSERT_EQ(sum(this->reducer(), x.data(), n, Accuracy::exact).get(), triangle(n));
                ++sums;
            } catch (const InvalidArgument& error) {
                ASSERT_NE(std::string{error.what()}.find("in use, by another thread"), std::string::npos);
                std::this_thread::sleep_for(std::chrono::microseconds{n / 500});
            }
        }
    };
    const std::jthread other{work, 40'000};
    work(25'000);
}

TYPED_TEST(SharedReducers, AnyThreadMayReadAndDropReadyFuturesWhileTheReducerIsInUse) {
    const auto x = this->buffer(counting(100));
    std::vector<Future<double>> futures(200);
    for (auto& future : futures) future = sum(this->reducer(), x);
    this->reducer().synchronize();
    const std::jthread other{[&] {
        for (auto& future : futures) {
            for (int i = 0; i < 50; ++i) ASSERT_EQ(future.get(), 5050);
            future = {};
        }
    }};
    for (int i = 0; i < 200; ++i) ASSERT_EQ(sum(this->reducer(), x.data(), i % 100).get(), triangle(i % 100));
}

TYPED_TEST(SharedReducers, AGraphRefusesToRunOnceItsReducerIsGone) {
    const auto x = this->buffer(counting(100));
    auto reducer = std::make_unique<Reducer<typename TypeParam::Backend>>(this->new_reducer());
    Graph graph{*reducer, [&, used = reducer.get()] { sum(*used, x); }};
    graph.launch();
    reducer.reset();
    EXPECT_TRUE(throws<InvalidArgument>("the reducer is gone", [&] { graph.launch(); }));
}

TEST(FunctorsAndReducers, AFunctorMayUseAnyButItsOwn) {
    const auto x = counting(20'000);
    for (const int threads : {1, 3}) {
        Reducer reducer{Cpu{threads}};
        const auto earlier = sum(reducer, x);
        const auto nested = [&](const auto& inner) {
            const auto term = [&](std::int64_t i) { return i % 1000 == 999 ? inner() : 0; };
            return reduce(reducer, 8000, Sum<double, Accuracy::exact>{}, term).get();
        };
        EXPECT_TRUE(throws<InvalidArgument>("by the call that runs this functor",
                                            [&] { nested([&] { return sum(reducer, x, Accuracy::exact).get(); }); }));
        EXPECT_EQ(nested([&] { return earlier.get(); }), 8 * triangle(20'000));
        const auto on_another = [&] {
            Reducer another{Cpu{threads}};
            return sum(another, x).get();
        };
        EXPECT_EQ(nested(on_another), 8 * triangle(20'000));
    }
}

}  // namespace
