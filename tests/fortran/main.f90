!> `fortran_tests TOPIC BACKEND [small]` runs the tests of one topic. The small ones are for sanitizers.
program main
  use, intrinsic :: iso_fortran_env, only: real64
  use handles_test, only: test_handles
  use harness, only: choose_backend, finish
  use labels_test, only: test_labels
  use language_test, only: test_language
  use sections_test, only: test_extremes, test_reductions, test_solvers
  use sumac, only: sumac_dot
  implicit none (type, external)
  character(20) :: topic, backend, size
  integer :: first, last

  call get_command_argument(1, topic)
  call get_command_argument(2, backend)
  call get_command_argument(3, size)
  first = merge(2, 1, size == "small")
  last = merge(9, 60, size == "small")
  call choose_backend(backend)
  select case (topic)
  case ("reductions")
    call test_reductions(first, last)
  case ("extremes")
    call test_extremes(first, last)
  case ("solvers")
    call test_solvers(first, last)
  case ("labels")
    call test_labels(first, 3 * last)
  case ("handles")
    call test_handles()
  case ("language")
    call test_language()
  case ("error_stop")
    print *, sumac_dot([1.0_real64], [1.0_real64, 2.0_real64])
    stop
  case default
    error stop "no such topic"
  end select
  call finish()
end program main
