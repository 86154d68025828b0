/* SPDX-License-Identifier: MIT */
/*
 * The bus masters of the i.MX8MP: PEEMU_DDR_MASTER(name, id, mask, description),
 * which the including file defines. The filter ignores the bits of the AXI ID that
 * are set in the mask. The IDs are those of perf's metrics for this SoC.
 */
PEEMU_DDR_MASTER("cpu", 0x00, 0x0, "the Cortex-A53s")
PEEMU_DDR_MASTER("gpu", 0x70, 0x1, "both GPUs")
PEEMU_DDR_MASTER("gpu3d", 0x70, 0x0, "the 3D GPU")
PEEMU_DDR_MASTER("gpu2d", 0x71, 0x0, "the 2D GPU")
PEEMU_DDR_MASTER("vpu", 0x7c, 0x3, "the video decoders and the encoder")
PEEMU_DDR_MASTER("npu", 0x73, 0x0, "the neural processor")
PEEMU_DDR_MASTER("isp1", 0x6d, 0x0, "the first image signal processor")
PEEMU_DDR_MASTER("isp2", 0x6e, 0x0, "the second one")
PEEMU_DDR_MASTER("isi1", 0x6a, 0x0, "the camera interface's first port")
PEEMU_DDR_MASTER("isi2", 0x6b, 0x0, "its second port")
PEEMU_DDR_MASTER("isi3", 0x6c, 0x0, "its third port")
PEEMU_DDR_MASTER("dewarp", 0x6f, 0x0, "the dewarp engine")
PEEMU_DDR_MASTER("lcdif", 0x68, 0x1, "the MIPI DSI and LVDS displays")
PEEMU_DDR_MASTER("hdmi", 0x75, 0x0, "the HDMI display")
PEEMU_DDR_MASTER("usb", 0x78, 0x1, "both USB controllers")
PEEMU_DDR_MASTER("pcie", 0x7a, 0x0, "the PCIe controller")
PEEMU_DDR_MASTER("dsp", 0x41, 0x0, "the audio DSP")
