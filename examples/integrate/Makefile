# --wrap-source tells a callback's time from the library's. Then: what of GSL does the program use?
PROGRAM = integrate
LIBRARIES = gsl
OPTIONS = --wrap-source
LDLIBS = -lgsl -lm

define AFTERWARDS
wrapprof coverage --limit=3
wrapgen scan --format=json $$($(CC) -print-file-name=libgsl.so) | grep -m1 -A16 '"gsl_integration_qag",'
endef

include ../example.mk
