!> What Fortran can pass, and how it is told of an error. These arrays are ordinary variables, so they need the CPU.
module language_test
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  use, intrinsic :: ieee_exceptions, only: ieee_all, ieee_get_flag, ieee_set_flag, ieee_set_halting_mode, ieee_usual
  use, intrinsic :: iso_c_binding, only: c_bool
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real32, real64
  use harness
  use sumac
  implicit none (type, external)
  private
  public :: test_language

  !> A plain sum of them is 0.
  real(real64), parameter :: hard(3) = [1e30_real64, 1.0_real64, -1e30_real64]

contains

  subroutine test_language()
    call any_rank_and_kind()
    call any_expression()
    call empty_arrays()
    call sections_that_interleave()
    call refusals()
    call floating_point_flags()
    call threads()
  end subroutine test_language

  subroutine any_rank_and_kind()
    real(real64) :: high(-1:0, 2, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 0:2), kept(2, 2)
    integer(int64) :: total
    integer :: i
    high = reshape([(i, i=1, size(high))], shape(high))
    call check_bits(sumac_sum(high(:, :, :, :, :, :, :, :, :, :, :, :, :, :, 2:0:-2), reducer=on), 784.0_real64, &
                    "rank 15")
    call check_bits(sumac_norm(cmplx(high(:, :, :, :, :, :, :, :, :, :, :, :, :, :, 0:0), 0, real64), high(:, :, :, &
                    :, :, :, :, :, :, :, :, :, :, :, 0:0) < 3, on), sqrt(5.0_real64), "with parts and a mask")
    call sumac_sum_over(high, [(i, i=2, 9), (i, i=11, 15)], kept, reducer=on)
    call check(all(nint(kept) == reshape([240, 252, 336, 348], [2, 2])), "its sums")
    call check_bits(sumac_sum(2.5, reducer=on), 2.5_real64, "a scalar")
    call check_bits(sumac_sum(hard, reducer=on), 1.0_real64, "exact by default")
    call check_bits(sumac_sum(hard, reducer=on, accuracy=sumac_accuracy_double_precision), 0.0_real64, "or as asked")
    call check_bits(sumac_sum(hard, .false., on) + sumac_sum(hard, .true., on), 1.0_real64, "a scalar mask")
    call check_bits(sumac_sum(hard, logical(hard < 2, c_bool), on), -1e30_real64, "a mask of bytes")
    call check_bits(sumac_dot([1.0, 2.0, 1.0], hard, reducer=on), 2.0_real64, "mixed kinds")
    call check_bits([sumac_dot(hard, [(1, 1), (2, 3), (1, 1)], reducer=on), &
                     sumac_dot([(1, 1), (2, 3), (1, 1)], hard, reducer=on)], &
                    [complex(real64) :: (2, 3), (2, -3)], "mixed types")
    total = sumac_sum([127_int8, 127_int8], reducer=on) + sumac_sum([-4_int16], reducer=on) + sumac_sum([huge(1), &
            1], reducer=on)
    call check(total == 251 + int(huge(1), int64), "integers widen")
    total = sumac_sum([huge(total), 1_int64], reducer=on, stat=status, errmsg=message)
    call check_refusal("sumac_sum: ")
    call sumac_sum_over([huge(1), 1], 1, i, reducer=on, stat=status, errmsg=message)
    call check_refusal("2147483648 does not fit result, which is integer(int32)")
    call sumac_mean_over([1, 2], 1, kept(1, 1), reducer=on)
    call sumac_dot_over([3, 1, 3], hard, 1, kept(2, 1), reducer=on)
    call sumac_keyed_sums(hard, [0, 0, 0], kept(:0, 2), .false., reducer=on, stat=status)
    call check(status == sumac_success, "a mask that takes nothing needs no results")
    call sumac_keyed_sums(hard, [2_int8, 2_int8, 2_int8], kept(:, 2), reducer=on)
    call check(all(nint(2 * kept) == reshape([3, 2, 0, 2], [2, 2])), "integers as terms, weights and keys")
    call check_bits(sumac_norm([3, 0, 4] * 2.0_real64**1000, .true., on), 5 * 2.0_real64**1000, &
                    "a norm does not overflow")
    call check_bits(sumac_norm([3, 0, 4] * 2.0_real64**(-1000), .true., on), 5 * 2.0_real64**(-1000), "or underflow")
    call check(ieee_is_nan(sumac_max([1.0_real64, nan()], [.true., .true.], on)), "a NaN is not hidden")
  end subroutine any_rank_and_kind

  subroutine any_expression()
    type :: cell
      integer :: basin
      real(real64) :: heat
    end type cell
    type(cell) :: cells(3)
    type(sumac_future) :: future
    real(real64) :: matrix(2, 3), rows(3), total
    cells%heat = hard
    cells%basin = [1, 2, 1]
    matrix = spread(hard, 1, 2)
    call check_bits(sumac_sum(cells%heat, cells%basin > 0, on), 1.0_real64, "components")
    call sumac_axpy(1, hard, cells%heat, on)
    call check_bits(cells(2)%heat, 2.0_real64, "which are written back")
    call check_bits(sumac_sum(matrix(:, [3, 2, 2, 1]), reducer=on), 4.0_real64, "a vector subscript")
    call sumac_sum_over(transpose(matrix), 2, rows, reducer=on)
    call check_bits(rows(3), -2e30_real64, "a transpose")
    call sumac_start_sum(3 * matrix, future, matrix > -2e30_real64, on)
    call check_bits(sumac_sum(0 * matrix, reducer=on), 0.0_real64, "another temporary")
    call future%get(total)
    call check_bits(total, 6.0_real64, "does not reach a future")
  end subroutine any_expression

  subroutine empty_arrays()
    real(real64), allocatable :: none(:, :)
    real(real64) :: columns(3)
    allocate (none(5:2, 3))
    columns = 1
    call sumac_sum_over(none, 1, columns, reducer=on)
    call check_bits(sum(columns) + sumac_sum(none, none > 0, on) + sumac_norm(none, reducer=on), 0.0_real64, "no terms")
    call check_bits(sumac_dot([real ::], [real(real64) ::], reducer=on), 0.0_real64, "an empty constructor")
    call check(all([-sumac_max(none, reducer=on), sumac_min(hard, .false., on)] > huge(columns)), "extremes")
    call check_bits(sumac_sum(columns(size(columns):size(none) - 1:2), reducer=on), 0.0_real64, "bounds that cross")
    call check(ieee_is_nan(sumac_mean(none, reducer=on)), "a mean")
    call sumac_sum_over(hard, [integer ::], columns, reducer=on)
    call check_bits(columns(1), hard(1), "no dimensions")
  end subroutine empty_arrays

  subroutine sections_that_interleave()
    real(real64), target :: state(2, 4, 3)
    real(real64), pointer :: shifted(:, :)
    state(1, :, :) = 1
    state(2, :, :) = 10
    call sumac_axpy(2, state(1, :, :), state(2, :, :), on)
    call sumac_axpy(1, state(:, :2, :), state(:, 3:, :), on)
    call check(all(nint(state(:, :, 3)) == reshape([1, 12, 1, 12, 2, 24, 2, 24], [2, 4])), "are apart")
    shifted => state(1, 2:, :)
    call sumac_axpy(1, state(1, :3, :), shifted, on, status, message)
    call check_refusal("sumac_axpy: y overlaps x")
  end subroutine sections_that_interleave

  subroutine refusals()
    real(real64) :: a(2, 3), b(3, 2), list(2), total
    real(real32) :: single(2)
    integer :: keys(2, 3), labels(2, 3)
    a = 1
    b = 1
    list = 7
    total = sumac_dot(a, b, reducer=on, stat=status, errmsg=message)
    call check_refusal("sumac_dot: x has the shape (2, 3), and y has the shape (3, 2)")
    call check(ieee_is_nan(total), "a function that fails gives NaN")
    total = sumac_sum(a, a(:1, :) > 0, on, stat=status, errmsg=message)
    call check_refusal("mask has the shape (1, 3); it needs the shape (2, 3)")
    total = sumac_sum(a, 2, on, stat=status, errmsg=message)
    call check_refusal("mask is integer(int32); it must be default logical")
    total = sumac_norm(1.0_quad, reducer=on, stat=status, errmsg=message)
    call check_refusal("array is of another type or kind")
    total = sumac_max([(1.0, 2.0)], reducer=on, stat=status, errmsg=message)
    call check_refusal("array is complex(real32); it must be real(real32) or real(real64)")
    total = sumac_sum(a, reducer=on, accuracy=9, stat=status, errmsg=message)
    call check_refusal("accuracy is 9")
    call sumac_sum_over(a, 1, list, reducer=on, stat=status, errmsg=message)
    call check_refusal("result has the shape (2); it needs the shape (3)")
    call sumac_sum_over(a, 3, list, reducer=on, stat=status, errmsg=message)
    call check_refusal("dims has 3, and the rank of array is 2")
    call sumac_sum_over(a, [2, 2], list, reducer=on, stat=status, errmsg=message)
    call check_refusal("dims has 2 twice")
    call sumac_sum_over(a, 2, reducer=on, stat=status, errmsg=message)
    call check_refusal("it needs a result or a future")
    keys = reshape([1, 2, 1, 2, 0, 1], [2, 3])
    call sumac_keyed_sums(a, keys, single, reducer=on, stat=status, errmsg=message)
    call check_refusal("result is real(real32); it must be real(real64)")
    call sumac_keyed_sums(a, keys, list, reducer=on, stat=status, errmsg=message)
    call check_refusal("key number 5, in array element order, is out of range; each must be from 1 to 2")
    call sumac_block_dot(a, b, list, reducer=on, stat=status, errmsg=message)
    call check_refusal("each of the xs has the shape (2), and ys has the shape (3, 2)")
    call sumac_axpy_norm_squared(1, a(:, 1), list, single(1), on, stat=status, errmsg=message)
    call check_refusal("result is real(real32)")
    call sumac_axpy((0.0, 1.0), a(:, 1), list, on, status, message)
    call check_refusal("complex")
    call check(all(nint(list) == 7), "a refused call writes nothing")
    call sumac_label(keys, labels, keys(1, 1), periodic=[.true.], reducer=on, stat=status, errmsg=message)
    call check_refusal("periodic has the shape (1); it needs the shape (2)")
    call assumed_size(a)

    message = "kept"
    total = sumac_sum(a, reducer=on, stat=status, errmsg=message)
    call check(status == sumac_success .and. message == "kept", "success leaves errmsg alone")
    total = sumac_dot(a, b, reducer=on, stat=status, errmsg=message(:9))
    call check(message == "sumac_dot", "a short errmsg takes what fits")
  contains
    subroutine assumed_size(array)
      real(real64), intent(in) :: array(2, *)
      total = sumac_sum(array, reducer=on, stat=status, errmsg=message)
      call check_refusal("so it is an assumed-size array")
    end subroutine assumed_size
  end subroutine refusals

  !> The sums overflow and underflow on the way.
  subroutine floating_point_flags()
    real(real64) :: extreme(2, 4), totals(2), norm
    logical :: raised(size(ieee_all))
    extreme = spread([huge(norm), huge(norm), -huge(norm), tiny(norm)], 1, 2)
    call ieee_set_flag(ieee_all, .false.)
    call ieee_set_halting_mode(ieee_usual, .true.)
    call sumac_sum_over(extreme, 2, totals, reducer=on)
    norm = sumac_norm(extreme(1, 4:), reducer=on)
    call ieee_set_halting_mode(ieee_usual, .false.)
    call ieee_get_flag(ieee_all, raised)
    call check(.not. any(raised), "no exception reaches the caller")
    call check_bits([complex(real64) :: totals(2), norm], [complex(real64) :: huge(norm), tiny(norm)], &
                    "and all is right")
  end subroutine floating_point_flags

  !> They share the reducer, if there is one. Each has errors of its own.
  subroutine threads()
    real(real64) :: field(300, 400), totals(400)
    logical :: own_errors(400)
    integer :: j
    field = 1
    field(:3, :) = spread(hard, 2, 400) * spread([(j, j=1, 400)], 1, 3)
    !$omp parallel do num_threads(4)
    do j = 1, 400
      call work(j)
    end do
    call check(all(nint(totals) == 297 + [(j, j=1, 400)]), "threads get their own sums")
    call check(all(own_errors), "and their own messages")
  contains
    recursive subroutine work(column)
      integer, intent(in) :: column
      type(sumac_future) :: future
      character(100) :: said
      integer :: code, named
      call sumac_start_sum(field(:, column), future, reducer=on)
      call sumac_sum_over(field, column + 2, totals(column), reducer=on, stat=code, errmsg=said)
      read (said(26:index(said, ",") - 1), *) named
      own_errors(column) = named == column + 2
      call future%get(totals(column))
    end subroutine work
  end subroutine threads

end module language_test
