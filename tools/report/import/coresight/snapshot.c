// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "common/output/outfile.h"
#include "report/import/coresight/settings.h"
#include "report/import/coresight/snapshot.h"

#define MAX_DEVICES 1000

#define ETMCR_CYCLE_ACCURATE BIT(12)
#define TRCCONFIGR_CCI BIT(4)
#define TRCIDR1_VERSION 0xff0 /* major and minor, four bits each */
#define TRACE_ID_MASK 0x7f

struct snapshot_device {
	struct snapshot_device *next;
	const char *name;
	const struct ini *ini;
};

struct snapshot {
	struct import *import;
	struct snapshot_device *devices;
	struct ini *trace;
	struct trace_source *sources;
};

bool is_snapshot(char *head)
{
	return strcasestr(head, "[snapshot]");
}

static uint32_t reg(const struct ini *ini, const char *name)
{
	return settings_need_number(ini, "regs", name);
}

static const struct ini *find_device(const struct snapshot *snapshot,
				     const char *name)
{
	for (const struct snapshot_device *at = snapshot->devices; at;
	     at = at->next) {
		if (!strcasecmp(at->name, name))
			return at->ini;
	}
	return NULL;
}

/* "Cortex-A7", "Cortex-M4", "ARMv8.3-A", "ARM-AA64". */
static ocsd_arch_profile_t core_profile(const char *type, bool v7_protocol)
{
	ocsd_arch_profile_t core = { ARCH_AA64, profile_CortexA };
	const char *dash = strchr(type, '-');
	int letter = dash ? toupper((unsigned char)dash[1]) : 'A';

	if (letter == 'M' || letter == 'R')
		core.profile = letter == 'M' ? profile_CortexM :
					       profile_CortexR;
	/* ETMv4 on AArch32 decodes alike for ARMv7 and later. */
	if (v7_protocol)
		core.arch = ARCH_V7;
	else if (letter == 'M')
		core.arch = ARCH_V8;
	return core;
}

static void read_v7_registers(struct trace_source *source,
			      const struct ini *ini, ocsd_arch_profile_t core)
{
	uint32_t control = reg(ini, "ETMCR"), id = reg(ini, "ETMTRACEIDR");
	uint32_t idr = reg(ini, "ETMIDR"), ccer = reg(ini, "ETMCCER");

	if (source->protocol == OCSD_PROTOCOL_PTM)
		source->config.ptm = (ocsd_ptm_cfg){ idr,	control,
						     ccer,	id,
						     core.arch, core.profile };
	else
		source->config.etmv3 = (ocsd_etmv3_cfg){
			idr, control, ccer, id, core.arch, core.profile
		};
	source->id = id & TRACE_ID_MASK;
	source->counts_cycles = control & ETMCR_CYCLE_ACCURATE;
}

static void read_v8_registers(struct trace_source *source,
			      const struct ini *ini, ocsd_arch_profile_t core)
{
	ocsd_etmv4_cfg v4 = {
		.reg_idr0 = reg(ini, "TRCIDR0"),
		.reg_idr1 = reg(ini, "TRCIDR1"),
		.reg_idr2 = reg(ini, "TRCIDR2"),
		.reg_idr8 = settings_number(ini, "regs", "TRCIDR8"),
		.reg_idr9 = settings_number(ini, "regs", "TRCIDR9"),
		.reg_idr10 = settings_number(ini, "regs", "TRCIDR10"),
		.reg_idr11 = settings_number(ini, "regs", "TRCIDR11"),
		.reg_idr12 = settings_number(ini, "regs", "TRCIDR12"),
		.reg_idr13 = settings_number(ini, "regs", "TRCIDR13"),
		.reg_configr = reg(ini, "TRCCONFIGR"),
		.reg_traceidr = reg(ini, "TRCTRACEIDR"),
		.arch_ver = core.arch,
		.core_prof = core.profile,
	};

	/*
	 * OpenCSD's ETE decoder is its ETMv4 decoder with the version from
	 * TRCDEVARCH. Before 1.7.1, only the latter shows us its packets.
	 */
	if (source->protocol == OCSD_PROTOCOL_ETE) {
		uint32_t devarch = reg(ini, "TRCDEVARCH");

		v4.reg_idr1 = (v4.reg_idr1 & ~TRCIDR1_VERSION) |
			      (devarch >> 12 & 0xf) << 8 |
			      (devarch >> 16 & 0xf) << 4;
	}
	source->config.etmv4 = v4;
	source->id = v4.reg_traceidr & TRACE_ID_MASK;
	source->counts_cycles = v4.reg_configr & TRCCONFIGR_CCI;
}

