# Shared by the examples. `make run` builds PROGRAM plain and wrapped, checks that both print the
# same, shows the profile, and runs AFTERWARDS. wrapcc's commands must be on PATH.

CFLAGS ?= -std=gnu23 -O2 -g
FFLAGS ?= -O2 -g
COMPILE ?= $(CC) $(CFLAGS)
SOURCE = $(wildcard $(addprefix $(PROGRAM),.c .cc .f90))

run: $(PROGRAM).wrapped $(PROGRAM).plain
	$(LAUNCH) ./$(PROGRAM).plain > plain.out
	$(LAUNCH) ./$(PROGRAM).wrapped > wrapped.out
	cmp plain.out wrapped.out
	wrapprof
	wrapprof tree
	$(AFTERWARDS)

$(PROGRAM).wrapped: $(SOURCE)
	wrapcc --wrap=$(LIBRARIES) $(OPTIONS) $(COMPILE) $< $(LDLIBS) -o $@

$(PROGRAM).plain: $(SOURCE)
	$(COMPILE) $< $(LDLIBS) -o $@

clean:
	rm -rf *.wrapped *.plain *.out wrap-*

.PHONY: run clean
