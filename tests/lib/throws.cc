// SPDX-License-Identifier: GPL-2.0
/* Exceptions through traced functions, and the header as C++ sees it. */
#include <peemu.h>

#define CALLED __attribute__((noinline))

namespace shop
{
CALLED void thrower(int depth)
{
	peemu_scope scope("throwing");

	if (depth > 1)
		thrower(depth - 1);
	else
		throw depth;
}

/* Its stack pointer is below all of those that the exception left behind. */
CALLED void recover(void)
{
	char room[2000];

	asm volatile("" : : "r"(room) : "memory");
}

CALLED void catcher(void)
{
	try {
		thrower(3);
	} catch (int) {
		recover();
	}
}
} // namespace shop

int main(void)
{
	for (int i = 0; i < 10; i++)
		shop::catcher();
	return 0;
}
