// Gives each sample of the topic pages the variables that it speaks of.
#include <README_1_top.inc>

// NOLINTBEGIN(readability-non-const-parameter)
using Gpu = sumac::Reducer<sumac::Cuda>;
using Vector = sumac::Buffer<double>;
using Grid3 = cuda::std::mdspan<double, cuda::std::dextents<std::int64_t, 3>>;

#include <api_4_top.inc>
#include <graphs_2_top.inc>
#include <kernels_1_top.inc>
#include <stencils_2_top.inc>

struct Term {
    SUMAC_HOST_DEVICE double operator()(std::int64_t /*i*/) const { return 1; }
};

void api(Gpu& reducer, cudaStream_t stream, const std::vector<double>& host_vector, std::span<double> values,
         int offset) {
    static_assert(sumac::Operation<Hull>);
#include <api_1.inc>
#include <api_2.inc>
}

void api(Gpu& reducer, std::int64_t n, double a, const double* x, double* y) {
#include <api_3.inc>
}

void threads() {
#include <threads_1.inc>
}

void accuracy(Gpu& reducer, sumac::Accuracy chosen, std::int64_t n, Term functor) {
#include <accuracy_1.inc>
}

void accuracy(Gpu& gpu, Vector& x_device, Vector& y_device, sumac::Reducer<sumac::Cpu>& cpu, Vector& x_host,
              Vector& y_host) {
#include <accuracy_2.inc>
}

void blas(Gpu& reducer, double alpha, double rr_old, Vector& p, Vector& ap, Vector& x, Vector& r) {
#include <blas_1.inc>
}

void graphs(Gpu& reducer, double* rr, double* new_rr, double* p_ap, Vector& p, Vector& ap, Vector& x, Vector& r) {
#include <graphs_1.inc>
}

void graphs(Gpu& reducer, std::int64_t n, const double* rr, double* alpha, Term functor) {
#include <graphs_2.inc>
}

void graphs(cudaStream_t stream, void (*iterate)(), void (*show)(std::int64_t, double), Vector& r, double limit,
            cudaGraph_t graph) {
#include <graphs_3.inc>
#include <graphs_4.inc>
}

__global__ void both(sumac::ReduceArg<sumac::Sum<double>> sum, sumac::ReduceArg<sumac::Max<double>> max,
                     const double* x);

void kernels(Gpu& reducer, dim3 grid, dim3 block, int blocks, const double* x, int length, sumac::Sum<double> op) {
    const auto start = [](auto /*arg*/) {};
#include <kernels_1.inc>
#include <kernels_2.inc>
#include <kernels_4.inc>
}

__global__ void kernels(sumac::ReduceArg<sumac::Sum<double>> arg, sumac::Sum<double> op, double term, double* by_site,
                        int index) {
#include <kernels_3.inc>
}

void labeling(Gpu& reducer, sumac::Buffer<bool>& mask, sumac::Buffer<int>& numbers, Vector& field, int height,
              int width) {
#include <labeling_1.inc>
}

void many(Gpu& reducer, const std::vector<Vector>& basis, Vector& v, double* data, int nt, int nz, int ny, int nx) {
#include <many_1.inc>
#include <many_2.inc>
}

void many(Gpu& reducer, std::int64_t n, int width, const double* x, const double* basis) {
#include <many_3.inc>
}

void stencils(Gpu& reducer, Vector& u, Vector& v, int height, int width, int pitch) {
#include <stencils_1.inc>
}

void stencils(Gpu& reducer, Grid3 in, Grid3 out) {
#include <stencils_2.inc>
}
// NOLINTEND(readability-non-const-parameter)
