# The commands.

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
    -Wmissing-variable-declarations -Wzero-as-null-pointer-constant -Wimplicit-fallthrough \
    -Wcast-qual -Wformat=2 -Wundef -Wvla -Wwrite-strings $(if $(WERROR),-Werror)

# Asked only when a rule runs, so that `make demo` can install the packages first.
LIBRARIES := glib-2.0 jansson libelf libdw libxxhash
OTF2 ?= $(shell $(PKG_CONFIG) --exists 'otf2 >= 3' && echo otf2)
OPTIONAL = $(filter otf2,$(OTF2))
package_flags = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
TOOL_FLAGS = -std=c23 -D_GNU_SOURCE -I. -Iruntime/arch/$(HOST) -DHOST_TARGET=$(HOST) \
    $(patsubst -I%,-isystem %,$(call package_flags,--cflags $(LIBRARIES) $(OPTIONAL))) \
    -idirafter /usr/include/libiberty \
    -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
TOOL_LIBS = -Wl,--as-needed -lbfd -liberty $(call package_flags,--libs $(LIBRARIES) $(OPTIONAL)) -lm

TOOL_SOURCES := $(filter-out lib/export/otf2$(if $(OPTIONAL),_missing).c, \
    $(wildcard wrapgen/*.c wrapgen/arch/*/*.c lib/*/*.c runtime/common/*.c))
TOOL_ARCHIVE := $(BUILD)/objects/tools.a
TOOLS := $(addprefix $(BUILD)/,bin/wrapcc bin/wrapgen bin/wrapprof bin/wraprun libexec/wrapcc-ld)
DRIVER_LINKS := $(addprefix $(BUILD)/bin/,wrapcxx wrapfc)
LINKER_LINKS := $(addprefix $(BUILD)/lib/wrapcc/linker/,collect2 collect-ld ld ld.bfd ld.gold ld.lld ld.mold)
LINKS := $(DRIVER_LINKS) $(LINKER_LINKS)

$(BUILD)/objects/prerequisites:
	@mkdir -p $(@D)
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { mk/packages.sh --name-only build; \
	    $(PKG_CONFIG) --print-errors --exists $(LIBRARIES); echo "See INSTALL." >&2; exit 1; }
	@touch $@

$(BUILD)/objects/tools/%.o: %.c mk/tools.mk | $(BUILD)/objects/prerequisites
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CHECKED_CC) $(TOOL_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(TOOL_ARCHIVE): $(TOOL_SOURCES:%.c=$(BUILD)/objects/tools/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

.SECONDEXPANSION:
$(TOOLS): $(BUILD)/objects/tools/bin/$$(@F).o $(TOOL_ARCHIVE)
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) $(LDLIBS) -o $@

$(DRIVER_LINKS): | $(BUILD)/bin/wrapcc
	@ln -sf wrapcc $@

$(LINKER_LINKS): | $(BUILD)/libexec/wrapcc-ld
	@mkdir -p $(@D)
	@ln -sf ../../../libexec/wrapcc-ld $@
