# Installing and packaging. The scripts take paths from the environment, so none needs quoting.
PREFIX ?= /usr/local
COMMA := ,
VERSION := $(shell sed -n 's/.*define COALPIPE_VERSION "\(.*\)"/\1/p' common/base/cli.h)
TARBALL := $(BUILD)/coalpipe-$(VERSION).tar.gz

.PHONY: install uninstall dist deb

install uninstall: export PREFIX := $(PREFIX)
install uninstall: export BUILD := $(BUILD)
install uninstall: export VERSION := $(VERSION)
install uninstall: export PYTHON := $(PYTHON)
install: export SEARCH_FLAGS := $(filter -L% -Wl$(COMMA)-rpath=% -Wl$(COMMA)-rpath$(COMMA)%,$(LDFLAGS))

install: all
	tools/package/install.sh install $(notdir $(filter-out $(LEFT_OUT),$(PROGRAMS)) $(SCRIPTS))

uninstall:
	tools/package/install.sh remove $(notdir $(PROGRAMS) $(SCRIPTS))

dist:
	@mkdir -p $(BUILD)
	tools/package/dist.sh $(TARBALL)

deb: dist
	tools/package/deb.sh $(TARBALL)
