#include "driver/text_members.h"

#include <algorithm>
#include <functional>
#include <string>

#include "analysis/load.h"
#include "kernel/binary/object_target.h"
#include "kernel/text/target_choice.h"
#include "kernel/text/text_parts.h"
#include "models/gpu_names.h"

namespace wavecnt::inline driver {

std::vector<Program> ReadWholeText(const SourceFile& file, const ReadOptions& options) {
  std::vector<Program> programs;
  try {
    programs.push_back(ReadProgram(file, options));
  } catch (const InputError&) {
    const std::string id = ScanForTarget(file.text).id;
    if (!options.mcpu.empty() || !IsTooNew(id.substr(0, id.find(':')))) throw;
    throw UnreadGpuCode(file.path, 0, WhyNotDecoded(id));
  }
  return programs;
}

size_t VisitText(const SourceFile& file, const ReadOptions& options, Workers& workers, const MemberVisitor& visit) {
  std::vector<TextPart> parts = SplitText(file);
  if (parts.empty()) {
    visit({}, ReadWholeText(file, options));
    return 1;
  }
  // Among parts for several GPUs, --mcpu selects.
  const auto is_selected = [&](const TextPart& part) { return SelectsTarget(options.mcpu, part.target_id); };
  const bool selects = std::ranges::any_of(parts, is_selected);
  if (selects) std::erase_if(parts, std::not_fn(is_selected));
  workers.ForEach(parts.size(), [&](size_t index) {
    ReadOptions own = options;
    if (selects && !parts[index].target_id.empty() && own.mcpu.find(',') != std::string::npos) own.mcpu.clear();
    visit({{index}, "", 1 / static_cast<double>(parts.size())},
          AsStatus(file.path, [&] { return ReadWholeText(FileOfPart(file, parts[index]), own); }));
  });
  return parts.size();
}

}  // namespace wavecnt::inline driver
