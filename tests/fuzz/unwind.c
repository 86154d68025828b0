// SPDX-License-Identifier: GPL-2.0
/*
 * A sample with its registers, frame records and stack, and then an ELF file. That
 * file stands in for the symbols: it is loaded at the addresses below MAPPED.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "report/unwind/unwind.h"

#define MAPPED 0x100000
#define NR_ADDRESSES 8

struct input {
	struct peemu_location location;
	struct peemu_stack_head head;
	struct peemu_frame frame[4];
	uint8_t memory[640];
};

struct symbols {
	Elf *elf;
	Dwarf *dwarf;
};

const struct space *symbols_kernel(struct symbols *symbols)
{
	return NULL;
}

uint64_t space_next_change(const struct space *space, uint64_t time)
{
	return UINT64_MAX;
}

bool symbols_locate(struct symbols *symbols, const struct space *space,
		    uint64_t address, uint64_t time, struct code_address *out)
{
	*out = (struct code_address){ .address = address };
	return address < MAPPED;
}

Elf *binary_elf(struct symbols *symbols, struct binary *binary)
{
	return symbols->elf;
}

Dwarf *binary_dwarf(struct symbols *symbols, struct binary *binary)
{
	return symbols->dwarf;
}

const struct function *symbols_find(struct symbols *symbols,
				    const struct space *space, uint64_t address,
				    uint64_t time)
{
	static const struct function functions[] = {
		{ .name = "a" },
		{ .name = "b" },
		{ .name = "c", .kind = FUNCTION_UNNAMED },
	};

	return &functions[address / MAPPED < 2 ? address / MAPPED : 2];
}

static void fill_stack(struct peemu_stack *stack, const struct input *input)
{
	stack->head = input->head;
	memcpy(stack->frame + PEEMU_STACK_USER_FRAMES - 4, input->frame,
	       sizeof(input->frame));
	memset(stack->memory, 0, sizeof(stack->memory));
	for (size_t i = 0; i < sizeof(input->memory); i++)
		stack->memory[(input->head.sp + i) % PEEMU_STACK_MEMORY] =
			input->memory[i];
}

/* The second time, each rule comes from the cache, and the stack must be the same. */
static void unwind_twice(struct unwinder *unwinder,
			 const struct peemu_location *location,
			 const struct peemu_stack *stack)
{
	struct backtrace first, second;
	uint64_t *address;

	unwind(unwinder, NULL, 0, location, stack, &first);
	assert(first.nr && first.nr_kernel <= first.nr &&
	       first.address[0] == location->pc);
	address = memcpy(calloc(first.nr, sizeof(*address)), first.address,
			 first.nr * sizeof(*address));
	unwind(unwinder, NULL, 1, location, stack, &second);
	assert(second.nr == first.nr && second.truncated == first.truncated);
	assert(!memcmp(address, second.address, first.nr * sizeof(*address)));
	free(address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct peemu_stack stack;
	struct unwinder *unwinder;
	struct symbols symbols;
	struct input input;
	char *file;

	if (size <= sizeof(input))
		return 0;
	memcpy(&input, data, sizeof(input));
	fill_stack(&stack, &input);
	size -= sizeof(input);
	file = memcpy(malloc(size), data + sizeof(input), size);
	elf_version(EV_CURRENT);
	symbols.elf = elf_memory(file, size);
	symbols.dwarf = symbols.elf ? dwarf_begin_elf(symbols.elf, DWARF_C_READ,
						      NULL) :
				      NULL;

	unwinder = unwinder_new(&symbols);
	for (int i = 0; i < NR_ADDRESSES; i++) {
		unwind_twice(unwinder, &input.location, &stack);
		input.location.pc += stack.head.flags & PEEMU_STACK_THUMB ? 2 :
									    4;
	}
	unwinder_free(unwinder);
	dwarf_end(symbols.dwarf);
	elf_end(symbols.elf);
	free(file);
	return 0;
}
