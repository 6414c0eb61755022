# Two versions of one OpenMP sweep. In the slow one's report, the time is in `omp critical` and
# `omp critical wait`; in the fast one's, in the region itself.
CFLAGS = -std=gnu23 -O2 -g -fopenmp

run: plain slow fast
	./plain > plain.out
	./slow > slow.out
	wrapprof
	./fast > fast.out
	wrapprof
	cmp plain.out slow.out
	cmp plain.out fast.out

plain: sweep.c
	$(CC) $(CFLAGS) $< -lm -o $@

slow: CFLAGS += -DCRITICAL
slow fast: sweep.c
	wrapcc --wrap=openmp $(CC) $(CFLAGS) $< -lm -o $@

clean:
	rm -rf plain slow fast *.out wrap-*

.PHONY: run clean
