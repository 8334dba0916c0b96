#include "runs.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "driver/run/run_job.h"
#include "driver/simulate_buffer.h"
#include "driver/verify_inputs.h"
#include "random_launch.h"
#include "support/scan.h"
#include "support/stop_request.h"
#include "wavecnt/call.h"

namespace wavecnt {
namespace {

constexpr uint64_t kMostFuzzedMemory = 1 << 16;

// It scales n floats of a, and has an argument of each kind that --arg treats apart.
constexpr std::string_view kKernelWithArguments = R"(
.text
.globl k
.type k,@function
k:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dwordx4 s[8:11], s[0:1], 24
  v_lshl_add_u32 v1, s2, 6, v0
  s_waitcnt lgkmcnt(0)
  v_cmp_gt_u32 vcc, s6, v1
  s_and_b64 exec, exec, vcc
  v_mul_lo_u32 v1, v1, s8
  v_lshlrev_b32 v1, 2, v1
  global_load_dword v2, v1, s[4:5]
  s_waitcnt vmcnt(0)
  v_mul_f32 v2, s7, v2
  global_store_dword v1, v2, s[4:5]
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 16
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 56, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 16, .vgpr_count: 8, .max_flat_workgroup_size: 64,
     .args: [{.name: a, .offset: 0, .size: 8, .value_kind: global_buffer},
             {.name: n, .offset: 8, .size: 4, .value_kind: by_value, .type_name: int},
             {.name: f, .offset: 12, .size: 4, .value_kind: by_value},
             {.name: d, .offset: 16, .size: 8, .value_kind: by_value, .type_name: double},
             {.name: s, .offset: 24, .size: 16, .value_kind: by_value},
             {.name: h, .offset: 40, .size: 2, .value_kind: by_value, .type_name: half},
             {.name: c, .offset: 42, .size: 1, .value_kind: by_value},
             {.name: l, .offset: 44, .size: 4, .value_kind: dynamic_shared_pointer},
             {.offset: 48, .size: 4, .value_kind: hidden_block_count_x}]}
.end_amdgpu_metadata
)";

const Buffer& KernelWithArguments() {
  static const Buffer kObject = AssembledFor(DefaultTarget(*FindGpu("gfx942")), kKernelWithArguments);
  return kObject;
}

Options SmallJob() {
  Options options;
  options.max_memory = kMostFuzzedMemory;
  options.max_workgroup_instructions = options.run.max_instructions = 2000;
  options.gives_advice = false;
  return options;
}

bool SetsOption(Job job, std::string_view name, const OptionValue& value, Options& options) {
  const auto set = [&] {
    FindOption(job, name)->Set(options, value);
    return true;
  };
  return AsStatus("option", set).ok();
}

bool RunsToEnd(const PlannedRun& plan) {
  const absl::StatusOr<CompletedRun> run = RunPlanned(plan);
  if (!run.ok()) return false;
  for (const char* format : {"text", "json"}) RenderFindings({format}, {run->report}, {});
  return run->report.run->is_finished;
}

bool DoesJob(Job job, const Buffer& code, const Options& options) {
  if (job == Job::kSimulate) {
    const absl::StatusOr<SimulateReport> report = SimulateBuffer(code, options);
    return report.ok() && RenderSimulation(*report, {}, {"json"}).ok();
  }
  if (job == Job::kVerify) {
    const VerifyInput input = {code.path, code.bytes};
    const absl::StatusOr<VerifyReport> report = VerifyInputs({&input, 1}, options);
    return report.ok() && report->errors.empty();
  }
  const absl::StatusOr<std::vector<PlannedRun>> plans = PlanRuns(code, options);
  return plans.ok() && std::ranges::all_of(*plans, RunsToEnd);
}

bool DoesEachJob(const Options& options) {
  DoesJob(Job::kVerify, KernelWithArguments(), options);
  DoesJob(Job::kSimulate, KernelWithArguments(), options);
  return DoesJob(Job::kRun, KernelWithArguments(), options);
}

// The path lasts until the next call.
std::string PathOfFileWith(std::string_view bytes) {
  static const std::string kPath = fmt::format("/proc/self/fd/{}", memfd_create("buffer", 0));
  std::ofstream(kPath, std::ios::binary) << bytes;
  return kPath;
}

