// SPDX-License-Identifier: GPL-2.0
/* Two regions, in which the sensors' model draws 4 W and 1 W. */
#include <stdio.h>
#include <unistd.h>

#include <peemu.h>

static void draw(const char *region, int microwatts, int ms)
{
	FILE *model = fopen("/sys/module/sensors_sim/parameters/power_uw", "w");

	fprintf(model, "%d", microwatts);
	fclose(model);
	peemu_region_begin(region);
	usleep(1000 * ms);
	peemu_region_end(region);
}

int main(void)
{
	for (int frame = 0; frame < 100; frame++) {
		draw("decode", 4000000, 11);
		draw("wait", 1000000, 22);
	}
	return 0;
}
