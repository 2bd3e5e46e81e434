!> A Fortran program outside the tree. Its arrays are the host's, so it has no use for a GPU.
program plain
  use sumac, only: sumac_dot
  implicit none (type, external)
  real :: x(5)
  x = [1, 9, 2, 9, 3]
  print "(a, i0)", "cpu ", nint(sumac_dot(x(::2), x(::2)))
end program plain
