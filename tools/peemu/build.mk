# SPDX-License-Identifier: GPL-2.0

board: $(O)/peemu

# With -Os, the memory benchmark would read the stack for each word that it writes.
$(O)/obj/peemu/bench/stream.o: override CFLAGS += -O2

$(O)/peemu: $(call objects,peemu peemu/* peemu/*/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LDLIBS)
