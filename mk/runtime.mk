# What enters users' programs. CFLAGS do not apply: this code runs between a caller and a callee,
# so it must not touch a vector register, be instrumented, or call memcpy behind our back.

ARCH := x86_64
RUNTIME_FLAGS := -std=c11 -D_GNU_SOURCE -I. -Iruntime/arch/$(ARCH) \
    -Iruntime/arch/$(ARCH)/shared -O2 -fPIC -fvisibility=hidden \
    -ffreestanding -fno-plt -fno-stack-protector -U_FORTIFY_SOURCE -fasynchronous-unwind-tables \
    -ftls-model=initial-exec -fcf-protection=full
# An observer is called as an ordinary function.
registers_for = $(if $(filter runtime/observers/%,$(1)),,-mgeneral-regs-only)

RUNTIME_SOURCES := $(filter-out runtime/preinit.c runtime/preload.c %/words.S, \
    $(wildcard runtime/*.c runtime/common/*.c runtime/arch/$(ARCH)/*.[cS]))
SHARED_SOURCES := $(wildcard runtime/shared/*.c runtime/arch/$(ARCH)/shared/*.c)
RUNTIME_FOLDER := $(BUILD)/lib/wrapcc/$(ARCH)
RUNTIME := $(addprefix $(RUNTIME_FOLDER)/,runtime.o preinit.o templates.o blank.o shared.o source.o \
    openmp.o libwrapcc-preload.so) $(BUILD)/lib/libwrapcc.a

$(BUILD)/objects/runtime/%.o: % mk/runtime.mk
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(RUNTIME_FLAGS) $(call registers_for,$<) $(WARNINGS) -MMD -MP -c $< -o $@

# One object, in which only a few symbols are global, and those weak. shared.o is the runtime with
# the part that measures shared libraries, and source.o with that for the program's own functions.
$(RUNTIME_FOLDER)/source.o: $(patsubst %,$(BUILD)/objects/runtime/%.o,$(wildcard runtime/source/*.c))
$(RUNTIME_FOLDER)/shared.o: $(SHARED_SOURCES:%=$(BUILD)/objects/runtime/%.o)
$(addprefix $(RUNTIME_FOLDER)/,runtime.o shared.o source.o): $(RUNTIME_SOURCES:%=$(BUILD)/objects/runtime/%.o)
$(RUNTIME_FOLDER)/openmp.o: $(addprefix $(BUILD)/objects/runtime/runtime/,observers/openmp.c.o arch/$(ARCH)/words.S.o)
$(addprefix $(RUNTIME_FOLDER)/,runtime.o shared.o source.o openmp.o):
	@mkdir -p $(@D)
	@echo "LD $@"
	@$(LD) -r $^ -o $@
	@$(OBJCOPY) --wildcard -G 'wrapcc[0-9]*' -G __gmon_start__ -G '__cyg_profile_func_*' $@

$(RUNTIME_FOLDER)/libwrapcc-preload.so: $(RUNTIME_FOLDER)/shared.o $(RUNTIME_FOLDER)/openmp.o \
    $(BUILD)/objects/runtime/runtime/preload.c.o
	@$(CC) -shared -nostartfiles -Wl,-z,initfirst,-z,now,--no-as-needed $^ -ldl -o $@

$(BUILD)/lib/libwrapcc.a: $(BUILD)/objects/runtime/runtime/public/fortran.c.o
	@$(AR) rcs $@ $<

$(RUNTIME_FOLDER)/preinit.o: $(BUILD)/objects/runtime/runtime/preinit.c.o
$(RUNTIME_FOLDER)/templates.o: $(BUILD)/objects/runtime/wrapgen/arch/$(ARCH)/templates.S.o
$(RUNTIME_FOLDER)/blank.o: $(BUILD)/objects/runtime/wrapgen/arch/$(ARCH)/blank.S.o
$(addprefix $(RUNTIME_FOLDER)/,preinit.o templates.o blank.o):
	@mkdir -p $(@D)
	@$(OBJCOPY) $< $@
