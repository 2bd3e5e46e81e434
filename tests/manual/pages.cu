// Gives each sample of the topic pages the variables that it speaks of.
#include <README_1_top.inc>

// NOLINTBEGIN(readability-non-const-parameter)
using Gpu = sumac::Reducer<sumac::Cuda>;
using Vector = sumac::Buffer<double>;
using Grid3 = cuda::std::mdspan<double, cuda::std::dextents<std::int64_t, 3>>;

#include <docs/guides/functors_2_top.inc>
#include <docs/guides/graphs_2_top.inc>
#include <docs/guides/kernels_1_top.inc>
#include <docs/guides/solvers_5_top.inc>
#include <docs/guides/stencils_2_top.inc>

struct Term {
    SUMAC_HOST_DEVICE double operator()(std::int64_t /*i*/) const { return 1; }
};

void core(Gpu& reducer, cudaStream_t stream, const std::vector<double>& host_vector, std::span<double> values,
          int offset) {
    static_assert(sumac::Operation<Hull>);
#include <docs/reference/core_1.inc>
#include <docs/reference/core_2.inc>
}

void functors(Gpu& reducer, std::int64_t n, double a, const double* x, double* y) {
#include <docs/guides/functors_1.inc>
}

void threads() {
#include <docs/guides/threads_1.inc>
}

void accuracy(Gpu& reducer, sumac::Accuracy chosen, std::int64_t n, Term functor) {
#include <docs/guides/accuracy_1.inc>
}

void accuracy(Gpu& gpu, Vector& x_device, Vector& y_device, sumac::Reducer<sumac::Cpu>& cpu, Vector& x_host,
              Vector& y_host) {
#include <docs/guides/accuracy_2.inc>
}

void vectors(Gpu& reducer, double alpha, double rr_old, Vector& p, Vector& ap, Vector& x, Vector& r) {
#include <docs/reference/vectors_1.inc>
}

void solvers(Gpu& reducer, Vector& xs, Vector& rs, Vector& ps, Vector& ss, Vector& ts, Vector& r0s, double alpha,
             double omega, double rho) {
#include <docs/guides/solvers_1.inc>
}

void solvers(Gpu& reducer, Vector& xs, Vector& rs, const Spinors& field) {
#include <docs/guides/solvers_2.inc>
    static_cast<void>(sumac::norm(reducer, field));
}

void solvers(Gpu& reducer, std::vector<Vector>& residuals, Vector& all, const std::vector<double>& alphas) {
#include <docs/guides/solvers_3.inc>
}

void solvers(Gpu& reducer, sumac::Batch<double>& ap, sumac::Batch<double>& r, Vector& last, Vector& squares,
             double limit) {
#include <docs/guides/solvers_4.inc>
}

void graphs(Gpu& reducer, double* rr, double* new_rr, double* p_ap, Vector& p, Vector& ap, Vector& x, Vector& r) {
#include <docs/guides/graphs_1.inc>
}

void graphs(Gpu& reducer, std::int64_t n, const double* rr, double* alpha, Term functor) {
#include <docs/guides/graphs_2.inc>
}

void graphs(cudaStream_t stream, void (*iterate)(), void (*show)(std::int64_t, double), Vector& r, double limit,
            cudaGraph_t graph) {
#include <docs/guides/graphs_3.inc>
#include <docs/guides/graphs_4.inc>
}

__global__ void both(sumac::ReduceArg<sumac::Sum<double>> sum, sumac::ReduceArg<sumac::Max<double>> max,
                     const double* x);

void kernels(Gpu& reducer, dim3 grid, dim3 block, int blocks, const double* x, int length, sumac::Sum<double> op) {
    const auto start = [](auto /*arg*/) {};
#include <docs/guides/kernels_1.inc>
#include <docs/guides/kernels_2.inc>
#include <docs/guides/kernels_4.inc>
}

__global__ void kernels(sumac::ReduceArg<sumac::Sum<double>> arg, sumac::Sum<double> op, double term, double* by_site,
                        int index) {
#include <docs/guides/kernels_3.inc>
}

void labeling(Gpu& reducer, sumac::Buffer<bool>& mask, sumac::Buffer<int>& numbers, Vector& field, int height,
              int width) {
#include <docs/guides/labeling_1.inc>
}

void measures(Gpu& reducer, cuda::std::mdspan<int, cuda::std::dextents<int, 2>> labels, std::int64_t count,
              cuda::std::mdspan<float, cuda::std::dextents<int, 2>> masses) {
#include <docs/guides/labeling_2.inc>
}

void many(Gpu& reducer, const std::vector<Vector>& basis, Vector& v, double* data, int nt, int nz, int ny, int nx) {
#include <docs/guides/many_1.inc>
#include <docs/guides/many_3.inc>
}

void many(Gpu& reducer, const float* data, const double* dz, const bool* wet, int nz, int ny, int nx) {
#include <docs/guides/many_2.inc>
}

void many(Gpu& reducer, std::int64_t n, int width, const double* x, const double* basis) {
#include <docs/guides/many_4.inc>
}

void stencils(Gpu& reducer, Vector& u, Vector& v, int height, int width, int pitch) {
#include <docs/guides/stencils_1.inc>
}

void stencils(Gpu& reducer, Grid3 in, Grid3 out) {
#include <docs/guides/stencils_2.inc>
}
// NOLINTEND(readability-non-const-parameter)
