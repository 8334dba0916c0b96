#include "readers.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "driver/diff_buffers.h"
#include "driver/disassemble_buffer.h"
#include "driver/simulate_buffer.h"
#include "driver/simulate_trace.h"
#include "driver/triton_cache.h"
#include "driver/verify_inputs.h"
#include "reports/baseline.h"
#include "reports/render_findings.h"
#include "reports/render_simulation.h"
#include "runs.h"
#include "support/scan.h"
#include "verifier/fix/fix.h"

namespace wavecnt {
namespace {

constexpr std::string_view kKernel =
    "k:\n.Lloop:\nglobal_load_dword v1, v0, s[0:1]\nds_read_b32 v2, v0\ns_barrier\ns_waitcnt vmcnt(0)\n"
    "v_add_f32 v3, v1, v2\ns_cmp_eq_u32 s4, 1\ns_cbranch_scc1 .Lloop\ns_endpgm\n";

bool Simulates(std::string_view code, const std::string& gpu, Options options = {}) {
  options.run.max_instructions = 2000;
  options.read.mcpu = gpu;
  const absl::StatusOr<SimulateReport> report = SimulateBuffer({"k.s", std::string(code)}, std::move(options));
  return report.ok() && RenderSimulation(*report, {}, {"json"}).ok();
}

std::vector<FileReport> Verified(std::string_view code, const std::string& gpu) {
  Options options;
  options.read.mcpu = gpu;
  options.enabled.rules = kDefaultFixRules;
  const VerifyInput input = {"k.s", Bytes(std::string(code))};
  std::vector<FileReport> files = VerifyInputs({&input, 1}, options).value().files;
  std::erase_if(files, [](const FileReport& file) { return file.target == kUnknownTarget; });
  return files;
}

bool ReadsCode(std::string_view code, const std::string& gpu) {
  const std::vector<FileReport> files = Verified(code, gpu);
  for (const char* format : {"text", "json", "sarif"}) RenderFindings({format}, files, {});
  return !files.empty() && Simulates(code, gpu);
}

// Each line of the input is an annotation on one line of the kernel.
bool ReadsAnnotations(std::string_view input) {
  std::string code;
  for (const char c : kKernel) {
    if (c == '\n' && !input.empty()) {
      const std::string_view line = input.substr(0, input.find('\n'));
      code.append(line.empty() ? "" : " ; wavecnt: ").append(line);
      input.remove_prefix(std::min(input.size(), line.size() + 1));
    }
    code += c;
  }
  return ReadsCode(code, "gfx942");
}

bool ReadsSideFile(std::optional<Buffer> Options::* file, std::string_view input) {
  Options options;
  options.*file = Buffer{"file", std::string(input)};
  return Simulates(kKernel, "gfx942", std::move(options));
}

bool ReadsBaseline(std::string_view input) {
  static const std::vector<FileReport> kFiles = Verified(kKernel, "gfx942");
  std::vector<FileReport> files = kFiles;
  return AsStatus("file",
                  [&] {
                    Baseline(DecodeSource("file", std::string(input))).Apply(files);
                    return true;
                  })
      .ok();
}

bool ReadsDisassembly(std::string_view input) {
  const Buffer binary = {"k.co", std::string(input)};
  const absl::StatusOr<std::string> text = AsStatus(binary.path, [&] { return DisassembleBuffer(binary, {}); });
  Options options;
  options.run.max_instructions = 2000;
  const absl::StatusOr<DiffReport> report = text.ok() ? DiffBuffers(binary, {"k.s", *text}, options) : text.status();
  return report.ok() && !(DiffText(*report, true, false) + DiffJson(*report) + DiffPage(*report)).empty();
}

// Each line is a file: its name, a space, and its text.
bool ReadsTrace(std::string_view input) {
  std::string folder = std::filesystem::temp_directory_path() / "wavecnt-fuzz-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) std::abort();
  while (!input.empty()) {
    std::string_view line = TakeUntil(input, '\n');
    const std::string_view name = LeadingName(TakeUntil(line, ' '));
    if (name.ends_with(".json")) std::ofstream(std::filesystem::path(folder) / name) << line;
  }
  Options options;
  options.run.max_instructions = 2000;
  const absl::StatusOr<SimulateReport> report = SimulateTrace(folder, options);
  std::filesystem::remove_all(folder);
  return report.ok() && RenderSimulation(*report, {}, {"json"}).ok();
}

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"annotations", ReadsAnnotations},
    {"assembly", [](std::string_view input) { return ReadsCode(input, "gfx1100"); }},
    {"baseline", ReadsBaseline},
    {"binary", [](std::string_view input) { return ReadsCode(input, ""); }},
    {"disassembly", ReadsDisassembly},
    {"listing", [](std::string_view input) { return ReadsCode(input, "gfx942"); }},
    {"model", [](std::string_view input) { return ReadsSideFile(&Options::model, input); }},
    {"triton",
     [](std::string_view input) {
       return AsStatus("k.json", [&] { return ParseTritonLaunch(input.substr(0, input.find('\n')), input); }).ok();
     }},
    {"kernel", [](std::string_view input) { return ReadsCode(input, ""); }},
    {"trace", ReadsTrace},
    {"replay", [](std::string_view input) { return ReadsSideFile(&Options::replay, input); }},
    {"emulator", RunsRandomKernel, true},
    {"run", RunsFile, true},
    {"buffer", ReadsBuffer},
    {"arguments", ReadsArguments},
    {"launches", ReadsLaunches, true},
    {"device", ReadsDevice},
    {"request", ReadsRequest, true},
});

}  // namespace

std::span<const FuzzTarget> FuzzTargets() { return kTargets; }

}  // namespace wavecnt
