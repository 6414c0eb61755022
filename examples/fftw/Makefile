PROGRAM = heat
LIBRARIES = fftw3
LDLIBS = -l:libfftw3.a -lm

include ../example.mk
