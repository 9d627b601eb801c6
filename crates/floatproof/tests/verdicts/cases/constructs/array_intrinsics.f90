! A program that flang's own library runs prints 1909.5 for arrays(2d0).
! floatproof flags: --function matches
module shapes
  type :: cell
    real(8) :: weight = 7
    real(8), allocatable :: parts(:)
  end type
end module
function arrays(x)
  use shapes
  real(8) :: x, arrays, a(2, 3), v(3), s(2), b(2, 2)
  real(8), allocatable :: w(:)
  type(cell) :: c
  character(6) :: word
  integer :: at(2)
  v = [x, 2 * x, 5 * x]
  a = reshape([v, cshift(v, 1)], [2, 3])
  b = matmul(a, transpose(a))
  s = matmul(a, v) + sum(a, 2) + maxval(b, dim=1)
  at = maxloc(a)
  w = pack(v, v > x)
  allocate(c%parts, source=eoshift(v, -1))
  call double_all(a(2, :))
  word = ' ab'
  word = trim(adjustl(word)) // 'c'
  arrays = s(1) + 3 * s(2) + 5 * at(1) + 7 * at(2) + 11 * minloc(v, 1) + sum(w) + c%weight + c%parts(3) &
    + a(2, 3) + count(a > 3) + sum(spread(v, 1, 2)) + fraction(x) + spacing(x * 2d0**52) &
    + index(word, 'bc') + 13 * scan(word, 'c') + 17 * verify(word, 'a')
  if (all(v > 1) .and. any(v > 9) .and. word == 'abc' .and. word < 'abd') arrays = arrays + 1000
contains
  subroutine double_all(z)
    real(8) :: z(3)
    z = 2 * z
  end subroutine
end function
function matches(n)
  real(8) :: matches, arrays
  matches = 1 / (arrays(2d0) - 1909.5d0 + n) ! // expect: divide-by-zero
end function
