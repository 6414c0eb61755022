PROGRAM = mersenne
LIBRARIES = gmp
LDLIBS = -lgmp

include ../example.mk
