! A test on an argument that is passed by reference still holds at its next use.
real(8) function root(x)
  real(8), intent(in) :: x
  root = sqrt(x) ! expect: invalid
end function

real(8) function guarded_root(x)
  real(8), intent(in) :: x
  guarded_root = 0
  if (x >= 0) guarded_root = sqrt(x) ! expect-safe: invalid by ranges and symbolic
end function
