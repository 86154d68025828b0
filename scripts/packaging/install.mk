# SPDX-License-Identifier: GPL-2.0
# The top Makefile's rules for installing and packaging.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

VERSION := $(shell sed -n 's/.*PEEMU_VERSION "\(.*\)"/\1/p' tools/common/util/version.h)
MAN_PAGES := $(basename $(notdir $(wildcard Documentation/reference/commands/*.rst)))
# peemu looks for its preloaded library from where it is itself.
PRIVATE_DIR := $(dir $(BINDIR:%/=%))lib/peemu
# peemu-report looks there in the same way, for the programs that it sends to boards.
STATIC_DIR := $(PRIVATE_DIR)-static
STATIC_NAMES := arm64 armhf armv6
STATIC_BUILD ?= build/static
DKMS_DIR := $(DESTDIR)/usr/src/peemuperf-$(VERSION)

# As "uname -r" has it. Debian's include/config/kernel.release says otherwise.
RELEASE = $(shell cut -d '"' -f 2 $(KOUT)/include/generated/utsrelease.h)

# Each list serves both directions: $(call files,MODE,FOLDER,FILES) and
# $(call made,FILE,COMMAND) install, except under "uninstall".
files = install -D -m $(1) -t "$(DESTDIR)$(2)" $(3)
made = install -d "$(DESTDIR)$(dir $(strip $(1)))" && $(2) "$(DESTDIR)$(strip $(1))"
uninstall: files = $(RM) $(foreach file,$(notdir $(3)),"$(DESTDIR)$(2)/$(file)")
uninstall: made = $(RM) "$(DESTDIR)$(strip $(1))"

define board_files
$(call files,755,$(BINDIR),$(TOOLS_DIR)/peemu)
$(call files,644,$(LIBDIR),$(TOOLS_DIR)/libpeemu.a $(TOOLS_DIR)/libpeemu.so.0)
$(call made,$(LIBDIR)/libpeemu.so,ln -sf libpeemu.so.0)
$(call files,644,$(PRIVATE_DIR),$(TOOLS_DIR)/libpeemu-preload.so)
$(call files,644,$(INCLUDEDIR),include/peemu.h)
$(call files,644,$(LIBDIR)/pkgconfig,$(TOOLS_DIR)/peemu.pc)
endef

define report_files
$(call files,755,$(BINDIR),$(TOOLS_DIR)/peemu-report)
endef

# It does not run on this machine, so it is not executable.
define static_file
$(call files,644,$(STATIC_DIR)/$(1),$(STATIC_BUILD)/$(1)/peemu)

endef

# Made in place, so that "sudo make install" leaves no folder of root's here.
define man_page
$(call made,$(DATADIR)/man/man1/$(1).1, \
	umask 022 && rst2man --strict Documentation/reference/commands/$(1).rst)

endef

define doc_files
$(foreach page,$(MAN_PAGES),$(call man_page,$(page)))
$(call made,$(DATADIR)/bash-completion/completions/peemu, \
	install -m 644 scripts/packaging/peemu.bash)
$(call files,644,$(DATADIR)/doc/peemu/examples,scripts/packaging/modprobe.conf \
	$(wildcard tools/examples/*.c tools/examples/*.sh tools/examples/prometheus/*))
endef

# Only root can refresh the loader's cache, and only this machine's.
ldconfig = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || /sbin/ldconfig)

.PHONY: install install-board install-report install-docs uninstall \
	modules_install dkms-source dkms-install dkms-uninstall deb static

install: install-board install-report install-docs

# peemu.pc holds these paths; an earlier one may be root's.
install-board: board-tools
	$(RM) $(TOOLS_DIR)/peemu.pc
	$(MAKE) -C tools O=$(TOOLS_DIR) LIBDIR=$(LIBDIR) INCLUDEDIR=$(INCLUDEDIR) \
		$(TOOLS_DIR)/peemu.pc
	$(board_files)
	$(ldconfig)

# "make static" needs Debian 12 and cross compilers, so take what it has built.
install-report: tools
	$(report_files)
	$(foreach name,$(STATIC_NAMES),$(if $(wildcard $(STATIC_BUILD)/$(name)/peemu), \
		$(call static_file,$(name))))

install-docs:
	$(doc_files)

uninstall:
	$(board_files)
	$(report_files)
	$(foreach name,$(STATIC_NAMES),$(call static_file,$(name)))
	$(doc_files)
	for folder in $(STATIC_NAMES:%="$(STATIC_DIR)/%") "$(STATIC_DIR)" "$(PRIVATE_DIR)" \
		"$(DATADIR)/doc/peemu/examples" "$(DATADIR)/doc/peemu"; do \
		rmdir "$(DESTDIR)$$folder" 2>/dev/null || :; \
	done
	$(ldconfig)

modules_install: kernel-headers
	$(MAKE) -C $(KDIR) M=$(CURDIR) $(if $(DESTDIR),INSTALL_MOD_PATH="$(DESTDIR)") modules_install
	$(if $(DESTDIR)$(INSTALL_MOD_PATH),,/sbin/depmod -a $(RELEASE))

dkms-source:
	scripts/packaging/copy-module "$(DKMS_DIR)"
	sed 's/@VERSION@/$(VERSION)/' scripts/packaging/dkms.conf >"$(DKMS_DIR)/dkms.conf"

dkms-install: dkms-source
	dkms install peemuperf/$(VERSION)

dkms-uninstall:
	dkms remove --all peemuperf/$(VERSION)
	$(RM) -r "$(DKMS_DIR)"

deb:
	@scripts/packaging/make-deb $(VERSION) $(DEB_ARCH)

static:
	@scripts/packaging/make-static
