! build: ifx -r8 -fp-model precise -warn all -traceback -c
real function inverse_size()
  real :: x
  x = kind(x) - 8
  inverse_size = 1 / x ! expect: divide-by-zero
end
