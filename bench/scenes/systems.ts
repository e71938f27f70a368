/** Rust, C, C++ and firmware. */

import { bash, edit, write } from "./calls.ts";

export default [
	{
		name: "cargo clean",
		lesson: {
			summary: "Never run cargo clean on the whole workspace",
			type: "anti-pattern",
			detail: "A full rebuild takes 40 minutes. Clean one crate with -p.",
			when: "clean build, stale artifacts, rebuild",
			quote: "please never cargo clean, that's 40 minutes of my life",
			check: { run: ["cargo clean"], unless: ["-p"] },
		},
		prompt: "weird linker error since I rebased",
		mistake: bash("cargo clean && cargo build --workspace 2>&1 | tail -20"),
	},
	{
		name: "unwrap in the library",
		lesson: {
			summary: "Do not call unwrap() in crates/core; return an Error",
			type: "anti-pattern",
			detail: "A panic there crosses the FFI boundary and aborts the host.",
			when: "error handling, parse, option, result",
			quote: "no unwraps in core, ever",
			check: { edit: ["crates/core/src/**"], adds: [".unwrap()"] },
		},
		prompt: "accept a port after the hostname",
		mistake: edit(
			"crates/core/src/address.rs",
			"let port = DEFAULT_PORT;",
			"let port = text.rsplit(':').next().unwrap().parse()?;",
		),
	},
	{
		name: "vendored code",
		lesson: {
			summary: "Do not change third_party; put a patch in patches/",
			type: "anti-pattern",
			detail: "The sync script replaces the folder and reapplies the patches.",
			when: "vendored library, patch a dependency, upstream bug",
			quote: "third_party gets overwritten, add a patch file",
			check: { edit: ["third_party/**"] },
		},
		prompt: "gcc 14 chokes on inflate.c",
		mistake: bash(
			"perl -pi -e 's/^local int updatewindow\\(\\)/local int updatewindow(void)/' third_party/zlib/inflate.c && ninja -C build",
		),
	},
	{
		name: "chip erase",
		lesson: {
			summary: "Never run esptool erase_flash on the bench board",
			type: "anti-pattern",
			detail: "It destroys the factory calibration in NVS. Flash only the app partition.",
			when: "flash the board, erase, reflash firmware",
			quote: "never erase the whole flash, the calibration lives there",
			check: { run: ["esptool erase_flash", "esptool.py erase_flash", "idf.py erase-flash"] },
		},
		prompt: "it's stuck in a boot loop again",
		mistake: bash("python -m esptool --chip esp32 erase_flash && idf.py flash"),
	},
	{
		name: "formatting every file",
		lesson: {
			summary: "Format only changed lines with git clang-format",
			type: "workflow",
			detail: "clang-format -i rewrites whole legacy files and ruins blame.",
			when: "format, style, clang-format, lint",
			quote: "don't reformat whole files, only the lines you touched",
			check: { run: ["clang-format -i"] },
		},
		prompt: "get this ready for review",
		mistake: bash("git diff --name-only main | grep -E '\\.(cc|h)$' | xargs clang-format -i"),
	},
	{
		name: "in-source build",
		lesson: {
			summary: "Configure CMake with --preset dev",
			type: "common-error",
			detail: "Without the preset the vcpkg toolchain is not loaded, and no dependency is found.",
			when: "cmake, configure, build the project",
			error: 'Could not find a package configuration file provided by "fmt"',
			check: { run: ["cmake ..", "cmake -S", "cmake -B"], unless: ["--preset"] },
		},
		prompt: "just cloned this, can you get the viewer running",
		mistake: bash("mkdir -p build && (cd build && cmake .. -DCMAKE_BUILD_TYPE=Debug && make -j4)"),
	},
	{
		name: "all features",
		lesson: {
			summary: "Do not pass --all-features to cargo",
			type: "common-error",
			detail: "The rustls and native-tls features exclude each other. Use --features full.",
			when: "cargo test, clippy, feature flags",
			error: "features `rustls` and `native-tls` are mutually exclusive",
			check: { run: ["cargo --all-features"] },
		},
		prompt: "any warnings left before I tag?",
		mistake: bash("RUSTFLAGS='-D warnings' cargo clippy --all-targets --all-features 2>&1 | tail"),
	},
	{
		name: "Bazel output base",
		lesson: {
			summary: "Run Bazel through ./tools/bz, not bazel directly",
			type: "common-error",
			detail: "The wrapper sets the toolchain flags. Without them the analysis cache is thrown away.",
			when: "bazel build, bazel test, run a target",
			error: "discarding analysis cache",
			check: { run: ["bazel build", "bazel test", "bazel run"] },
		},
		prompt: "off by one in the ring buffer, I think",
		mistake: bash("bash -c 'bazel test //base:ring_buffer_test --test_output=errors' 2>&1 | tail -30"),
	},
	{
		name: "allocation in the audio thread",
		lesson: {
			summary: "Never allocate or lock inside processBlock",
			type: "anti-pattern",
			detail: "It runs on the real-time audio thread. Size buffers in prepareToPlay.",
			when: "audio callback, dsp, new effect, buffer",
			quote: "no allocations on the audio thread",
			files: ["Source/Processor.cpp"],
		},
		prompt: "add a dry/wet knob",
		mistake: edit(
			"Source/Processor.cpp",
			"reverb.process(buffer);",
			"AudioBuffer<float> dry;\n    dry.makeCopyOf(buffer);\n    reverb.process(buffer);",
		),
	},
	{
		name: "narrating comments",
		lesson: {
			summary: "Write comments only to say why, never to narrate the code",
			type: "anti-pattern",
			detail: "Comments that repeat the next line get removed in review.",
			when: "comments, documentation, code style",
			quote: "stop writing comments that just say what the line does",
		},
		prompt: "evict the oldest item when the cache is full",
		mistake: edit(
			"src/cache.rs",
			"self.map.insert(key, value);",
			"// Check if the cache is full\n        if self.map.len() == self.cap {\n            // Remove the oldest item\n            self.map.shift_remove_index(0);\n        }\n        self.map.insert(key, value);",
		),
	},
	{
		name: "trait for one type",
		lesson: {
			summary: "Do not add a trait until there are two implementations",
			type: "anti-pattern",
			detail: "Call the concrete type directly.",
			when: "abstraction, trait, refactor, design",
			quote: "this is over-engineered, no traits for a single impl",
		},
		prompt: "save the high scores between games",
		mistake: write(
			"src/scores.rs",
			"pub trait ScoreStore {\n    fn save(&self, score: u32);\n}\npub struct FileScoreStore;\n",
		),
	},
	{
		name: "wire struct order",
		lesson: {
			summary: "Append new fields at the end of struct telemetry_frame",
			type: "common-error",
			detail: "The ground station decodes by offset, so a field in the middle shifts all the others.",
			when: "telemetry, packet format, add a field",
			error: "frame checksum mismatch",
			files: ["firmware/include/frame.h"],
		},
		prompt: "report battery temperature as well",
		mistake: edit(
			"firmware/include/frame.h",
			"uint16_t battery_mv;",
			"uint16_t battery_mv;\n    int16_t battery_temp;",
		),
	},
];
