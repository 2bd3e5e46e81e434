// Logical and bitwise operations.
#pragma once

#include <sumac/host_device.hpp>
#include <sumac/scalar.hpp>

namespace sumac {

/// Whether every `bool` term is true.
struct LogicalAnd {
    SUMAC_HOST_DEVICE static bool identity() { return true; }
    SUMAC_HOST_DEVICE static bool join(bool a, bool b) { return a && b; }
};

/// Whether any `bool` term is true.
struct LogicalOr {
    SUMAC_HOST_DEVICE static bool identity() { return false; }
    SUMAC_HOST_DEVICE static bool join(bool a, bool b) { return a || b; }
};

/// Whether an odd number of `bool` terms is true.
struct LogicalXor {
    SUMAC_HOST_DEVICE static bool identity() { return false; }
    SUMAC_HOST_DEVICE static bool join(bool a, bool b) { return a != b; }
};

/// The bits that are set in every term.
template <Integer T>
struct BitAnd {
    SUMAC_HOST_DEVICE static T identity() { return static_cast<T>(-1); }
    SUMAC_HOST_DEVICE static T join(T a, T b) { return static_cast<T>(a & b); }
};

/// The bits that are set in any term.
template <Integer T>
struct BitOr {
    SUMAC_HOST_DEVICE static T identity() { return 0; }
    SUMAC_HOST_DEVICE static T join(T a, T b) { return static_cast<T>(a | b); }
};

/// The bits that are set in an odd number of terms.
template <Integer T>
struct BitXor {
    SUMAC_HOST_DEVICE static T identity() { return 0; }
    SUMAC_HOST_DEVICE static T join(T a, T b) { return static_cast<T>(a ^ b); }
};

}  // namespace sumac
