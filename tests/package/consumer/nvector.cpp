// A dot that SUNDIALS takes on Sumac's vector.
#include <cstdio>
#include <vector>

#include <sumac/sundials.hpp>

/// The suite links SUNDIALS statically where it can, and this program links its shared libraries.
bool clone_that_fails_is_null(N_Vector x) {
    x->ops->nvclone = [](N_Vector /*original*/) -> N_Vector { return nullptr; };
    return N_VClone(x) == nullptr && (SUNDIALS_VERSION_MAJOR >= 7 || N_VCloneVectorArray(2, x) == nullptr);
}

template <class Backend>
void show_dot(Backend backend, const char* name) {
    sundials::Context context;
    sumac::Reducer reducer{backend};
    const auto x = sumac::sundials::make_vector(reducer, 3, context);
    sumac::sundials::copy_from(x.get(), std::vector{1.0, 2.0, 3.0});
    if (!clone_that_fails_is_null(x.get())) return;
    std::printf("%s %g\n", name, N_VDotProd(x.get(), x.get()));
}

int main() {  // NOLINT(bugprone-exception-escape)
    show_dot(sumac::Cpu{}, "cpu");
    if (sumac::cuda_available()) show_dot(sumac::Cuda{}, "cuda");
}
