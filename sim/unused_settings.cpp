#include "sim/unused_settings.h"

#include <fmt/core.h>

#include <map>

#include "kernel/wording.h"

namespace wavecnt::inline sim {
namespace {

// The first that it has. Empty if it has none for the simulator.
std::string_view NameOfSetting(const Annotation& annotation) {
  if (annotation.taken) return "taken=";
  if (annotation.hit) return "hit=";
  if (annotation.latency) return "latency=";
  if (annotation.conflicts) return "conflicts=";
  return annotation.registers.empty() ? "" : "a register's value";
}

// Empty if it has taken effect.
std::string WarningOfAnnotation(const PathContext& paths, uint32_t at) {
  const Annotation& annotation = paths.program.annotation(at);
  if (paths.inputs.data.is_given() && (annotation.taken || !annotation.registers.empty()))
    return fmt::format("{} took no effect: the buffers decide it", annotation.taken ? "taken=" : "a register's value");
  const std::string_view name = NameOfSetting(annotation);
  if (name.empty() || paths.assumptions.HasRun(at)) return "";
  return fmt::format("{} took no effect: no wave came to its instruction", name);
}

}  // namespace

std::vector<RunWarning> UnusedSettings(const PathContext& paths) {
  std::map<uint32_t, std::string> messages;
  for (const Block& block : paths.function.blocks) {
    const uint32_t loop = paths.loops.Innermost(block.begin);
    if (loop != kNowhere && paths.inputs.trips[loop] && !paths.assumptions.HasCounted(loop)) {
      const uint32_t header = paths.loops[loop].header;
      const char* reason =
          paths.inputs.data.is_given() ? "the buffers decide it" : "no wave came to a branch that it decides";
      messages[header] =
          fmt::format("the trip count of the loop {} took no effect: {}", JumpName(paths.program, header), reason);
    }
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (std::string message = WarningOfAnnotation(paths, at); !message.empty())
        messages.try_emplace(at, std::move(message));
    }
  }
  std::vector<RunWarning> warnings;
  warnings.reserve(messages.size());
  for (auto& [at, message] : messages) warnings.push_back({at, std::move(message)});
  return warnings;
}

}  // namespace wavecnt::inline sim
