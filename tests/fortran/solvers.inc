! One trial of the solvers' calls on `a`, `b`, `c` and `d`, which take the same steps as cpp_calls.cpp.
complex(real64) :: found(17), cpp(17)
real(real64) :: sums(4)
integer :: n(3)

n = draw_shape()
call draw(a, n)
call draw(b, n)
call draw(c, n)
call draw(d, n)
packed = [a, b, c, d]
call cpp_calls("solvers" // c_null_char, packed, size(packed), storage_size(a) / 8, parts, cpp)

call sumac_axpy(0.3_real64, a, b, on)
call sumac_axpby(-1.7_real64, b, 0.1_real64, c, on)
call sumac_scale(3, d, on)
call sumac_cg_direction(0.7_real64, -0.2_real64, a, b, c, on)
call sumac_axpy_norm_squared(0.9_real64, c, d, sums(1), on)
call sumac_axpby_norm_squared(1.1_real64, d, -0.6_real64, a, sums(2), on)
call sumac_subtract_norm_squared(a, b, c, sums(3), on)
call sumac_axpy_dot(-0.4_real64, a, b, d, list(1), on)
found(:4) = [complex(real64) :: sums(:3), list(1)]
call sumac_cg_step(0.35_real64, a, b, c, d, sums(:2), on)
call sumac_dot_with_norms(c, d, list, on)
found(5:9) = [complex(real64) :: sums(:2), list]
call sumac_cg_three_sums(a, b, c, sums(:3), on)
found(10:12) = sums(:3)
call sumac_cg_four_sums(d, c, b, sums, on)
found(13:16) = sums
call sumac_heavy_quark_residual(a, d, merge(3, 1, mod(size(a), 3) == 0), sums(1), on)
found(17) = sums(1)
call check_bits(found, cpp, "fused sums have the bits of C++")
call check(gaps_are_intact(), "nothing round a section is written")

call draw(lists, [size(a), 1, 4])
lists(:, 1, :) = reshape([a, b, c, d], [size(a), 4])
call sumac_block_axpy(reshape([0.1_real64, 0.3_real64, 0.2_real64, 0.4_real64], [2, 2]), lists(:, :, :2), &
                      lists(:, :, 3:), on)
call check_bits(cmplx([lists], kind=real64), cmplx(packed, kind=real64), "updates have the bits of C++")

call sumac_copy(a, b, on)
call sumac_fill(2, a, on)
call check_bits(cmplx([b, a - 2], kind=real64), cmplx([packed(:size(a)), 0 * packed(:size(a))], kind=real64), &
                "copy and fill")
