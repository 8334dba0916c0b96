#include "readers.h"

#include <algorithm>
#include <array>

#include "driver/wavecnt.h"
#include "reports/baseline.h"
#include "reports/render_findings.h"
#include "reports/render_simulation.h"

namespace wavecnt {
namespace {

constexpr std::string_view kKernel =
    "k:\n.Lloop:\nglobal_load_dword v1, v0, s[0:1]\nds_read_b32 v2, v0\ns_barrier\ns_waitcnt vmcnt(0)\n"
    "v_add_f32 v3, v1, v2\ns_cmp_eq_u32 s4, 1\ns_cbranch_scc1 .Lloop\ns_endpgm\n";

InputOptions For(const std::string& gpu) {
  InputOptions options;
  options.read.mcpu = gpu;
  return options;
}

bool Simulates(std::string_view code, const std::string& gpu, SimulateRequest request = {}) {
  request.options.max_instructions = 2000;
  const absl::StatusOr<SimulateReport> report =
      SimulateBuffer({"k.s", std::string(code)}, For(gpu), std::move(request));
  return report.ok() && RenderSimulation(*report, {}, {"json"}).ok();
}

std::vector<FileReport> Verified(std::string_view code, const std::string& gpu) {
  Workers alone(1);
  std::vector<FileReport> files;
  for (absl::StatusOr<FileReport>& result :
       VerifyBuffer({"k.s", std::string(code)}, For(gpu), kDefaultFixRules, alone)) {
    if (result.ok()) files.push_back(*std::move(result));
  }
  return files;
}

bool ReadsCode(std::string_view code, const std::string& gpu) {
  const std::vector<FileReport> files = Verified(code, gpu);
  for (const char* format : {"text", "json", "sarif"}) RenderFindings(format, files, {}, false);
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

bool ReadsSideFile(std::optional<Buffer> SimulateRequest::* file, std::string_view input) {
  SimulateRequest request;
  request.*file = Buffer{"file", std::string(input)};
  return Simulates(kKernel, "gfx942", std::move(request));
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

constexpr auto kTargets = std::to_array<FuzzTarget>({
    {"annotations", ReadsAnnotations},
    {"assembly", [](std::string_view input) { return ReadsCode(input, "gfx1100"); }},
    {"baseline", ReadsBaseline},
    {"binary", [](std::string_view input) { return ReadsCode(input, ""); }},
    {"listing", [](std::string_view input) { return ReadsCode(input, "gfx942"); }},
    {"model", [](std::string_view input) { return ReadsSideFile(&SimulateRequest::model, input); }},
    {"replay", [](std::string_view input) { return ReadsSideFile(&SimulateRequest::replay, input); }},
});

}  // namespace

std::span<const FuzzTarget> FuzzTargets() { return kTargets; }

}  // namespace wavecnt
