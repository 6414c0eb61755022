PROGRAM = smooth
LIBRARIES = fftw3
LDLIBS = -lfftw3 -lm

include ../example.mk
