// SPDX-License-Identifier: GPL-2.0
/* Spends 0.3 s of CPU time in one function, which each build names differently. */
#include <time.h>

#include "../harness/probe/spin.h"

int main(void)
{
	while (clock() < CLOCKS_PER_SEC * 3 / 10)
		spin(20000);
	return 0;
}
