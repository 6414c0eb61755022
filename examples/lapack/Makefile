PROGRAM = modes
LIBRARIES = lapack,blas
COMPILE = gfortran $(FFLAGS)
LDLIBS = -llapack -lblas

include ../example.mk
