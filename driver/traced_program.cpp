#include "driver/traced_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/device_choice.h"
#include "kernel/metadata.h"
#include "kernel/wording.h"
#include "support/scan.h"
#include "traces/trace_listing.h"
#include "traces/trace_replay.h"

namespace wavecnt::inline driver {
namespace {

uint32_t EntryRow(const EngineTrace& engine) {
  return std::ranges::find_if(engine.waves, [](const TracedWave& wave) { return !wave.records.empty(); })
      ->records.front()
      .row;
}

Buffer BufferOf(const std::filesystem::path& path) { return {path.string(), Bytes::OfFile(path.string())}; }

// Disassemblers differ in their suffixes for encodings.
bool IsSameOpcode(std::string_view a, std::string_view b) {
  return LeadingName(a).starts_with(LeadingName(b)) || LeadingName(b).starts_with(LeadingName(a));
}

TracedProgram FromCodeObject(const ThreadTrace& trace, uint32_t entry, const std::filesystem::path& path,
                             const Options& options) {
  const std::vector<TraceRow>& rows = trace.rows();
  TracedProgram traced = {
      std::move(ReadProgramsForDevice(BufferOf(path), options).front()), 0, std::vector(rows.size(), kNowhere), {}};
  const Program& program = traced.program;
  absl::flat_hash_map<uint64_t, uint32_t> by_address;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) by_address[program.AddressOf(at)] = at;
  for (size_t row = 0; row < rows.size(); ++row) {
    const auto found = by_address.find(rows[row].address);
    if (rows[row].is_heading() || rows[row].object != rows[entry].object || found == by_address.end()) continue;
    if (IsSameOpcode(TextOf(program, found->second), rows[row].text)) traced.instructions[row] = found->second;
  }
  return traced;
}

// The trace gives only the generation, but a file beside it may list the machine's GPUs.
std::vector<std::string> GpusToTry(const ThreadTrace& trace, const Options& options) {
  if (!options.read.mcpu.empty()) return {options.read.mcpu};
  if (options.run.device != nullptr) return {std::string(options.run.device->gpu)};
  const std::string prefix = fmt::format("gfx{}", trace.generation());
  if (const auto agents = trace.FileBeside("agent_info.csv")) {
    const std::string text = Decode(BufferOf(*agents)).text;
    if (const size_t at = text.find(prefix); at != std::string::npos)
      return {std::string(LeadingName(std::string_view(text).substr(at)))};
  }
  std::vector<std::string> gpus;
  for (const std::string_view gpu :
       {"gfx942", "gfx950", "gfx90a", "gfx908", "gfx900", "gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx1250"}) {
    if (gpu.starts_with(prefix)) gpus.emplace_back(gpu);
  }
  if (gpus.empty())
    throw InputError(trace.folder().string(), 0,
                     fmt::format("is of {}, which is not known; name the GPU with --mcpu", prefix));
  return gpus;
}

TracedProgram FromListing(const ThreadTrace& trace, uint32_t entry, Options options) {
  const TraceListing listing = ListTrace(trace.rows(), entry);
  const std::vector<std::string> gpus = GpusToTry(trace, options);
  options.kernels.reset();
  TracedProgram traced;
  for (const std::string& gpu : gpus) {
    options.read.mcpu = gpu;
    auto read = AsStatus("", [&] { return ReadProgramsForDevice({trace.folder().string(), listing.text}, options); });
    if (read.ok()) {
      traced.program = std::move(read->front());
      break;
    }
    if (gpus.size() == 1)
      throw InputError(fmt::format("{} (in the code that code.json lists)", std::string(read.status().message())));
  }
  Program& program = traced.program;
  if (program.functions.empty())
    throw InputError(trace.folder().string(), 0,
                     "its code assembles for none of the usual GPUs; name the one with --mcpu, to see why");
  if (gpus.size() > 1)
    traced.assumptions.push_back(fmt::format(
        "the GPU is {}, the first that has the trace's instructions; set it with --mcpu", program.target.gpu->name));
  if (std::string name = KernelNameAt(trace.rows(), entry); !name.empty())
    program.functions.front().name = std::move(name);
  absl::flat_hash_map<uint32_t, uint32_t> by_line;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) by_line[program.line(at)] = at;
  for (const uint32_t line : listing.lines)
    traced.instructions.push_back(by_line.contains(line) && line != 0 ? by_line[line] : kNowhere);
  return traced;
}

}  // namespace

TracedProgram LoadTracedProgram(const ThreadTrace& trace, const EngineTrace& engine, const Options& options) {
  const uint32_t entry = EntryRow(engine);
  const auto object = trace.FileBeside(fmt::format("code_object_id_{}.out", trace.rows()[entry].object));
  TracedProgram traced = object ? FromCodeObject(trace, entry, *object, options) : FromListing(trace, entry, options);
  const uint32_t first = traced.instructions[entry];
  for (uint32_t index = 0; index < traced.program.functions.size(); ++index) {
    if (!traced.program.functions[index].Contains(first)) continue;
    traced.function = index;
    break;
  }
  return traced;
}

SimulationOptions TracedProgram::OptionsFor(const ThreadTrace& trace, const EngineTrace& engine,
                                            SimulationOptions options) const {
  for (const TracedWave& wave : engine.waves) {
    for (const TraceRecord& record : wave.records) {
      if (instructions[record.row] != kNowhere) continue;
      const TraceRow& row = trace.rows()[record.row];
      throw InputError(program.path(), 0,
                       fmt::format("{} the trace ran at {:#x} in code object {}: {}",
                                   program.is_binary() ? "does not match the trace; it lacks what"
                                                       : "only one kernel's code is replayed, and that lacks what",
                                   row.address, row.object, row.text));
    }
  }
  int threads = options.workgroup_size.value_or(0);
  const KernelMetadata* metadata = MetadataOf(program, program.functions[function]);
  if (threads == 0 && metadata != nullptr && metadata->required_shape) threads = metadata->workgroup_size;
  const int wave_size = program.target.wave_size;
  options.replay = ReplayOf(engine, instructions, program, static_cast<size_t>((threads + wave_size - 1) / wave_size));
  const auto members = std::ranges::count(options.replay, std::optional(0U), &ReplayedWave::workgroup);
  options.is_size_traced = !options.workgroup_size;
  options.workgroup_size = threads > 0 ? threads : static_cast<int>(members) * wave_size;
  options.origin = engine.waves.front().begin;
  return options;
}

}  // namespace wavecnt::inline driver
