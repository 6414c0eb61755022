PROGRAM = halo
LIBRARIES = mpi
COMPILE = mpicc $(CFLAGS)
LAUNCH ?= mpirun -n 2

include ../example.mk
