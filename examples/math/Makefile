PROGRAM = orbit
LIBRARIES = m
LDLIBS = -lm

include ../example.mk
