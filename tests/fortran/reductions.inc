! One trial of the reductions on `x` and `y`, which have one of the types. Quadruple precision has every sum exactly.
logical, pointer :: wet(:, :, :)
integer, pointer :: keys(:, :, :)
complex(quad), allocatable :: wide(:, :, :), products(:, :, :)
complex(real64) :: cpp(9)
integer :: n(3), k, at(3), count_of_keys

n = draw_shape()
call draw(x, n)
call draw(y, n)
call draw(wet, n)
call draw(keys, n)
count_of_keys = merge(3000, 5, below(3) == 0)
keys = 1 + mod(3 * keys, count_of_keys)
allocate (wide(n(1), n(2), n(3)), products(n(1), n(2), n(3)))
wide(:, :, :) = x
products(:, :, :) = conjg(wide) * y

packed = [x, y, x, y]
call cpp_calls("reductions" // c_null_char, packed, size(packed), storage_size(x) / 8, parts, cpp)
call check_bits([complex(real64) :: sumac_sum(x, reducer=on), sumac_dot(x, y, reducer=on), &
                 sumac_dot(x, y, reducer=on, conjugate=.false.), sumac_norm_squared(x, reducer=on)], cpp(:4), &
                "sums have the bits of C++")
call check_bits([complex(real64) :: sumac_norm(x, reducer=on), sumac_norm1(x, reducer=on), &
                 sumac_max_abs(x, reducer=on), sumac_max_deviation(x, y, reducer=on)], cpp(5:8), &
                "norms have the bits of C++")
at = sumac_maxloc_abs(x, reducer=on)
call check(merge(at(1) - 1 + n(1) * (at(2) - 1 + n(2) * (at(3) - 1)), -1, size(x) > 0) == nint(real(cpp(9))), &
           "the greatest magnitude is where C++ finds it")
call check_bits(cpp(:4), rounded([sum(wide), sum(products), sum(wide * y), sum(wide * conjg(wide))]), &
                "sums are those of quadruple precision")

call sumac_sum_over(x, [2, 1], list(:n(3)), reducer=on)
call check_bits(cmplx(list(:n(3)), kind=real64), rounded(sum(sum(wide, 1), 1)), "sums of layers")
call sumac_sum_over(x, 2, matrix(n(1):1:-1, :n(3)), reducer=on)
call check_bits(cmplx([matrix(n(1):1:-1, :n(3))], kind=real64), rounded([sum(wide, 2)]), "a result may be a section")
call sumac_gram(x, matrix(:n(3), :n(3)), reducer=on)
call check_bits(cmplx([matrix(:n(3), :n(3))], kind=real64), block_dots(wide, wide), "a Gram matrix")
k = min(2, n(3) + 1)
call sumac_block_dot(x, y(:, :, k:), matrix(:n(3), k:n(3)), reducer=on)
call check_bits(cmplx([matrix(:n(3), k:n(3))], kind=real64), block_dots(wide, cmplx(y(:, :, k:), kind=quad)), &
                "block dots")
call sumac_keyed_sums(x, keys, list(:count_of_keys), reducer=on)
call check_bits(cmplx(list(:count_of_keys), kind=real64), sums_by_key(wide, keys, count_of_keys), "sums by key")

! What a mask leaves out may be anything.
where (.not. wet)
  wide = 0
  products = 0
  x = 0
  y = 0
end where
packed = [x, y, x, y]
call cpp_calls("reductions" // c_null_char, packed, size(packed), storage_size(x) / 8, parts, cpp)
where (.not. wet)
  x = real(nan(), kind(x))
  y = real(nan(), kind(x))
end where
call check_bits([complex(real64) :: sumac_sum(x, wet, on), sumac_dot(x, y, wet, on), &
                 sumac_dot(x, y, wet, on, conjugate=.false.), sumac_norm_squared(x, wet, on), sumac_norm(x, wet, on), &
                 sumac_norm1(x, wet, on), sumac_max_abs(x, wet, on), sumac_max_deviation(x, y, wet, on)], cpp(:8), &
                "masked reductions have the bits of C++")
if (any(wet)) call check_bits([complex(real64) :: sumac_mean(x, wet, on)], rounded([sum(wide) / count(wet)]), "a mean")
call sumac_dot_over(x, y, [3, 1], list(:n(2)), wet, on)
call check_bits(cmplx(list(:n(2)), kind=real64), rounded(sum(sum(products, 3), 1)), "masked dots over dimensions")
call sumac_sum_over(x, [1, 2], narrow(:n(3)), wet, on)
call check_bits(cmplx(narrow(:n(3)), kind=real64), cmplx(cmplx(sum(sum(wide, 1), 1), kind=real32), kind=real64), &
                "single precision is rounded once")
call sumac_keyed_sums(x, keys, list(:count_of_keys), wet, reducer=on)
call check_bits(cmplx(list(:count_of_keys), kind=real64), sums_by_key(wide, keys, count_of_keys), "masked keys")
do k = 1, n(3)
  call sumac_block_dot(x(:, :, k:k), y(:, :, k), list(k:k), wet(:, :, k), on)
end do
call check_bits(cmplx(list(:n(3)), kind=real64), rounded(sum(sum(products, 1), 1)), "masked dots with one vector")
