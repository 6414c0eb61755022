# Shared by the examples. `make run` builds PROGRAM plain and wrapped, checks that both print the
# same, and shows the profile. wrapcc's commands must be on PATH.

CFLAGS ?= -O2 -g
FFLAGS ?= -O2 -g
COMPILE ?= $(CC) $(CFLAGS)

run: $(PROGRAM).wrapped $(PROGRAM).plain
	$(LAUNCH) ./$(PROGRAM).plain > plain.out
	$(LAUNCH) ./$(PROGRAM).wrapped > wrapped.out
	cmp plain.out wrapped.out
	wrapprof
	wrapprof tree

$(PROGRAM).wrapped: $(wildcard $(PROGRAM).c $(PROGRAM).f90)
	wrapcc --wrap=$(LIBRARIES) $(COMPILE) $< $(LDLIBS) -o $@

$(PROGRAM).plain: $(wildcard $(PROGRAM).c $(PROGRAM).f90)
	$(COMPILE) $< $(LDLIBS) -o $@

clean:
	rm -rf *.wrapped *.plain *.out wrap-*

.PHONY: run clean