/* Returns whether the device traces instructions. */
static bool read_protocol(struct trace_source *source, const struct ini *device,
			  const struct ini *core)
{
	static const struct {
		const char *type, *decoder;
		ocsd_trace_protocol_t protocol;
	} kinds[] = {
		{ "ETM3", OCSD_BUILTIN_DCD_ETMV3, OCSD_PROTOCOL_ETMV3 },
		{ "PTM", OCSD_BUILTIN_DCD_PTM, OCSD_PROTOCOL_PTM },
		{ "PFT", OCSD_BUILTIN_DCD_PTM, OCSD_PROTOCOL_PTM },
		{ "ETM4", OCSD_BUILTIN_DCD_ETMV4I, OCSD_PROTOCOL_ETMV4I },
		{ "ETE", OCSD_BUILTIN_DCD_ETMV4I, OCSD_PROTOCOL_ETE },
	};
	const char *type = settings_get(device, "device", "type");
	ocsd_arch_profile_t profile;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (starts_with(type, kinds[i].type)) {
			source->decoder = kinds[i].decoder;
			source->protocol = kinds[i].protocol;
		}
	}
	if (!source->decoder)
		return false;
	profile = core_profile(settings_get(core, "device", "type"),
			       !counts_many_ranges(source));
	source->cortex_m = profile.profile == profile_CortexM;
	if (counts_many_ranges(source))
		read_v8_registers(source, device, profile);
	else
		read_v7_registers(source, device, profile);
	return true;
}

static void split_files(struct trace_source *source, const struct ini *trace)
{
	struct import *im = trace->import;
	char *name, *rest = import_text(im, source->files);
	size_t count = 1;

	for (const char *at = rest; (at = strchr(at, ',')); at++)
		count++;
	source->paths = import_keep(im, count * sizeof(*source->paths));
	while ((name = strsep(&rest, ","))) {
		const char *path = import_path(im, trace->path,
					       peemu_trim_spaces(name));

		/* Protect it here, as only the child process opens it. */
		outfile_protect(path);
		source->paths[source->nr_paths++] = path;
	}
}

static void read_buffer(struct trace_source *source, const struct ini *trace,
			const char *name)
{
	const char *section = NULL, *format;

	for (struct setting *at = trace->settings; at; at = at->next) {
		if (!strcasecmp(at->key, "name") &&
		    !strcasecmp(at->value, name))
			section = at->section;
	}
	if (!section) {
		import_fail(trace->import, "%s: no buffer has name=%s",
			    trace->path, name);
		return;
	}
	source->files = settings_need(trace, section, "file");
	split_files(source, trace);
	format = settings_need(trace, section, "format");
	if (!strcasecmp(format, "source_data"))
		source->format = BUFFER_SINGLE;
	else if (!strcasecmp(format, "dstream_coresight"))
		source->format = BUFFER_DSTREAM;
	else if (strcasecmp(format, "coresight"))
		import_fail(trace->import,
			    "%s: [%s] has format '%s', not coresight, dstream_coresight or source_data",
			    trace->path, section, format);
}

