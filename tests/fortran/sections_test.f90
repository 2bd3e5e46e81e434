!> The calls on random sections of each floating-point type, against quadruple precision and against C++.
module sections_test
  use, intrinsic :: iso_c_binding, only: c_char, c_double_complex, c_int, c_null_char
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use harness
  use sumac
  implicit none (type, external)
  private
  public :: test_extremes, test_reductions, test_solvers

  interface
    subroutine cpp_calls(name, vectors, size, bytes, parts, results) bind(C)
      import :: c_char, c_double_complex, c_int
      implicit none (type, external)
      character(kind=c_char), intent(in) :: name(*)
      type(*), intent(inout) :: vectors(*)
      integer(c_int), value :: size, bytes, parts
      complex(c_double_complex), intent(out) :: results(*)
    end subroutine cpp_calls
  end interface

contains

  subroutine test_reductions(first, last)
    integer, intent(in) :: first, last
    integer :: trial
    do trial = first, last
      call new_trial(trial)
      call reductions_real32()
      call reductions_real64()
      call reductions_complex32()
      call reductions_complex64()
    end do
  end subroutine test_reductions

  subroutine test_solvers(first, last)
    integer, intent(in) :: first, last
    integer :: trial
    do trial = first, last
      call new_trial(trial)
      call solvers_real32()
      call new_trial(trial)
      call solvers_real64()
      call new_trial(trial)
      call solvers_complex32()
      call new_trial(trial)
      call solvers_complex64()
    end do
  end subroutine test_solvers

  !> The values are few, so that they tie.
  subroutine test_extremes(first, last)
    integer, intent(in) :: first, last
    real(real32), pointer :: x(:, :, :)
    logical, pointer :: wet(:, :, :)
    integer :: trial, n(3)
    do trial = first, last
      call new_trial(trial)
      n = draw_shape()
      call draw(x, n)
      call draw(wet, n)
      x = aint(x) - below(3) * 8
      call check(all([sumac_minloc(x, reducer=on), sumac_maxloc(x, reducer=on), sumac_maxloc_abs(x, reducer=on)] == &
                     [minloc(x), maxloc(x), maxloc(abs(x))]), "places are those of the intrinsics")
      call check(all([sumac_minloc(x, wet, reducer=on), sumac_maxloc(x, wet, reducer=on)] == &
                     [minloc(x, wet), maxloc(x, wet)]), "and so are masked ones")
      if (.not. any(wet)) cycle
      call check(all(sumac_maxloc(x, wet, [-4, 0, 10], reducer=on) == maxloc(x, wet) + [-5, -1, 9]), "from any index")
      call check_bits([complex(real64) :: sumac_min(x, reducer=on), sumac_max(x, reducer=on), sumac_min(x, wet, on), &
                       sumac_max(x, wet, on)], &
                      [complex(real64) :: minval(x), maxval(x), minval(x, wet), maxval(x, wet)], "extremes")
    end do
  end subroutine test_extremes

  elemental complex(real64) function rounded(wide)
    complex(quad), intent(in) :: wide
    rounded = cmplx(wide, kind=real64)
  end function rounded

  function block_dots(xs, ys)
    complex(quad), intent(in) :: xs(:, :, :), ys(:, :, :)
    complex(real64) :: block_dots(size(xs, 3) * size(ys, 3))
    integer :: i, j
    block_dots = rounded([((sum(conjg(xs(:, :, i)) * ys(:, :, j)), i=1, size(xs, 3)), j=1, size(ys, 3))])
  end function block_dots

  function sums_by_key(values, keys, count)
    complex(quad), intent(in) :: values(:, :, :)
    integer, intent(in) :: keys(:, :, :), count
    complex(real64) :: sums_by_key(count)
    complex(quad) :: totals(count)
    integer :: i, j, k
    totals = 0
    do k = 1, size(keys, 3)
      do j = 1, size(keys, 2)
        do i = 1, size(keys, 1)
          totals(keys(i, j, k)) = totals(keys(i, j, k)) + values(i, j, k)
        end do
      end do
    end do
    sums_by_key = rounded(totals)
  end function sums_by_key

  subroutine reductions_real32()
    integer, parameter :: parts = 1
    real(real32), pointer :: x(:, :, :), y(:, :, :)
    real(real32), allocatable :: packed(:)
    real(real64) :: list(3000), matrix(700, 9)
    real(real32) :: narrow(9)
    include "reductions.inc"
  end subroutine reductions_real32

  subroutine reductions_real64()
    integer, parameter :: parts = 1
    real(real64), pointer :: x(:, :, :), y(:, :, :)
    real(real64), allocatable :: packed(:)
    real(real64) :: list(3000), matrix(700, 9)
    real(real32) :: narrow(9)
    include "reductions.inc"
  end subroutine reductions_real64

  subroutine reductions_complex32()
    integer, parameter :: parts = 2
    complex(real32), pointer :: x(:, :, :), y(:, :, :)
    complex(real32), allocatable :: packed(:)
    complex(real64) :: list(3000), matrix(700, 9)
    complex(real32) :: narrow(9)
    include "reductions.inc"
  end subroutine reductions_complex32

  subroutine reductions_complex64()
    integer, parameter :: parts = 2
    complex(real64), pointer :: x(:, :, :), y(:, :, :)
    complex(real64), allocatable :: packed(:)
    complex(real64) :: list(3000), matrix(700, 9)
    complex(real32) :: narrow(9)
    include "reductions.inc"
  end subroutine reductions_complex64

  subroutine solvers_real32()
    integer, parameter :: parts = 1
    real(real32), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :), lists(:, :, :)
    real(real32), allocatable :: packed(:)
    real(real64) :: list(3)
    include "solvers.inc"
  end subroutine solvers_real32

  subroutine solvers_real64()
    integer, parameter :: parts = 1
    real(real64), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :), lists(:, :, :)
    real(real64), allocatable :: packed(:)
    real(real64) :: list(3)
    include "solvers.inc"
  end subroutine solvers_real64

  subroutine solvers_complex32()
    integer, parameter :: parts = 2
    complex(real32), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :), lists(:, :, :)
    complex(real32), allocatable :: packed(:)
    complex(real64) :: list(3)
    include "solvers.inc"
  end subroutine solvers_complex32

  subroutine solvers_complex64()
    integer, parameter :: parts = 2
    complex(real64), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :), lists(:, :, :)
    complex(real64), allocatable :: packed(:)
    complex(real64) :: list(3)
    include "solvers.inc"
  end subroutine solvers_complex64

end module sections_test
