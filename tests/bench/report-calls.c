// SPDX-License-Identifier: GPL-2.0
/*
 * Makes about as many calls as it is told to, by writing and evaluating random
 * sums. Its functions call each other in many orders, as a real parser's do.
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned long calls;
static char text[1 << 16], *at;

static unsigned int choose(unsigned int below)
{
	static unsigned int state = 1;

	calls++;
	state = state * 1103515245 + 12345;
	return (state >> 16) % below;
}

static void put(char c)
{
	calls++;
	*at++ = c;
}

static void write_sum(int depth)
{
	calls++;
	for (int terms = 1 + choose(3); terms--;) {
		int kind = depth ? choose(5) : 0;

		if (kind < 2) {
			put('0' + choose(10));
		} else {
			put("([{"[kind - 2]);
			write_sum(depth - 1);
			put(')');
		}
		if (terms)
			put("+*"[choose(2)]);
	}
}

static int accept(char c)
{
	calls++;
	return *at == c ? *at++ : 0;
}

static unsigned int sum(void);

static unsigned int group(void)
{
	unsigned int value = sum();

	calls++;
	accept(')');
	return value;
}

static unsigned int negated(void)
{
	calls++;
	return -group();
}

static unsigned int inverted(void)
{
	calls++;
	return ~group();
}

static unsigned int factor(void)
{
	calls++;
	if (accept('('))
		return group();
	if (accept('['))
		return negated();
	return accept('{') ? inverted() : *at++ - '0';
}

static unsigned int product(void)
{
	unsigned int value = factor();

	calls++;
	while (accept('*'))
		value *= factor();
	return value;
}

static unsigned int sum(void)
{
	unsigned int value = product();

	calls++;
	while (accept('+'))
		value += product();
	return value;
}

int main(int argc, char **argv)
{
	unsigned long wanted = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	unsigned int result = 0;

	while (calls < wanted) {
		at = text;
		write_sum(7);
		put('\0');
		at = text;
		result += sum();
	}
	printf("%lu calls gave %u\n", calls, result);
	return 0;
}
