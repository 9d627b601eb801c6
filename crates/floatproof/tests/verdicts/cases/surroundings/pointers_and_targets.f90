! floatproof flags: --kinds divide-by-zero
module overlap
  implicit none
  real(8), target :: shared
  type holder
    real(8), pointer :: p
  end type
contains
  real(8) function pointers(a, b)
    real(8), pointer :: a, b
    a = 1; b = 0
    pointers = 1 / a ! never-safe: divide-by-zero
  end function
  real(8) function arrays(c, d)
    real(8) :: c(:), d(:)
    target :: c, &
      d
    c(1) = 1; d(1) = 0
    arrays = 1 / c(1) ! never-safe: divide-by-zero
  end function
  real(8) function global(e)
    real(8), target :: e
    shared = 1; e = 0
    global = 1 / shared ! expect-safe-if: divide-by-zero
  end function
  real(8) function components(x, y)
    type(holder) :: x, y
    x%p = 1; y%p = 0
    components = 1 / x%p ! never-safe: divide-by-zero
  end function
  real(8) function plain(u, v)
    real(8) :: u, v(:)
    u = 1; v(1) = 0
    plain = 1 / u ! expect-safe: divide-by-zero
  end function
end module
