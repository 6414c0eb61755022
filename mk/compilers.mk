# Which compilers may build wrapcc. The programs that it wraps can come from any.

GCC_RELEASE := 16
LLVM_RELEASE := 22

# These two give the command back if it passes. clang's __GNUC__ is always 4.
if_recent = $(shell echo __GNUC__ __clang_major__ | $(1) -E -P -x c - 2>/dev/null | \
    awk '$$1 + 0 >= $(GCC_RELEASE) || $$2 + 0 >= $(LLVM_RELEASE) { print "$(1)" }')
if_it_has_libc = $(if $(1),$(if $(filter /%,$(shell $(1) -print-file-name=libc.so)),$(1)))

# COMMAND, OPTION: gives the option back if the compiler takes it.
if_accepted = $(shell $(1) $(2) -Werror -c -x c /dev/null -o /dev/null 2>/dev/null && echo $(2))

# Distributions' cross compilers lag behind. clang then does the work, with their C library.
find_cross_compiler = $(if $(shell command -v $(1)-linux-gnu-ld),$(call if_it_has_libc,$(or \
    $(call if_recent,$(1)-linux-gnu-gcc), \
    $(call if_recent,clang-$(LLVM_RELEASE) --target=$(1)-linux-gnu), \
    $(call if_recent,clang --target=$(1)-linux-gnu))))
cross_compiler = $(or $(CC_FOR_$(1)),$(eval CC_FOR_$(1) := $$(call find_cross_compiler,$(1)))$(CC_FOR_$(1)))

# Asked once, and only if there is something to compile: `sudo make install` may see another cc.
too_old = wrapcc is built by GCC $(GCC_RELEASE) or clang $(LLVM_RELEASE) or later, and $(CC) is not one; \
    name one with CC=. See INSTALL
CHECKED_CC = $(eval CHECKED_CC := $$(if $$(call if_recent,$$(CC)),$$(CC),$$(error $$(too_old))))$(CHECKED_CC)
