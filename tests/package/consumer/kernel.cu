// A solver's own lambda and kernel.
#include <cstdio>

#include <sumac/sumac.hpp>

__global__ void squares(sumac::ReduceArg<sumac::Sum<double>> arg) {
    arg.reduce(sumac::Product{threadIdx.x, threadIdx.x});
}

int main() {  // NOLINT(bugprone-exception-escape)
    sumac::Reducer cpu{sumac::Cpu{}};
    const auto square = [] __host__ __device__(std::int64_t i) { return sumac::Product{i, i}; };
    std::printf("cpu %g\n", sumac::reduce(cpu, 4, sumac::Sum<double>{}, square).get());
    if (!sumac::cuda_available()) return 0;

    sumac::Reducer gpu{sumac::Cuda{}};
    const auto total = gpu.launch(sumac::Sum<double>{}, {.blocks = 1},
                                  [](auto arg) { squares<<<1, 4, arg.shared_bytes(), arg.stream()>>>(arg); });
    std::printf("cuda %g\n", total.get());
}
