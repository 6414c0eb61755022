# make              build the commands in build/bin, where they work as they are
# make install      copy them to PREFIX (and DESTDIR)
# make uninstall    remove them from there;  make dist: write a tarball of the source
# make demo         wrap FFTW, run an example and print its report
# make check        run the tests;  make lint: the formatter and the linters
# make bench        measure the speed;  make sweep, make toolchains, make fuzz: longer checks
# demo, lint, bench and the checks first install the Debian packages that they lack.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
HOST := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
VERSION := $(shell sed -n 's/.*define WRAP_VERSION "\(.*\)"/\1/p' runtime/layout.h)

all:

include mk/compilers.mk
include mk/tools.mk
include mk/runtime.mk
include mk/manual.mk
include mk/checks.mk

DATA := $(patsubst mk/%,$(BUILD)/share/wrapcc/%,mk/wrap.mk mk/wrap-make.sh $(wildcard mk/recipes/*))
# The MPI observer is compiled where it is used.
SOURCE_DATA := $(addprefix $(BUILD)/share/wrapcc/,runtime/layout.h runtime/observer.h $(wildcard runtime/observers/mpi/*))
PAGE := $(patsubst lib/page/assets/%,$(BUILD)/share/wrapcc/page/%,$(wildcard lib/page/assets/*))
HEADERS := $(BUILD)/include/wrap.h $(BUILD)/include/wrap.f90
MODULE_FILES := $(BUILD)/share/pkgconfig/wrapcc.pc $(BUILD)/share/modulefiles/wrapcc

$(DATA): $(BUILD)/share/wrapcc/%: mk/%
$(SOURCE_DATA): $(BUILD)/share/wrapcc/%: %
$(PAGE): $(BUILD)/share/wrapcc/page/%: lib/page/assets/%
$(HEADERS): $(BUILD)/include/%: runtime/public/%
$(BUILD)/share/pkgconfig/wrapcc.pc: mk/wrapcc.pc runtime/layout.h
$(BUILD)/share/modulefiles/wrapcc: mk/modulefile
$(DATA) $(SOURCE_DATA) $(PAGE) $(HEADERS) $(MODULE_FILES):
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

PRODUCTS := $(TOOLS) $(RUNTIME) $(DATA) $(SOURCE_DATA) $(PAGE) $(HEADERS) $(MODULE_FILES) $(MANUAL)
all: $(PRODUCTS) $(LINKS) $(OTHER_TARGETS:%=runtime-for-%)

INSTALLED := $(patsubst $(BUILD)/%,%,$(PRODUCTS) $(OTHER_RUNTIMES))

# The commands find their files from their own place, so the installed tree can be moved.
install: all
	@set -e; for file in $(INSTALLED); do \
	    case $$file in bin/* | libexec/*) mode=755 ;; *) mode=644 ;; esac; \
	    install -D -m $$mode $(BUILD)/$$file "$(DESTDIR)$(PREFIX)/$$file"; \
	done; \
	for link in $(LINKS:$(BUILD)/%=%); do \
	    install -d "$(DESTDIR)$(PREFIX)/$${link%/*}"; \
	    ln -sfn "$$(readlink $(BUILD)/$$link)" "$(DESTDIR)$(PREFIX)/$$link"; \
	done
	@echo "Installed in $(DESTDIR)$(PREFIX)"

# Folders that others may share stay, and so do those with a site's own files, such as recipes.
uninstall:
	@cd "$(DESTDIR)$(PREFIX)" && rm -f $(INSTALLED) $(LINKS:$(BUILD)/%=%) && \
	    { find lib/wrapcc share/wrapcc share/doc/wrapcc -depth -type d -empty -delete 2>/dev/null || true; }
	@echo "Removed from $(DESTDIR)$(PREFIX)"

dist:
	@mkdir -p $(BUILD)
	@git ls-files -z --cached --others --exclude-standard >$(BUILD)/dist-files
	@tar --null -T $(BUILD)/dist-files --transform='s,^,wrapcc-$(VERSION)/,' --owner=0 --group=0 \
	    -czf $(BUILD)/wrapcc-$(VERSION).tar.gz
	@echo $(BUILD)/wrapcc-$(VERSION).tar.gz

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)

.PHONY: all install uninstall dist clean
.DELETE_ON_ERROR:
