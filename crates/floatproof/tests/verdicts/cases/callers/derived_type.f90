! A witness starts from the constructor.
module lag
  implicit none
  type :: filter
    real :: gain, state
  end type
contains
  subroutine filter_init(f, gain)
    type(filter), intent(out) :: f
    real, intent(in) :: gain
    f%gain = min(max(gain, 1.0), 2.0)
    f%state = 1
  end subroutine
  real function filter_step(f)
    type(filter), intent(inout) :: f
    f%state = 1 / f%gain ! expect-safe-if: divide-by-zero
    filter_step = f%state
  end function
end module
