PROGRAM = frames
LIBRARIES = hdf5
CFLAGS = -std=gnu23 -O2 -g $(shell pkg-config --cflags hdf5)
LDLIBS = $(shell pkg-config --libs hdf5)

include ../example.mk
