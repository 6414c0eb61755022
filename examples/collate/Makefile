# ICU's inner calls are so short that measuring them distorts the run. A filter leaves them out.
PROGRAM = collate
LIBRARIES = icui18n,icuuc
COMPILE = $(CXX) -std=c++23 -O2 -g
LDLIBS = -l:libicui18n.a -l:libicuuc.a -l:libicudata.a -ldl -pthread

define AFTERWARDS
wrapprof filter | tee short.out
wrapcc --wrap=$(LIBRARIES) --wrap-filter=short.out $(COMPILE) collate.cc $(LDLIBS) -o filtered.wrapped
WRAP_OUT=filtered.out ./filtered.wrapped | cmp plain.out -
wrapprof --limit=5 filtered.out
endef

include ../example.mk