// What --save writes must read back as the same array.
void RequireHeaderReadsBack(BufferData& data) {
  std::istringstream file(NpyHeaderBytes(data.layout).substr(kNpyMagic.size()));
  const NpyHeader header = ReadNpyHeader(file);
  if (header.layout.shape != data.layout.shape || header.data_bytes != data.bytes().size()) std::abort();
}

}  // namespace

bool RunsRandomKernel(std::string_view input) {
  const std::optional<RandomLaunch> launch = MakeRandomLaunch(input);
  return launch && DoesJob(launch->job, launch->code, launch->options);
}

bool RunsFile(std::string_view input) {
  Options options = SmallJob();
  SetsOption(Job::kRun, "workgroup_size", {"128"}, options);
  SetsOption(Job::kRun, "grid", {"2"}, options);
  // With an entry, every kernel of the file runs.
  options.launches.push_back({"*", {}, {}});
  const absl::StatusOr<std::vector<PlannedRun>> plans = PlanRuns({"k", std::string(input)}, options);
  if (!plans.ok()) return false;
  for (const std::string& pointer : plans->front().report.null_pointers)
    SetsOption(Job::kRun, "buffers", {pointer + "=random:u32:256"}, options);
  for (const std::string& number : plans->front().report.zero_arguments)
    SetsOption(Job::kRun, "args", {number + "=3"}, options);
  const Buffer code = {"k", std::string(input)};
  DoesJob(Job::kSimulate, code, options);
  return DoesJob(Job::kRun, code, options);
}

bool ReadsBuffer(std::string_view input) {
  const bool is_generated =
      input.starts_with("zeros:") || input.starts_with("random:") || input.starts_with("made-up:");
  const std::string source = is_generated ? std::string(input) : PathOfFileWith(input);
  absl::StatusOr<BufferData> data =
      AsStatus("file", [&] { return BufferLoader(kMostFuzzedMemory).Load(ParseBufferSetting("a=" + source), 0); });
  if (data.ok()) RequireHeaderReadsBack(*data);
  return data.ok();
}

bool ReadsArguments(std::string_view input) {
  Options options = SmallJob();
  SetsOption(Job::kRun, "buffers", {"a=zeros:256"}, options);
  SetsOption(Job::kRun, "grid", {"2"}, options);
  while (!input.empty()) {
    if (!SetsOption(Job::kRun, "args", {std::string(TakeUntil(input, '\n'))}, options)) return false;
  }
  return DoesEachJob(options);
}

bool ReadsLaunches(std::string_view input) {
  Options options = SmallJob();
  if (!SetsOption(Job::kRun, "launches", {"file", Bytes(std::string(input))}, options)) return false;
  // No file of the host's is to be read.
  for (LaunchEntry& entry : options.launches)
    std::erase_if(entry.data.buffers, [](const BufferSetting& buffer) { return !SourcePathOf(buffer).empty(); });
  return DoesEachJob(options);
}

bool ReadsDevice(std::string_view input) {
  Options options = SmallJob();
  SetsOption(Job::kSimulate, "grid", {"40"}, options);
  return SetsOption(Job::kSimulate, "device_file", {"file", Bytes(std::string(input))}, options) &&
         DoesJob(Job::kSimulate, KernelWithArguments(), options);
}

bool ReadsRequest(std::string_view input) {
  // A request may name files and folders. It gets none outside the working folder.
  const bool may_name_path =
      input.find_first_of("/\\") != std::string_view::npos || input.find("..") != std::string_view::npos;
  if (may_name_path || !input.starts_with('{') || input.find("max_memory") != std::string_view::npos) return false;
  std::string request(TakeUntil(input, '\n'));
  request.insert(1, fmt::format(R"("shared_options": {{"max_memory": {}}},)", kMostFuzzedMemory));
  std::vector<std::string> pieces = {std::string(KernelWithArguments().bytes.view()), std::string(256, 1)};
  while (!input.empty()) pieces.emplace_back(TakeUntil(input, '\n'));
  std::vector<wavecnt_bytes> attached;
  attached.reserve(pieces.size());
  for (const std::string& piece : pieces) attached.push_back({piece.data(), piece.size()});
  wavecnt_reply* reply = wavecnt_call(request.c_str(), attached.data(), attached.size(), StopScope::Flag());
  const wavecnt_bytes error = wavecnt_get(reply, "/error");
  if (error.data == nullptr || wavecnt_get(reply, "").data == nullptr) std::abort();
  wavecnt_free(reply);
  return error.size == 0;
}

}  // namespace wavecnt
