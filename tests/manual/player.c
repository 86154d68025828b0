// SPDX-License-Identifier: GPL-2.0
/* Sixty frames of 0.7 ms. The 41st takes 6.6 ms, while the model's DMA fills the bus. */
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <peemu.h>

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void set_rate(const char *rate)
{
	int fd = open("/sys/module/ddr_sim/parameters/rate", O_WRONLY);

	if (write(fd, rate, strlen(rate)) < 0)
		_exit(1);
	close(fd);
}

static void frame(double us)
{
	double end = now_us() + us;

	peemu_region_begin("frame");
	while (now_us() < end)
		;
	peemu_region_end("frame");
}

int main(void)
{
	for (int n = 1; n <= 60; n++) {
		if (n == 41)
			set_rate("0x18 25000000 11000000");
		frame(n == 41 ? 6600 : 700);
		if (n == 41)
			set_rate("0x18 1000000 1000000");
		usleep(10000);
	}
	return 0;
}
