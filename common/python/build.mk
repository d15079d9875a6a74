# Each tools/*.py is run by a launcher that tells it where the library is. Making one needs no
# Python.
PYTHON ?= python3
SCRIPTS := $(basename $(notdir $(wildcard tools/*.py)))
PYTHON_HOME = $(PREFIX)/share/coalpipe/python

# $(call launcher,LIBRARY_DIRECTORY,SCRIPT,LAUNCHER)
launcher = printf '\#!/bin/sh\nPYTHONPATH="%s$${PYTHONPATH:+:$$PYTHONPATH}" exec %s "%s" "$$@"\n' \
	'$(1)' '$(PYTHON)' '$(2)' >"$(3)" && chmod 755 "$(3)"

all: $(SCRIPTS:%=$(BUILD)/bin/%)

$(BUILD)/bin/%: tools/%.py
	@mkdir -p $(@D)
	$(call launcher,$(CURDIR)/common/python,$(CURDIR)/$<,$@)

.PHONY: install-python uninstall-python
install: install-python
uninstall: uninstall-python

install-python:
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PYTHON_HOME)"
	install -m 644 $(SCRIPTS:%=tools/%.py) "$(DESTDIR)$(PYTHON_HOME)"
	cd common/python && find coalpipe -name '*.py' \
		-exec install -D -m 644 {} "$(DESTDIR)$(PYTHON_HOME)/{}" ';'
	$(foreach name,$(SCRIPTS),\
		$(call launcher,$(PYTHON_HOME),$(PYTHON_HOME)/$(name).py,$(DESTDIR)$(PREFIX)/bin/$(name)) &&) true

uninstall-python:
	$(RM) $(SCRIPTS:%="$(DESTDIR)$(PREFIX)/bin/%")
	$(RM) -r "$(DESTDIR)$(PREFIX)/share/coalpipe"
