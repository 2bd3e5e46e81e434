!> What the Fortran tests share: their back end, their checks, and seeded sections in that back end's memory.
module harness
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_c_binding, only: c_f_pointer, c_int, c_int64_t, c_ptr
  use, intrinsic :: iso_fortran_env, only: error_unit, int32, int64, real32, real64, real128
  use sumac
  implicit none (type, external)
  private
  public :: below, check, check_bits, check_refusal, choose_backend, draw, draw_shape, finish, gaps_are_intact, &
            memory, nan, new_trial

  !> Quadruple precision, unless the compiler has none. The values are drawn so that their sums and dots fit it.
  integer, parameter, public :: quad = merge(real128, selected_real_kind(18), real128 > 0)

  !> Unless it is allocated, a call that is given it has no reducer.
  type(sumac_reducer), allocatable, public :: on
  logical, public :: on_gpu = .false.

  !> For the call that `check_refusal` follows.
  integer, public :: status
  character(300), public :: message

  !> It fills the gaps round a section. It is a NaN of either kind, and no likely half of a double.
  integer(int32), parameter :: filler = int(z'7FFDA5C3', int32)

  integer :: checks = 0, failures = 0, trial = 0
  integer(int64) :: state = 1, used = 0, gaps = 0

  !> Points `x` at a section with the shape `n` and random values. It is dense, or within a halo, or has random steps.
  interface draw
    module procedure draw_real32, draw_real64, draw_complex32, draw_complex64, draw_integer, draw_logical
  end interface draw

  interface check_bits
    module procedure check_bits_of_list, check_bits_of_number
  end interface check_bits

  interface
    !> See cpp_calls.cpp.
    type(c_ptr) function test_pool(is_managed, offset) bind(C)
      import :: c_int, c_int64_t, c_ptr
      implicit none (type, external)
      integer(c_int), value :: is_managed
      integer(c_int64_t), value :: offset
    end function test_pool
  end interface

