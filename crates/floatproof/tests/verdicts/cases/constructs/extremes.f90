! `max`, `min` and `merge` keep their bounds.
! floatproof flags: --kinds default
! expect-others-safe by ranges
real function clamped(x)
  real, intent(in) :: x
  clamped = acos(min(max(x, -1.0), 1.0)) / max(x, 1.0)
end function
real function merged(x)
  real, intent(in) :: x
  merged = log(merge(x, 1.0, x > 0))
end function
real function too_low(x)
  real, intent(in) :: x
  too_low = log(max(x, 0.0)) ! expect: divide-by-zero
end function
