# Libraries that only some tools need. A folder's build.mk says
#
#     $(call optional,NAME,PACKAGES,FLAGS,FILES)
#
# If an empty program cannot be built with FLAGS, which include headers and link libraries, then
# FILES (patterns, under the build folder) are left out, and make names the Debian PACKAGES.

LEFT_OUT :=
SAY_LEFT_OUT := true

builds = $(shell folder=$$(mktemp -d) && echo 'int main(void) { return 0; }' >"$$folder/empty.c" && \
	$(CC) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) "$$folder/empty.c" $(1) -o "$$folder/empty" \
	>/dev/null 2>&1 && echo yes; rm -rf "$$folder")

define leave_out
LEFT_OUT += $(addprefix $(BUILD)/,$(3))
SAY_LEFT_OUT += && echo '$(if $(ALL_TOOLS),Cannot build,Left out) \
$(notdir $(filter $(addprefix $(BUILD)/,$(3)),$(PROGRAMS))): no $(1) (Debian: $(2))' >&2
FOUND_ALL := false
endef

FOUND_ALL := true
optional = $(if $(call builds,$(3)),,$(eval $(call leave_out,$(1),$(2),$(4))))
