!> `fortran_ranks BACKEND`: each rank has some columns of one field, and must get what one rank gets from all of them.
!> The first has none. The others have a section with random strides, or the last just one column, which may be dense.
program ranks
  use, intrinsic :: iso_fortran_env, only: real32, real64
  use harness
  use mpi_f08, only: MPI_COMM_WORLD, MPI_Comm_rank, MPI_Comm_size, MPI_Finalize, MPI_Init
  use sumac
  implicit none (type, external)
  type(sumac_reducer) :: world
  character(20) :: backend
  integer :: me, all_ranks, trial

  call get_command_argument(1, backend)
  call choose_backend(backend)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_size(MPI_COMM_WORLD, all_ranks)
  associate (chosen => merge(sumac_backend_cuda, sumac_backend_cpu, on_gpu))
    call sumac_mpi_reducer_create(world, MPI_COMM_WORLD, chosen)
    do trial = 2, 9
      call new_trial(trial)
      call compare([merge(600, 37, trial == 3), 11, 3])
    end do
    call sumac_mpi_reducer_create(world, MPI_COMM_WORLD%MPI_VAL, chosen, deadline=60.0_real64)
  end associate
  call absent_mask_on_the_empty_rank()
  call disagree()
  call MPI_Finalize()
  call world%free()
  call finish()

contains

  subroutine compare(n)
    integer, intent(in) :: n(3)
    real(real32), pointer :: x(:, :, :)
    complex(real64), pointer :: z(:, :, :)
    logical, pointer :: wet(:, :, :)
    integer, pointer :: keys(:, :, :)
    integer :: first, last
    call draw(x, n)
    call draw(z, n)
    call draw(wet, n)
    call draw(keys, n)
    keys = 1 + mod(keys, 3)
    first = 1 + max(me - 1, 0) * 10 / (all_ranks - 2)
    last = merge(11, me * 10 / (all_ranks - 2), me == all_ranks - 1)
    call check_bits(results(x(:, first:last, :), z(:, first:last, :), wet(:, first:last, :), keys(:, first:last, :), &
                            first, world), results(x, z, wet, keys, 1, on), "ranks get the results of one")
  end subroutine compare

  function results(x, z, wet, keys, first, reducer)
    real(real32), intent(in), target :: x(:, :, :)
    complex(real64), intent(in), target :: z(:, :, :)
    logical, intent(in), target :: wet(:, :, :)
    integer, intent(in), target :: keys(:, :, :)
    integer, intent(in) :: first
    type(sumac_reducer), intent(in) :: reducer
    complex(real64) :: results(44)
    type(sumac_future) :: future
    real(real64) :: reals(14), matrix(3, 3)
    integer :: whole(3)
    whole = [size(x, 1), 11, 3]
    call sumac_start_dot(z, x, future, wet, reducer)
    results(1) = sumac_sum(x, reducer=reducer)
    results(2) = sumac_sum(z, wet, reducer)
    results(3) = sumac_dot(z(:, :, 1), z(:, :, 2), reducer=reducer)
    results(4) = sumac_dot(z(:, :, 1), z(:, :, 2), wet(:, :, 3), reducer, conjugate=.false.)
    results(5) = sumac_mean(x, wet, reducer)
    call future%get(results(6))
    reals(1) = sumac_norm(x(:, :, 1), reducer=reducer)
    reals(2) = sumac_norm1(z, wet, reducer)
    reals(3) = sumac_min(x(:, :, 1), reducer=reducer)
    reals(4) = sumac_max_abs(z, wet, reducer)
    reals(5) = sumac_norm_squared(z, wet, reducer)
    call sumac_cg_three_sums(x(:, :, 1), x(:, :, 2), x(:, :, 3), reals(6:8), reducer)
    call sumac_keyed_sums(x, keys, reals(9:11), wet, reducer=reducer)
    call sumac_mean_over(x, [1, 2], reals(12:14), wet, reducer)
    results(7:20) = reals
    call sumac_gram(x, matrix, reducer=reducer)
    results(21:29) = [matrix]
    call sumac_dot_over(z(:, :, :), z(:, :, 3:1:-1), [1, 2], results(30:32), wet, reducer)
    call sumac_block_dot(z, z(:, :, 2), results(33:35), reducer=reducer)
    results(36:38) = sumac_maxloc(x, wet, [1, first, 1], whole, reducer)
    results(39:41) = sumac_minloc(x, first=[1, first, 1], whole=whole, reducer=reducer)
    results(42:44) = sumac_maxloc_abs(z, wet, [1, first, 1], whole, reducer)
  end function results

  !> That is how gfortran passes some expressions of no elements.
  subroutine absent_mask_on_the_empty_rank()
    real(real64), pointer :: x(:, :, :)
    logical, pointer :: wet(:, :, :)
    real(real64) :: got(8), matrix(1, 1)
    call draw(x, [merge(0, 4, me == 0), 1, 1])
    call draw(wet, shape(x))
    x = 3
    wet = .true.
    wet(2:, :, :) = .false.
    if (me == 0) nullify (wet)
    got(1) = sumac_sum(x, wet, world)
    got(2) = sumac_dot(x, x, wet, world) / 3
    got(3) = sumac_norm_squared(x, wet, world) / 3
    got(4) = sumac_norm1(x, wet, world)
    got(5) = sumac_mean(x, wet, world) * (all_ranks - 1)
    got(6) = sumac_max(x, wet, world) * (all_ranks - 1)
    call sumac_sum_over(x, [1, 2], got(7:7), wet, world)
    if (me /= 0) call sumac_gram(x, matrix, wet(:, :, 1), world)
    if (me == 0) call sumac_gram(x, matrix, reducer=world)
    got(8) = matrix(1, 1) / 3
    call check(all(nint(got) == 3 * (all_ranks - 1)), "an empty rank may lack the mask")
  end subroutine absent_mask_on_the_empty_rank

  !> No rank hangs.
  subroutine disagree()
    real(real64), pointer :: x(:, :, :)
    real(real64) :: total
    integer :: at(3)
    call draw(x, [4, 1, 1])
    x = 1
    total = sumac_dot(x, x(:merge(3, 4, me == 1), :, :), reducer=world, stat=status, errmsg=message)
    if (me == 1) then
      call check_refusal("x has the shape (4, 1, 1), and y has the shape (3, 1, 1)")
    else
      call check_refusal("failed on rank 1", sumac_rank_error)
    end if
    at = sumac_maxloc(x, reducer=world, stat=status, errmsg=message)
    call check_refusal("over several ranks it needs first and whole")
    call check_bits(sumac_sum(x, reducer=world), 4.0_real64 * all_ranks, "the next call is right")
    at = sumac_maxloc(x, first=[1, 1, 1], whole=[4 + me, 2, 1], reducer=world, stat=status, errmsg=message)
    call check_refusal("the ranks disagree", sumac_rank_error)
  end subroutine disagree

end program ranks
