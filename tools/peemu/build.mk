# SPDX-License-Identifier: GPL-2.0

board: $(O)/peemu

# With -Os, each access of the memory benchmark would come with one to the stack.
$(O)/obj/peemu/bench/stream.o: override CFLAGS += -O2

$(O)/peemu: $(call objects,peemu peemu/* peemu/*/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LDLIBS)
