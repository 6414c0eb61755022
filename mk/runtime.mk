# What enters users' programs. CFLAGS do not apply: this code runs between a caller and a callee,
# so it must not touch a vector register, be instrumented, or call memcpy behind our back.

ARCH := x86_64
RUNTIME_FLAGS := -std=c11 -D_GNU_SOURCE -I. -Iruntime/arch/$(ARCH) -O2 -fPIC -fvisibility=hidden \
    -ffreestanding -fno-plt -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
    -ftls-model=initial-exec -mgeneral-regs-only -fcf-protection=full

RUNTIME_SOURCES := $(filter-out runtime/preinit.c, \
    $(wildcard runtime/*.c runtime/common/*.c runtime/arch/$(ARCH)/*.[cS]))
RUNTIME_FOLDER := $(BUILD)/lib/wrapcc/$(ARCH)
RUNTIME := $(addprefix $(RUNTIME_FOLDER)/,runtime.o preinit.o templates.o blank.o)

$(BUILD)/objects/runtime/%.o: % mk/runtime.mk
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(RUNTIME_FLAGS) $(WARNINGS) -MMD -MP -c $< -o $@

# One object, in which only the trampolines' few symbols are global, and those weak.
$(RUNTIME_FOLDER)/runtime.o: $(RUNTIME_SOURCES:%=$(BUILD)/objects/runtime/%.o)
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(LD) -r $^ -o $@
	@$(OBJCOPY) --wildcard --keep-global-symbol='wrapcc[0-9]*' $@

$(RUNTIME_FOLDER)/preinit.o: $(BUILD)/objects/runtime/runtime/preinit.c.o
$(RUNTIME_FOLDER)/templates.o: $(BUILD)/objects/runtime/wrapgen/arch/$(ARCH)/templates.S.o
$(RUNTIME_FOLDER)/blank.o: $(BUILD)/objects/runtime/wrapgen/arch/$(ARCH)/blank.S.o
$(filter-out %/runtime.o,$(RUNTIME)):
	@mkdir -p $(@D)
	@$(OBJCOPY) $< $@
