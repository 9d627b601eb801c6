! Statistics of a sample, in Fortran.
!     floatproof check moments.f90
module moments
  implicit none
contains
  ! An empty sample gives 0 / 0.
  function mean(n, x)
    integer, intent(in) :: n
    real(8), intent(in) :: x(n)
    real(8) :: mean
    mean = sum(x) / n
  end function

  ! The mean of the squares can round to less than the square of the mean.
  function deviation(squares, average)
    real(8), intent(in) :: squares, average
    real(8) :: deviation
    deviation = sqrt(squares - average**2)
  end function

  ! Safe: the divisor is never zero, and the remainder is below it.
  function phase(angle)
    real(8), intent(in) :: angle
    real(8) :: phase
    phase = mod(angle, 360d0) / 360d0
  end function
end module
