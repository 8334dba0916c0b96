#include "driver/text_members.h"

#include <algorithm>
#include <functional>
#include <string>

#include "analysis/load.h"
#include "kernel/binary/containers.h"
#include "kernel/binary/object_target.h"
#include "kernel/file_names.h"
#include "kernel/text/c_preprocessor.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/target_choice.h"
#include "kernel/text/text_parts.h"
#include "models/gpu_names.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

bool MayNameOtherFiles(const SourceFile& file) {
  const std::string text = Lowercase(file.text);
  return NeedsCPreprocessor(file) || text.find(".include") != std::string::npos ||
         text.find(".incbin") != std::string::npos;
}

bool IsRecalled(const SourceFile& file, const ReadOptions& options, const MemberRecall& recall, Member& member) {
  return recall && !MayNameOtherFiles(file) && recall(member, {file.text, options});
}

// A macro can put together a directive that the text does not show.
void VisitRead(Member member, absl::StatusOr<std::vector<Program>> read, const MemberVisitor& visit) {
  if (read.ok() && read->front().sources->Paths().size() > 1) member.cache_key.clear();
  visit(member, std::move(read));
}

}  // namespace

std::string_view WhyItIsNoCode(const std::string& path, std::string_view bytes) {
  if (bytes.starts_with("version https://git-lfs")) return "is a Git LFS pointer";
  const bool is_misnamed = IsNamedAsCodeObject(path) && !IsBinary(bytes) && !IsListing(bytes);
  return is_misnamed ? "is named as a code object, and is none" : "";
}

std::vector<Program> ReadWholeText(const SourceFile& file, const ReadOptions& options) {
  std::vector<Program> programs;
  try {
    programs.push_back(ReadProgram(file, options));
  } catch (const InputError&) {
    const std::string id = ScanForTarget(file.text).id;
    if (const std::string_view why = WhyItIsNoCode(file.path, file.text); id.empty() && !why.empty())
      throw InputError(file.path, 0, why);
    if (!options.mcpu.empty() || !IsTooNew(id.substr(0, id.find(':')))) throw;
    throw UnreadGpuCode(file.path, 0, WhyNotDecoded(id));
  }
  return programs;
}

size_t VisitText(const SourceFile& file, const ReadOptions& options, Workers& workers, const MemberVisitor& visit,
                 const MemberRecall& recall) {
  std::vector<TextPart> parts = SplitText(file);
  if (parts.empty()) {
    if (Member whole; !IsRecalled(file, options, recall, whole)) VisitRead(whole, ReadWholeText(file, options), visit);
    return 1;
  }
  // Among parts for several GPUs, --mcpu selects.
  const auto is_selected = [&](const TextPart& part) { return SelectsTarget(options.mcpu, part.target_id); };
  const bool selects = std::ranges::any_of(parts, is_selected);
  if (selects) std::erase_if(parts, std::not_fn(is_selected));
  workers.ForEach(parts.size(), [&](size_t index) {
    ReadOptions own = options;
    if (selects && !parts[index].target_id.empty() && own.mcpu.find(',') != std::string::npos) own.mcpu.clear();
    Member member = {{index}, "", 1 / static_cast<double>(parts.size())};
    const SourceFile part = FileOfPart(file, parts[index]);
    if (!IsRecalled(part, own, recall, member))
      VisitRead(member, AsStatus(file.path, [&] { return ReadWholeText(part, own); }), visit);
  });
  return parts.size();
}

}  // namespace wavecnt::inline driver
