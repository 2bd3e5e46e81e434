// Every operation that Sumac provides.
#pragma once

#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/detail/ops/extrema.hpp>
#include <sumac/detail/ops/logic.hpp>
#include <sumac/detail/ops/multiply.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/subtotal.hpp>
#include <sumac/detail/ops/sum.hpp>
