PROGRAM = lengths
LIBRARIES = fftw3
COMPILE = $(CC) $(CFLAGS) -I$(dir $(shell command -v wrapcc))../include
LDLIBS = -lfftw3 -lm
export WRAP_ARGS = auto

include ../example.mk
