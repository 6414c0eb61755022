# The demonstration, the tests and the other checks.

PACKAGES ?= yes
need = $(if $(filter no,$(PACKAGES)),,@mk/packages.sh $(1))
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SUBMAKE = $(MAKE) --no-print-directory $(JOBS)
WITH_TOOLS = PATH="$(abspath $(BUILD))/bin:$$PATH"
# GLib calls destructors through one type of pointer, which clang would report.
sanitize = -fsanitize=address,undefined -fno-sanitize-recover=all $(call if_accepted,$(1),-fno-sanitize=function)

demo:
	$(call need,build demo)
	@+$(SUBMAKE) all
	@+$(WITH_TOOLS) $(MAKE) --no-print-directory -C examples/fftw run

# The suites that are about the commands run a second time, on a build with ASan and UBSan.
check:
	$(call need,build demo check)
	@+$(SUBMAKE) all
	-@+$(SUBMAKE) $(BUILD)/node_modules
	@+$(SUBMAKE) all BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(call sanitize,$(CC))'
	@tests/run.sh "$(abspath $(BUILD))"

$(BUILD)/node_modules: tests/readers/package.json
	@mkdir -p $(BUILD) && cp $< $(BUILD)
	@cd $(BUILD) && npm install --silent --ignore-scripts --no-package-lock && touch node_modules

bench:
	$(call need,build demo bench)
	@+$(SUBMAKE) all
	@$(WITH_TOOLS) tests/bench/run.sh $(PARTS)

sweep:
	$(call need,build)
	@+$(SUBMAKE) all
	@$(WITH_TOOLS) tests/sweep.sh

toolchains:
	$(call need,build demo check)
	@+$(SUBMAKE) all
	@tests/toolchains.sh "$(abspath $(BUILD))" $(TOOLCHAINS)

FUZZ_SECONDS ?= 60
fuzz:
	$(call need,build demo fuzz)
	@+$(SUBMAKE) all
	@+$(SUBMAKE) $(BUILD)/fuzz/parsers BUILD=$(BUILD)/fuzz CC=clang-$(LLVM_RELEASE) \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link $(call sanitize,clang-$(LLVM_RELEASE))'
	@$(WITH_TOOLS) tests/fuzz/run.sh "$(abspath $(BUILD))/fuzz" $(FUZZ_SECONDS)

$(BUILD)/parsers: $(BUILD)/objects/tools/tests/fuzz/parsers.o $(TOOL_ARCHIVE)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(TOOL_LIBS) -o $@

CODE := $(shell find bin examples lib runtime tests wrapgen -name '*.[ch]' -o -name '*.cc' -o -name '*.js' -o -name '*.mjs')
SCRIPTS := .ci/run $(shell find mk tests -name '*.sh' -o -name '*.bash' -o -name '*.bats')
TIDY := $(patsubst %,tidy/%,$(filter %.c,$(CODE)))

lint:
	$(call need,build demo check lint)
	@clang-format-$(LLVM_RELEASE) --dry-run --Werror $(CODE)
	@shellcheck --external-sources --source-path=SCRIPTDIR $(SCRIPTS)
	@+$(SUBMAKE) all BUILD=$(BUILD)/strict WERROR=1
	@+$(SUBMAKE) --keep-going --output-sync $(TIDY)

target_of = $(firstword $(filter $(TARGETS),$(subst /, ,$(subst tests/machine,aarch64,$(1)))) $(HOST))
tidy_for = --target=$(1)-linux-gnu $(call runtime_flags,$(1)) $(call registers_for,$*)
$(TIDY): tidy/%:
	@echo "TIDY $*"
	@clang-tidy-$(LLVM_RELEASE) --quiet $* -- $(if $(filter runtime/% tests/machine/%,$*),$(call tidy_for,$(call target_of,$*)),$(TOOL_FLAGS)) \
	    -Iruntime/public -fno-caret-diagnostics $(call package_flags,--cflags $(if $(filter examples/% runtime/observers/% tests/bench/%,$*),petsc hdf5))

format:
	clang-format-$(LLVM_RELEASE) -i $(CODE)

.PHONY: demo check bench sweep toolchains fuzz lint format $(TIDY)
