# The man pages, the manual and the completion.

MAN_PAGES := $(patsubst %,$(BUILD)/share/man/man1/%.1,wrapcc wrapgen wrapprof wraprun)
MAN_LINKS := $(patsubst %,$(BUILD)/share/man/man1/%.1,wrapcxx wrapfc)
DOCS := $(addprefix $(BUILD)/share/doc/wrapcc/,README.md CHANGELOG.md $(wildcard docs/*))
COMPLETION := $(BUILD)/share/bash-completion/completions/wrapcc
COMPLETION_LINKS := $(addprefix $(dir $(COMPLETION)),wrapcxx wrapfc wrapgen wrapprof wraprun)
MANUAL := $(MAN_PAGES) $(DOCS) $(COMPLETION)
LINKS += $(MAN_LINKS) $(COMPLETION_LINKS)

$(MAN_PAGES): $(BUILD)/share/man/man1/%.1: $(BUILD)/bin/% mk/man.awk docs/reference.md
	@mkdir -p $(@D)
	@ASAN_OPTIONS=detect_leaks=0 $< --help >$@.help
	@awk -v name=$* -v version=$(VERSION) -f mk/man.awk $@.help docs/reference.md >$@
	@rm $@.help

$(DOCS): $(BUILD)/share/doc/wrapcc/%: %
$(COMPLETION): mk/completion.bash
$(DOCS) $(COMPLETION):
	@install -D -m 644 $< $@

$(MAN_LINKS): $(BUILD)/share/man/man1/wrapcc.1
$(COMPLETION_LINKS): $(COMPLETION)
$(MAN_LINKS) $(COMPLETION_LINKS):
	@ln -sf $(<F) $@
