// SPDX-License-Identifier: GPL-2.0
/* It is compiled but never run. It has inlined calls two deep, and IT blocks. */

int data[64];

static inline int clamp(int value, int limit)
{
	return value > limit ? limit + 3 : value * value;
}

static inline int scale(int value)
{
	return clamp(value, data[1]) ^ data[value & 63];
}

static __attribute__((noinline)) int walk(int depth)
{
	if (!depth)
		return clamp(data[2], 9);
	data[depth & 63] = walk(depth - 1);
	return scale(data[3]) + depth;
}

#ifdef UNUSED
/* Nothing calls it. It is long enough to reach the real code from address 0. */
void unused(void)
{
	asm(".fill 2000, 4, 0");
}
#endif

int main(int argc, char **argv)
{
	int sum = 0;

	for (int i = 0; i < argc; i++)
		sum += scale(argv[i][0]) + walk(i);
	return sum;
}
