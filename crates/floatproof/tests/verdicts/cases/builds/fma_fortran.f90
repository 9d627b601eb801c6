! build: gfortran -O2 -march=haswell -mtune=generic -c
real function leg(c, a)
  real, intent(in) :: c, a
  leg = 0
  if (a >= 0 .and. c >= a .and. c <= 1000) then
    leg = sqrt(c * c - a * a) ! never-safe: invalid
  end if
end
