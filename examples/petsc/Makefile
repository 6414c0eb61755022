# An ordinary Makefile for a PETSc program, but for the include. wrapcc's commands must be on PATH.
include $(dir $(shell command -v wrapcc))../share/wrapcc/wrap.mk

CC = mpicc
CFLAGS = -std=gnu23 -O2 -g $(shell pkg-config --cflags petsc)
LDLIBS = $(shell pkg-config --libs petsc) -lm
OPTIONS = -ksp_type cg -pc_type jacobi -snes_rtol 1e-6

bratu: bratu.o

run:
	$(MAKE) bratu
	./bratu $(OPTIONS) > plain.out
	$(MAKE) bratu WRAP=petsc,blas,mpi
	./bratu $(OPTIONS) > wrapped.out
	cmp plain.out wrapped.out
	wrapprof
	wrapprof tree --limit=4

clean:
	rm -rf bratu *.o *.out wrap-* .wrap-stamp*

.PHONY: run clean