static unsigned int parse_space(const char *name)
{
	static const struct {
		const char *name;
		unsigned int mask;
	} spaces[] = {
		{ "S", OCSD_MEM_SPACE_S },
		{ "N", OCSD_MEM_SPACE_N },
		{ "EL1S", OCSD_MEM_SPACE_EL1S },
		{ "EL1N", OCSD_MEM_SPACE_EL1N },
		{ "EL2", OCSD_MEM_SPACE_EL2 },
		{ "H", OCSD_MEM_SPACE_EL2 },
		{ "EL3", OCSD_MEM_SPACE_EL3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
		if (!strcasecmp(name, spaces[i].name))
			return spaces[i].mask;
	}
	return 0;
}

static struct image *read_dump(const struct ini *core, const char *section,
			       const char *name, struct image *rest)
{
	struct import *im = core->import;
	struct image *image = import_keep(im, sizeof(*image));
	const char *path = import_path(im, core->path, name);
	uint64_t offset = settings_number(core, section, "offset");
	uint64_t length = settings_number(core, section, "length"), size = 0;
	const uint8_t *bytes;

	bytes = import_keep_file(im, path, &size);
	if (!bytes) {
		if (errno != ENODATA || length)
			import_fail(im, "%s: [%s]: cannot read %s: %s",
				    core->path, section, path, strerror(errno));
		return rest;
	}
	if (offset > size || length > size - offset) {
		import_fail(im,
			    "%s ends at offset %" PRIu64
			    ", before the end that [%s] of %s gives it; copy it again",
			    path, size, section, core->path);
		return rest;
	}
	*image = (struct image){
		.next = rest,
		.address = settings_need_number(core, section, "address"),
		.size = length ? length : size - offset,
		.bytes = bytes + offset,
		.spaces = parse_space(settings_get(core, section, "space")),
	};
	return image;
}

static const struct setting *next_dump(const struct setting *at)
{
	while (at && !starts_with(at->section, "dump"))
		at = at->next;
	return at;
}

static bool same_folder(const char *one, const char *other)
{
	ptrdiff_t length = basename(one) - one;

	return basename(other) - other == length && !memcmp(one, other, length);
}

static bool same_dumps(const struct ini *one, const struct ini *other)
{
	const struct setting *a = next_dump(one->settings);
	const struct setting *b = next_dump(other->settings);

	while (a && b && !strcasecmp(a->key, b->key) &&
	       !strcmp(a->value, b->value)) {
		a = next_dump(a->next);
		b = next_dump(b->next);
	}
	return !a && !b && same_folder(one->path, other->path);
}

static const struct image *read_dumps(const struct snapshot *snapshot,
				      const struct ini *core)
{
	struct image *images = snapshot->import->layout->images;

	for (struct trace_source *at = snapshot->sources; at; at = at->next) {
		if (same_dumps(core, at->core_ini))
			return at->images;
	}
	for (const struct setting *at = next_dump(core->settings); at;
	     at = next_dump(at->next)) {
		if (!strcasecmp(at->key, "file"))
			images = read_dump(core, at->section, at->value,
					   images);
	}
	return images;
}

/* A source that is listed twice would have its trace counted twice. */
static void check_unused(const struct snapshot *snapshot,
			 const struct setting *pair)
{
	for (struct trace_source *at = snapshot->sources; at; at = at->next) {
		if (!strcasecmp(at->name, pair->value))
			import_fail(snapshot->import,
				    "%s: line %" PRIu64
				    ": %s traces %s already; keep one line for it",
				    snapshot->trace->path, pair->line, at->name,
				    at->core);
	}
}

/* A board's list may name cores and sources that this capture left out. */
static struct trace_source *read_source(const struct snapshot *snapshot,
					const struct setting *pair)
{
	const struct ini *core = find_device(snapshot, pair->key);
	const struct ini *device = find_device(snapshot, pair->value);
	struct trace_source *source;
	const char *buffer;

	if (!core || !device)
		return NULL;
	buffer = settings_get(snapshot->trace, "source_buffers", pair->value);
	if (!*buffer)
		return NULL;
	source = import_keep(snapshot->import, sizeof(*source));
	if (!read_protocol(source, device, core))
		return NULL;
	check_unused(snapshot, pair);
	source->name = pair->value;
	source->path = device->path;
	source->core = pair->key;
	source->core_ini = core;
	read_buffer(source, snapshot->trace, buffer);
	source->images = read_dumps(snapshot, core);
	return source;
}

static void add_device(struct snapshot *snapshot, const struct ini *ini)
{
	struct snapshot_device *device = import_keep(ini->import,
						     sizeof(*device));
	const char *name = settings_need(ini, "device", "name");
	const struct ini *other = find_device(snapshot, name);

	if (other)
		import_fail(ini->import,
			    "%s and %s both describe %s; list one, or rename it",
			    other->path, ini->path, name);
	*device = (struct snapshot_device){ snapshot->devices, name, ini };
	snapshot->devices = device;
}

static int read_devices(struct snapshot *snapshot, const struct ini *index)
{
	struct import *im = snapshot->import;
	unsigned int count = 0;

	for (struct setting *at = index->settings; at && !im->failed;
	     at = at->next) {
		const struct ini *ini;

		if (strcasecmp(at->section, "device_list"))
			continue;
		if (++count > MAX_DEVICES)
			return import_fail(im,
					   "%s: over %d devices; list only the cores and their sources",
					   index->path, MAX_DEVICES);
		ini = settings_open(index, at->value);
		if (ini)
			add_device(snapshot, ini);
	}
	return im->failed ? -1 : 0;
}

int snapshot_read(struct input *in, struct trace_source **sources)
{
	struct snapshot snapshot = { .import = in->import };
	struct trace_source **tail = &snapshot.sources;
	const struct ini *index = settings_read(in);

	if (!index || read_devices(&snapshot, index) ||
	    !*settings_need(index, "trace", "metadata"))
		return -1;
	snapshot.trace =
		settings_open(index, settings_get(index, "trace", "metadata"));
	if (!snapshot.trace)
		return -1;
	for (struct setting *at = snapshot.trace->settings;
	     at && !in->import->failed; at = at->next) {
		if (strcasecmp(at->section, "core_trace_sources"))
			continue;
		*tail = read_source(&snapshot, at);
		if (*tail)
			tail = &(*tail)->next;
	}
	if (!snapshot.sources)
		return import_fail(in->import,
				   "%s: no core has an ETMv3, PTM, ETMv4 or ETE source with a buffer",
				   snapshot.trace->path);
	*sources = snapshot.sources;
	return in->import->failed ? -1 : 0;
}
