// Makes a SUNDIALS vector in both ways, and checks their dot.
#include <vector>

#include <sumac/buffer.hpp>
#include <sumac/sundials.hpp>

namespace {

template <class B>
bool dot_is_right(B backend) {
    sundials::Context context;
    sumac::Reducer reducer{backend};
    sumac::Buffer<double> memory{backend, {4.0, 5.0, 6.0}};
    const auto x = sumac::sundials::make_vector(reducer, 3, context);
    const auto y = sumac::sundials::wrap(reducer, memory, context);
    sumac::sundials::copy_from(x.get(), std::vector{1.0, 2.0, 3.0});
    return N_VDotProd(x.get(), y.get()) == 32;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
    return dot_is_right(sumac::Cpu{}) && (!sumac::cuda_available() || dot_is_right(sumac::Cuda{})) ? 0 : 1;
}
