! The slowest modes of a chain of springs, and its response to a load.
program modes
  implicit none
  integer, parameter :: n = 300
  real(8) :: stiffness(n, n), copy(n, n), frequencies(n), load(n), work(64 * n)
  integer :: pivots(n), i, info

  stiffness = 0
  do i = 1, n
    stiffness(i, i) = 2
    if (i > 1) stiffness(i, i - 1) = -1
    if (i < n) stiffness(i, i + 1) = -1
  end do

  copy = stiffness
  call dsyev('V', 'U', n, copy, n, frequencies, work, size(work), info)
  print *, sqrt(frequencies(1:3)), info

  load = 1
  call dgesv(n, 1, stiffness, n, pivots, load, n, info)
  print *, maxval(load), info
end program
