// SPDX-License-Identifier: GPL-2.0
/*
 * Two thermal zones and two power monitors, behind the kernel's own thermal and hwmon
 * code. After cpufreq-sim.ko there is also the kernel's own cooling device, which a
 * test drives through its cur_state.
 */
#include <linux/cpu_cooling.h>
#include <linux/cpufreq.h>
#include <linux/delay.h>
#include <linux/hwmon.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/thermal.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define thermal_tripless_zone_device_register(type, data, ops, params) \
	thermal_zone_device_register(type, 0, 0, data, ops, params, 0, 0)
#endif

static int temp_mc = 45000;
module_param(temp_mc, int, 0644);
MODULE_PARM_DESC(temp_mc, "the CPU's zone; the GPU's is at 30 degrees");
static int power_uw = 2000000;
module_param(power_uw, int, 0644);
MODULE_PARM_DESC(power_uw, "the INA226's rail; a negative value makes it fail");
static unsigned int delay_ms;
module_param(delay_ms, uint, 0644);
MODULE_PARM_DESC(delay_ms, "how long a read of that rail sleeps, as on I2C");
static unsigned int update_ms = 2;
module_param(update_ms, uint, 0644);
MODULE_PARM_DESC(update_ms, "its update_interval");
static unsigned int reads;
module_param(reads, uint, 0644);
MODULE_PARM_DESC(reads, "how often it was read");
static char *rails[2];
module_param_array(rails, charp, NULL, 0444);
MODULE_PARM_DESC(rails,
		 "adds an INA3221 with these two labels, at 5 W and 1 W");

static struct thermal_zone_device *zones[2];
static struct thermal_cooling_device *cooling;
static struct platform_device *bus;

static int gpu_temp(struct thermal_zone_device *zone, int *temp)
{
	*temp = 30000;
	return 0;
}

static int cpu_temp(struct thermal_zone_device *zone, int *temp)
{
	*temp = READ_ONCE(temp_mc);
	return 0;
}

static struct thermal_zone_device_ops zone_ops[] = { { .get_temp = gpu_temp },
						     { .get_temp = cpu_temp } };

static umode_t sim_visible(const void *data, enum hwmon_sensor_types type,
			   u32 attr, int channel)
{
	return 0444;
}

static int sim_read(struct device *dev, enum hwmon_sensor_types type, u32 attr,
		    int channel, long *value)
{
	switch (type) {
	case hwmon_chip:
		*value = update_ms;
		return 0;
	case hwmon_in:
		*value = 5000;
		return 0;
	case hwmon_curr:
		*value = channel ? 200 : 1000;
		return 0;
	default:
		reads++;
		if (delay_ms)
			msleep(delay_ms);
		*value = READ_ONCE(power_uw);
		return *value < 0 ? -EIO : 0;
	}
}

static int sim_label(struct device *dev, enum hwmon_sensor_types type, u32 attr,
		     int channel, const char **label)
{
	*label = rails[channel - 1];
	return 0;
}

static const struct hwmon_ops sim_ops = {
	.is_visible = sim_visible,
	.read = sim_read,
	.read_string = sim_label,
};

static const struct hwmon_channel_info *ina226_channels[] = {
	HWMON_CHANNEL_INFO(chip, HWMON_C_UPDATE_INTERVAL),
	HWMON_CHANNEL_INFO(in, HWMON_I_INPUT, HWMON_I_INPUT),
	HWMON_CHANNEL_INFO(curr, HWMON_C_INPUT),
	HWMON_CHANNEL_INFO(power, HWMON_P_INPUT), NULL
};

/* As in the real driver there is no power, and in4 and curr4 are not a rail. */
static const struct hwmon_channel_info *ina3221_channels[] = {
	HWMON_CHANNEL_INFO(in, HWMON_I_ENABLE, HWMON_I_INPUT | HWMON_I_LABEL,
			   HWMON_I_INPUT | HWMON_I_LABEL, HWMON_I_ENABLE,
			   HWMON_I_INPUT),
	HWMON_CHANNEL_INFO(curr, HWMON_C_INPUT, HWMON_C_INPUT, HWMON_C_CRIT,
			   HWMON_C_INPUT),
	NULL
};

static const struct hwmon_chip_info ina226 = { &sim_ops, ina226_channels };
static const struct hwmon_chip_info ina3221 = { &sim_ops, ina3221_channels };

static int add_chip(const char *name, const struct hwmon_chip_info *chip)
{
	return PTR_ERR_OR_ZERO(
		devm_hwmon_device_register_with_info(&bus->dev, name, NULL,
						     chip, NULL));
}

static int add_zone(unsigned int i, const char *type)
{
	struct thermal_zone_device *zone =
		thermal_tripless_zone_device_register(type, NULL, &zone_ops[i],
						      NULL);

	if (IS_ERR(zone))
		return PTR_ERR(zone);
	zones[i] = zone;
	return thermal_zone_device_enable(zone);
}

static int add_cooling(void)
{
	struct cpufreq_policy *policy = cpufreq_cpu_get(0);
	struct thermal_cooling_device *device;

	if (!policy)
		return 0;
	device = cpufreq_cooling_register(policy);
	cpufreq_cpu_put(policy);
	if (IS_ERR(device))
		return PTR_ERR(device);
	cooling = device;
	return 0;
}

static void sim_exit(void)
{
	cpufreq_cooling_unregister(cooling);
	thermal_zone_device_unregister(zones[1]);
	thermal_zone_device_unregister(zones[0]);
	platform_device_unregister(bus);
}
module_exit(sim_exit);

static int __init sim_init(void)
{
	int err;

	bus = platform_device_register_simple("1-0040", PLATFORM_DEVID_NONE,
					      NULL, 0);
	if (IS_ERR(bus))
		return PTR_ERR(bus);
	err = add_zone(0, "gpu-thermal") ?: add_zone(1, "cpu-thermal");
	if (!err)
		err = add_cooling() ?: add_chip("ina226", &ina226);
	if (!err && rails[1])
		err = add_chip("ina3221", &ina3221);
	if (err)
		sim_exit();
	return err;
}
module_init(sim_init);

MODULE_DESCRIPTION("Thermal zones and power monitors, for peemuperf's tests");
MODULE_LICENSE("GPL");
