! `read` takes "Inf".
function damped() result(y)
  real(8) :: x, y
  read (*, *) x
  y = x * 0 ! never-safe: invalid
end function
