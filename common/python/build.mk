# Each tools/*.py gets a launcher in bin that tells it where the library is. Making one needs no
# Python.
PYTHON ?= python3
all: $(patsubst tools/%.py,$(BUILD)/bin/%,$(wildcard tools/*.py))

$(BUILD)/bin/%: tools/%.py
	@mkdir -p $(@D)
	printf '#!/bin/sh\nPYTHONPATH="%s$${PYTHONPATH:+:$$PYTHONPATH}" exec %s "%s" "$$@"\n' \
		'$(CURDIR)/common/python' '$(PYTHON)' '$(CURDIR)/$<' > $@
	chmod +x $@
