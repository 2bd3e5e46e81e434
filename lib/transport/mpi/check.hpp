// Turns MPI's status codes into exceptions.
#pragma once

#include <array>

#include <mpi.h>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::mpi {

inline void check(const char* what, int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> words{};
    int length = 0;
    MPI_Error_string(status, words.data(), &length);
    throw RankError{"mpi", detail::text(what, " failed: ", words.data())};
}

}  // namespace sumac::mpi
