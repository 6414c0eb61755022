# Include this in a Makefile, and `make WRAP=petsc` wraps that library in every link.
# WRAP, WRAP_SCOPE and WRAP_LINK_FILTER come from the command line, the environment, or a line
# above the include.
#
# No variable of the Makefile is changed. gcc and clang look for their linker in COMPILER_PATH, so
# wrapcc's stands there, whatever rule or compiler wrapper makes the link.

ifndef wrap.file
wrap.file := $(abspath $(lastword $(MAKEFILE_LIST)))
wrap.helper := $(dir $(wrap.file))wrap-make.sh
wrap.stamp := .wrap-stamp.a
wrap.quote = '$(subst ','\'',$(1))'
wrap.settings := $(if $(strip $(WRAP)),$(WRAP) $(WRAP_SCOPE) $(WRAP_LINK_FILTER))

ifneq ($(wrap.settings)$(wildcard $(wrap.stamp)),)
export MAKEFILES := $(MAKEFILES) $(filter-out $(MAKEFILES),$(wrap.file))

# What was linked before the settings last changed is out of date. The stamp is an empty archive,
# so a rule that passes $^ to the linker links the same bytes.
wrap.goal := $(.DEFAULT_GOAL)
wrap.stale := $(shell sh $(wrap.helper) stale $(wrap.stamp) $(call wrap.quote,$(wrap.settings)) \
    $(call wrap.quote,$(WRAP_LINK_FILTER)))
$(wrap.stale): $(wrap.stamp)
.DEFAULT_GOAL := $(wrap.goal)
endif

ifneq ($(wrap.settings),)
wrap.linker := $(abspath $(dir $(wrap.file))../../lib/wrapcc/linker)
export WRAP WRAP_SCOPE WRAP_VERBOSE
export WRAPCC_LINK_OPTIONS := $(if $(WRAP_LINK_FILTER),--wrap-filter=$(abspath $(WRAP_LINK_FILTER)))
ifndef WRAPCC_USED
export COMPILER_PATH := $(wrap.linker)$(if $(COMPILER_PATH),:$(COMPILER_PATH))
export WRAPCC_USED := $(shell exec sh $(wrap.helper) watch $(call wrap.quote,$(WRAP)))
endif
endif

endif
