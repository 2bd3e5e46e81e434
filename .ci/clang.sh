# shellcheck shell=bash
# How the lint and the sanitizers call clang. It reads the host side of a CUDA source in one pass, where nvcc takes
# three, and it can start every source from precompiled system headers.
cuda=$(dirname "$(dirname "$(command -v nvcc)")")

# Sets `language` to the flags for files with the suffix of $1, and `precompiled` to their header in the folder $2.
choose_language() {
    language=(-x c++ -fopenmp -isystem "$cuda/include")
    precompiled=$2/cpp.pch
    if [[ $1 == *.cu || $1 == *.cuh ]]; then
        language=(-x cuda --cuda-path="$cuda" --cuda-gpu-arch=sm_90 --cuda-host-only -Wno-unknown-cuda-version)
        precompiled=$2/cu.pch
    fi
    language+=(-std=c++20 -fPIC -isystem "$cuda/include/cccl")
}

# Precompiles the system headers into the folder $1. The other arguments are flags that their users must pass too.
precompile() {
    local folder=$1 suffix
    shift
    mkdir -p "$folder"
    for suffix in .cpp .cu; do
        choose_language "$suffix" "$folder"
        clang++-22 "${language[@]}" "$@" -S -Xclang -emit-pch -fpch-instantiate-templates .ci/system.hpp -o "$precompiled"
    done
}