contains

  !> Takes "none", "cpu" or "cuda". The last is skipped if there is no GPU, unless one is required.
  subroutine choose_backend(name)
    character(*), intent(in) :: name
    character :: required
    on_gpu = name == "cuda"
    call get_environment_variable("SUMAC_REQUIRE_GPU", required)
    if (on_gpu .and. required /= "1") then
      if (.not. sumac_cuda_available()) stop 77, quiet=.true.
    end if
    if (name == "none") return
    allocate (on)
    call sumac_reducer_create(on, backend=merge(sumac_backend_cuda, sumac_backend_cpu, on_gpu), threads=merge(0, 3, &
                              on_gpu))
  end subroutine choose_backend

  subroutine finish()
    if (allocated(on)) deallocate (on)
    if (failures > 0 .or. checks == 0) error stop "failed"
    print "(i0, a)", checks, " checks passed"
  end subroutine finish

  subroutine check(holds, promise)
    logical, intent(in) :: holds
    character(*), intent(in) :: promise
    checks = checks + 1
    if (holds) return
    failures = failures + 1
    write (error_unit, "(a, i0, 2a)") "trial ", trial, ": ", promise
  end subroutine check

  subroutine check_bits_of_list(found, wanted, promise)
    complex(real64), intent(in) :: found(:), wanted(:)
    character(*), intent(in) :: promise
    logical :: same
    same = size(found) == size(wanted)
    ! Adding 0 gives all zeros one sign.
    if (same) same = all(transfer(found + (0, 0), [0_int64]) == transfer(wanted + (0, 0), [0_int64]))
    call check(same, promise)
    if (.not. same) write (error_unit, *) found(:min(size(found), 3)), " is not ", wanted(:min(size(wanted), 3))
  end subroutine check_bits_of_list

  subroutine check_bits_of_number(found, wanted, promise)
    real(real64), intent(in) :: found, wanted
    character(*), intent(in) :: promise
    call check_bits_of_list([cmplx(found, kind=real64)], [cmplx(wanted, kind=real64)], promise)
  end subroutine check_bits_of_number

  subroutine check_refusal(words, wanted)
    character(*), intent(in) :: words
    integer, intent(in), optional :: wanted
    integer :: code
    code = sumac_invalid_argument
    if (present(wanted)) code = wanted
    call check(status == code .and. index(message, words) > 0, "'" // trim(message) // "' says '" // words // "'")
    message = ""
  end subroutine check_refusal

  real(real64) function nan()
    nan = ieee_value(nan, ieee_quiet_nan)
  end function nan

  !> Frees all that was drawn, and seeds what follows.
  subroutine new_trial(number)
    integer, intent(in) :: number
    trial = number
    state = 1 + 7919_int64 * number
    used = 0
    gaps = 0
  end subroutine new_trial

  !> A number from 0 up to `bound`, by Park and Miller's generator.
  integer function below(bound)
    integer, intent(in) :: bound
    state = mod(48271 * state, 2147483647_int64)
    below = int(mod(state / 8, int(bound, int64)))
  end function below

  !> Its axes are empty, short, or longer than a block that the CPU stages. The first trial's is for many threads.
  function draw_shape() result(n)
    integer :: n(3)
    integer, parameter :: extents(9) = [1, 2, 3, 4, 5, 7, 12, 33, 600]
    n = [700, 23, 9]
    if (trial == 1) return
    n(1) = extents(1 + below(9))
    n(2) = extents(1 + below(min(8, 4000 / n(1))))
    n(3) = extents(1 + below(5))
    if (mod(trial, 8) == 0) n(1 + mod(trial / 8, 3)) = 0
  end function draw_shape

  type(c_ptr) function memory(bytes)
    integer, intent(in) :: bytes
    memory = test_pool(merge(1, 0, on_gpu), used)
    used = used + (bytes + 16) / 16 * 16
    if (used > 2_int64**28) error stop "the pool is used up"
  end function memory

  !> Whether every byte round the sections of this trial is as `draw` left it, going by their number.
  logical function gaps_are_intact()
    integer(int32), pointer :: words(:)
    call c_f_pointer(test_pool(merge(1, 0, on_gpu), 0_int64), words, [used / 4])
    gaps_are_intact = count(words == filler) == gaps
  end function gaps_are_intact

  !> Chooses a section of the shape `n`, and memory for its parent. All of that is `filler`.
  subroutine draw_parent(n, bytes, address, whole, lower, upper, step)
    integer, intent(in) :: n(3), bytes
    type(c_ptr), intent(out) :: address
    integer, intent(out) :: whole(3), lower(3), upper(3), step(3)
    integer, parameter :: steps(6) = [1, 1, -1, 2, -2, 3]
    integer(int32), pointer :: words(:)
    integer(int64) :: before
    integer :: layout, k, halo
    layout = below(3)
    do k = 1, 3
      step(k) = 1
      if (layout == 2) step(k) = steps(1 + below(merge(4, 6, trial == 1)))
      halo = 0
      if (layout > 0) halo = below(3)
      whole(k) = n(k) * abs(step(k)) + 2 * halo
      lower(k) = merge(1 + halo, whole(k) - halo, step(k) > 0)
      upper(k) = lower(k) + (n(k) - 1) * step(k)
    end do
    before = used
    address = memory(product(whole) * bytes)
    call c_f_pointer(address, words, [(used - before) / 4])
    words = filler
    gaps = gaps + (used - before - product(n) * bytes) / 4
  end subroutine draw_parent

  function numbers(n)
    integer, intent(in) :: n(3)
    real(real64) :: numbers(n(1), n(2), n(3))
    integer, parameter :: half = (digits(1.0_quad) - 25) / 4
    integer :: i, j, k
    do k = 1, n(3)
      do j = 1, n(2)
        do i = 1, n(1)
          numbers(i, j, k) = scale(real(below(2**half), real64), half)
          numbers(i, j, k) = numbers(i, j, k) + 2 * below(2**(half - 1))
          numbers(i, j, k) = scale(numbers(i, j, k), below(4) - 2 * half)
          if (below(2) == 0) numbers(i, j, k) = -numbers(i, j, k)
        end do
      end do
    end do
  end function numbers

  subroutine draw_real32(x, n)
    real(real32), pointer, intent(out) :: x(:, :, :)
    real(real32), pointer :: parent(:, :, :)
    include "section.inc"
    x = real(numbers(n), real32)
  end subroutine draw_real32

  subroutine draw_real64(x, n)
    real(real64), pointer, intent(out) :: x(:, :, :)
    real(real64), pointer :: parent(:, :, :)
    include "section.inc"
    x = numbers(n)
  end subroutine draw_real64

  subroutine draw_complex32(x, n)
    complex(real32), pointer, intent(out) :: x(:, :, :)
    complex(real32), pointer :: parent(:, :, :)
    include "section.inc"
    x = cmplx(numbers(n), kind=real32)
    x = x + cmplx(0, numbers(n), real32)
  end subroutine draw_complex32

  subroutine draw_complex64(x, n)
    complex(real64), pointer, intent(out) :: x(:, :, :)
    complex(real64), pointer :: parent(:, :, :)
    include "section.inc"
    x = numbers(n)
    x = x + cmplx(0, numbers(n), real64)
  end subroutine draw_complex64

  !> From 0 to 999.
  subroutine draw_integer(x, n)
    integer, pointer, intent(out) :: x(:, :, :)
    integer, pointer :: parent(:, :, :)
    include "section.inc"
    x = modulo(int(1e5 * numbers(n)), 1000)
  end subroutine draw_integer

  subroutine draw_logical(x, n)
    logical, pointer, intent(out) :: x(:, :, :)
    logical, pointer :: parent(:, :, :)
    include "section.inc"
    x = numbers(n) > -0.5
  end subroutine draw_logical

end module harness
