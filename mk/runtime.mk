# What enters users' programs. CFLAGS do not apply: this code runs between a caller and a callee,
# so it must not touch a vector register, be instrumented, or call libc behind our back.
#
# The rules are for the target FOR. Each other target whose compiler is found has a make of its own.

TARGETS := $(notdir $(patsubst %/arch.h,%,$(wildcard runtime/arch/*/arch.h)))
ifeq ($(filter $(HOST),$(TARGETS)),)
$(error wrapcc does not run on $(HOST); it has been ported to $(TARGETS). See docs/porting.md)
endif
FOR := $(HOST)
ifeq ($(origin OTHER_TARGETS),undefined)
OTHER_TARGETS := $(foreach target,$(filter-out $(HOST),$(TARGETS)),$(if $(call cross_compiler,$(target)),$(target)))
endif

runtime_flags = -std=c23 -D_GNU_SOURCE -I. -Iruntime/arch/$(1) -O2 -fPIC -fvisibility=hidden \
    -ffreestanding -fno-plt -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
    -ftls-model=initial-exec $(shell cat runtime/arch/$(1)/flags)
RUNTIME_FLAGS := $(call runtime_flags,$(FOR))
# The first of the target's assembler options that this compiler takes. Those for x86-64 keep jumps
# off 32-byte boundaries, where Skylake and Cascade Lake must decode them anew, and leave out the
# notes of used instructions, of which GNU ld 2.31 warns.
TUNING := $(wildcard runtime/arch/$(FOR)/tuning)
RUNTIME_FLAGS += $(firstword $(foreach option,$(if $(TUNING),$(shell cat $(TUNING))), \
    $(call if_accepted,$(CC),$(option))))
# An observer is called as an ordinary function, and the assembly saves what it uses.
registers_for = $(if $(filter runtime/observers/% %.S,$(1)),,-mgeneral-regs-only)
# binutils would leave clang's table of symbol numbers wrong, and lld would then refuse it.
RUNTIME_OBJCOPY = $(OBJCOPY) --remove-section=.llvm_addrsig

RUNTIME_FOLDER := $(BUILD)/lib/wrapcc/$(FOR)
in_runtime = $(addprefix $(RUNTIME_FOLDER)/,$(1))
objects_of = $(patsubst %,$(BUILD)/objects/$(FOR)/%.o,$(1))
RUNTIME_FILES := runtime.o preinit.o templates.o blank.o shared.o source.o openmp.o libwrapcc-preload.so
FORTRAN_LIBRARY := $(if $(filter $(HOST),$(FOR)),$(BUILD)/lib,$(RUNTIME_FOLDER))/libwrapcc.a
RUNTIME := $(call in_runtime,$(RUNTIME_FILES)) $(FORTRAN_LIBRARY)
OTHER_RUNTIMES := $(foreach target,$(OTHER_TARGETS), \
    $(addprefix $(BUILD)/lib/wrapcc/$(target)/,$(RUNTIME_FILES) libwrapcc.a))

runtime-only: $(RUNTIME)
	@:
$(OTHER_TARGETS:%=runtime-for-%): runtime-for-%:
	@+$(MAKE) --no-print-directory runtime-only HOST=$(HOST) FOR=$* OTHER_TARGETS= \
	    CC='$(or $(call cross_compiler,$*),$*-linux-gnu-gcc)' \
	    LD=$*-linux-gnu-ld AR=$*-linux-gnu-ar OBJCOPY=$*-linux-gnu-objcopy
.PHONY: runtime-only $(OTHER_TARGETS:%=runtime-for-%)

$(BUILD)/objects/$(FOR)/%.o: % mk/runtime.mk runtime/arch/$(FOR)/flags $(TUNING)
	@mkdir -p $(@D)
	@echo "CC $< for $(FOR)"
	@$(CHECKED_CC) $(RUNTIME_FLAGS) $(call registers_for,$<) $(WARNINGS) -MMD -MP -c $< -o $@

# One object, in which only a few symbols are global, and those weak. shared.o is the runtime with
# the part that measures shared libraries, and source.o with that for the program's own functions.
$(call in_runtime,runtime.o shared.o source.o): $(call objects_of, \
    $(filter-out runtime/preinit.c runtime/preload.c %/words.S, \
        $(wildcard runtime/*.c runtime/common/*.c runtime/arch/*.S runtime/arch/$(FOR)/*.[cS])))
$(call in_runtime,shared.o): $(call objects_of,$(wildcard runtime/shared/*.c runtime/arch/$(FOR)/shared/*.c))
$(call in_runtime,source.o): $(call objects_of,$(wildcard runtime/source/*.c))
$(call in_runtime,openmp.o): $(call objects_of,runtime/observers/openmp.c runtime/arch/$(FOR)/words.S)
$(call in_runtime,runtime.o shared.o source.o openmp.o):
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(LD) -r $^ -o $@
	@$(RUNTIME_OBJCOPY) --wildcard -G 'wrapcc[0-9]*' -G __gmon_start__ -G '__cyg_profile_func_*' $@

$(call in_runtime,libwrapcc-preload.so): $(call in_runtime,shared.o openmp.o) $(call objects_of,runtime/preload.c)
	@$(CC) -shared -nostartfiles -Wl,-z,initfirst,-z,now,--no-as-needed $^ -ldl -o $@

$(FORTRAN_LIBRARY): $(call objects_of,runtime/public/fortran.c)
	@mkdir -p $(@D)
	@$(AR) rcs $@ $<

$(call in_runtime,preinit.o): $(call objects_of,runtime/preinit.c)
$(call in_runtime,templates.o): $(call objects_of,wrapgen/arch/$(FOR)/templates.S)
$(call in_runtime,blank.o): $(call objects_of,wrapgen/arch/blank.S)
$(call in_runtime,preinit.o templates.o blank.o):
	@mkdir -p $(@D)
	@$(RUNTIME_OBJCOPY) $< $@
