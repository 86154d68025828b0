// SPDX-License-Identifier: GPL-2.0
/* Built twice, alike but for the name INSIDE, so both load at one address. */
static __attribute__((noinline)) void INSIDE(void)
{
	asm volatile("");
}

void plugin_run(long count)
{
	while (count--)
		INSIDE();
}
