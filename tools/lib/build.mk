# SPDX-License-Identifier: GPL-2.0

LIBPEEMU_SONAME := libpeemu.so.0

# Only what peemu record preloads may stand in for libc's functions.
preload_objects := $(call objects,lib/preload)
lib_objects := $(call objects,lib)

board: $(O)/libpeemu.a
ifeq ($(filter -static%,$(LDFLAGS)),)
board: $(O)/libpeemu.so $(O)/libpeemu-preload.so
endif

$(O)/peemu: $(O)/libpeemu.a

$(lib_objects) $(preload_objects): override CFLAGS += -fPIC -fvisibility=hidden \
	-fno-instrument-functions -fno-stack-protector

$(O)/libpeemu.a: $(lib_objects)
	$(RM) $@
	$(AR) rcs $@ $^

# No lazy binding inside a hook, and no unloading under a thread's destructor.
link_shared = $(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread \
	-Wl,-z,now,-z,nodelete,-z,defs,-soname,$(@F) -o $@ $^

$(O)/$(LIBPEEMU_SONAME): $(lib_objects)
	$(link_shared)

$(O)/libpeemu.so: $(O)/$(LIBPEEMU_SONAME)
	ln -sf $(<F) $@

$(O)/libpeemu-preload.so: $(lib_objects) $(preload_objects)
	$(link_shared) -ldl
