# Each tools/*.py is run by a launcher that tells it where the library is. Making one needs no
# Python.
PYTHON ?= python3
SCRIPTS := $(patsubst tools/%.py,$(BUILD)/bin/%,$(wildcard tools/*.py))
all: $(SCRIPTS)

$(BUILD)/bin/%: tools/%.py
	@mkdir -p $(@D)
	printf '#!/bin/sh\nPYTHONPATH="%s$${PYTHONPATH:+:$$PYTHONPATH}" exec %s "%s" "$$@"\n' \
		'$(CURDIR)/common/python' '$(PYTHON)' '$(CURDIR)/$<' >$@
	chmod 755 $@
