// Makes the C API's reducers that go through NCCL.
#include <sumac/sumac_nccl.h>

#include <sumac/nccl.hpp>

#include "bindings/c/handles.hpp"
#include "bindings/c/status.hpp"

using namespace sumac::c;

sumac_status sumac_nccl_reducer_create(ncclComm_t comm, const sumac_reducer_options* options, sumac_reducer** reducer) {
    return create_reducer(__func__, options, reducer, [&] { return sumac::nccl::communicator(comm); });
}

sumac_status sumac_nccl_reducer_create_over(sumac_reducer* ranks, const sumac_reducer_options* options,
                                            sumac_reducer** reducer) {
    return create_reducer(__func__, options, reducer, [&] {
        const auto& others = required("ranks", ranks).used->options().communicator;
        if (!others) refuse("ranks is a reducer with no communicator");
        return sumac::nccl::communicator(others);
    });
}
