# shellcheck shell=bash
# What .ci/run and .ci/toolchains share.

install_debian() {
    dpkg -s "$@" >/dev/null 2>&1 && return
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# Prints the exact results of the example $1, which the other arguments start. Every build must print the same.
exact_digits() {
    local -A problem=([poisson]='--size 100' [lattice_qcd]='--lattice 4x4x4x8 --kappa 0.12')
    local -A must_print=([poisson]='^iterations' [lattice_qcd]='^pion')
    local digits
    # shellcheck disable=SC2086
    digits=$("${@:2}" --backend cpu --accuracy exact ${problem[$1]}) || return
    grep -q "${must_print[$1]}" <<<"$digits" && echo "$digits"
}

# Cross-builds the examples that follow for Arm in the folder $2, without CUDA. Under qemu, each must print the digits
# that it does in the build $1.
check_arm() {
    local native=$1 folder=$2 example
    shift 2
    install_debian g++-aarch64-linux-gnu qemu-user python3-pip
    if aarch64-linux-gnu-g++ -E -x c++ -include cuda_runtime_api.h /dev/null >/dev/null 2>&1; then
        echo "the cross compiler can see CUDA's headers, which would hide a use of them" >&2
        return 1
    fi
    cmake -S . -B "$folder" --toolchain cmake/aarch64.cmake -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
    cmake --build "$folder" --parallel "$(nproc)" --target "$@"
    for example; do
        exact_digits "$example" "$native/bin/$example" >"$folder/$example.native"
        exact_digits "$example" qemu-aarch64 -L /usr/aarch64-linux-gnu "$folder/bin/$example" >"$folder/$example.arm"
        diff "$folder/$example".{native,arm}
    done
    expect_neon "$folder" libsumac_norm_squared.a run_baseline
    expect_neon "$folder" 'exact_lanes.*o' absorb_in_window
}

# Fails unless, in the file named $2 within the folder $1, a function with $3 in its name adds NEON's pairs of doubles.
expect_neon() {
    find "$1" -name "$2" -exec aarch64-linux-gnu-objdump -d {} + |
        awk -v name="$3" '/>:$/ { inside = index($0, name) } inside && /\t(fadd|fmla)\tv[0-9]+[.]2d/ { found = 1 }
                          END { exit !found }' && return
    echo "$1: $3 in $2 has no NEON arithmetic" >&2
    return 1
}
