# `make run` builds the program plain and wrapped, checks that both print the same, and shows the
# profile. wrapcc must be on PATH.

CFLAGS = -O2 -g
LDLIBS = -l:libfftw3.a -lm

run: heat heat-plain
	./heat-plain > plain.out
	./heat > wrapped.out
	cmp plain.out wrapped.out
	wrapprof
	wrapprof tree

heat: heat.c
	wrapcc --wrap=fftw3 $(CFLAGS) $< $(LDLIBS) -o $@

heat-plain: heat.c
	$(CC) $(CFLAGS) $< $(LDLIBS) -o $@

clean:
	rm -rf heat heat-plain *.out wrap-*

.PHONY: run clean
