#include "driver/archived_text.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <mutex>

#include "driver/text_members.h"
#include "driver/triton_cache.h"
#include "kernel/text/c_preprocessor.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostUnpackedBytes = uint64_t{256} << 20;

std::string WithExtension(const std::string& name, std::string_view extension) {
  return fs::path(name).replace_extension(extension);
}

// A member's name must not lead out of the folder.
fs::path PathWithin(fs::path folder, const std::string& name) {
  for (const fs::path& part : fs::path(name).relative_path()) {
    if (part != "..") folder /= part;
  }
  return folder;
}

// Empty for data, which .incbin may name.
std::string TextOrNothing(const Bytes& bytes) {
  return AsStatus("", [&] { return DecodeSource("", std::string(bytes.view())).text; }).value_or("");
}

// A macro may stand between a file's name and the directive, so whatever is quoted may be one.
void AddQuotedNames(const std::string& text, absl::flat_hash_set<std::string>& names) {
  for (const absl::string_view piece : absl::StrSplit(text, absl::ByAnyChar("\"<>/\\\n"), absl::SkipEmpty()))
    names.emplace(piece);
}

bool HasGpuWord(const std::string& text) {
  constexpr std::array kWords = {".amdgcn_target", ".amdhsa_",  "s_endpgm", "s_setpc_b64",
                                 "s_set_pc_i64",   "s_waitcnt", "s_wait_"};
  const std::string lower = Lowercase(text);
  for (const char* word : kWords) {
    for (size_t at = lower.find(word); at != std::string::npos; at = lower.find(word, at + 1)) {
      if (at == 0 || (std::isalnum(static_cast<unsigned char>(lower[at - 1])) == 0 && lower[at - 1] != '_'))
        return true;
    }
  }
  return false;
}

}  // namespace

ArchivedText::ArchivedText(std::string archive, const Packed& member, const std::vector<Packed>& others,
                           const Inflater& inflate)
    : archive_(std::move(archive)),
      name_(member.member),
      file_(DecodeSource(archive_ + "/" + name_, std::string(inflate(member).view()))) {
  absl::flat_hash_set<std::string> names;
  if (const std::string lower = Lowercase(file_.text);
      lower.find("include") != std::string::npos || lower.find(".incbin") != std::string::npos)
    AddQuotedNames(file_.text, names);
  const auto is_tritons = [&](const std::string& name) {
    return name_.ends_with(".amdgcn") && NameMatches(name, "*.json *.ttgir *.ttir") &&
           WithExtension(name, ".amdgcn") == name_;
  };
  uint64_t bytes = 0;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Packed& other : others) {
      const std::string& name = other.member;
      const bool is_named = names.contains(name.substr(name.rfind('/') + 1));
      if ((!is_named && !is_tritons(name)) || named_.contains(name)) continue;
      bytes += std::min(other.inflated_size, kMostUnpackedBytes + 1);
      if (bytes > kMostUnpackedBytes) throw StatementError("includes more than 256 MiB of other members");
      const Bytes& content = named_[name] = inflate(other);
      if (is_named) AddQuotedNames(TextOrNothing(content), names);
      has_grown = true;
    }
  }
}

ArchivedText::~ArchivedText() {
  if (std::error_code ignored; !folder_.empty()) fs::remove_all(folder_, ignored);
}

bool ArchivedText::IsForGpu() const {
  return HasGpuWord(file_.text) ||
         std::ranges::any_of(named_, [](const auto& other) { return HasGpuWord(TextOrNothing(other.second)); });
}

void ArchivedText::Unpack() {
  std::error_code error;
  std::string folder = fs::temp_directory_path(error) / "wavecnt-XXXXXX";
  if (error || mkdtemp(folder.data()) == nullptr)
    throw StatementError("needs a temporary folder, and none can be made");
  folder_ = folder;
  file_.path = PathWithin(folder_, name_);
  fs::create_directories(fs::path(file_.path).parent_path(), error);
  for (const auto& [name, bytes] : named_) {
    const fs::path path = PathWithin(folder_, name);
    fs::create_directories(path.parent_path(), error);
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes.view()).flush())
      throw StatementError("needs " + name + ", which cannot be written to a temporary folder");
  }
}

std::string ArchivedText::Shown(std::string_view text) const {
  std::string shown(text);
  if (!folder_.empty()) absl::StrReplaceAll({{folder_.native(), archive_}}, &shown);
  return shown;
}

absl::StatusOr<std::vector<Program>> ArchivedText::Shown(absl::StatusOr<std::vector<Program>> read) const {
  if (!read.ok()) return absl::Status(read.status().code(), Shown(std::string(read.status().message())));
  for (Program& program : *read) {
    for (SourceFile& file : program.sources->files) file.path = Shown(file.path);
    for (Function& function : program.functions) {
      function.name = Shown(function.name);  // One with no label is named after its place.
      for (Gap& gap : function.gaps) gap.reason = Shown(gap.reason);
    }
  }
  return read;
}

void ArchivedText::Visit(const ReadOptions& options, Workers& workers, const MemberVisitor& visit) {
  // What the visitor throws is not this text's fault, so it is called only once all has been read.
  std::mutex mutex;
  std::map<Member::Order, std::pair<Member, absl::StatusOr<std::vector<Program>>>> parts;
  const auto keep = [&](const Member& part, absl::StatusOr<std::vector<Program>>&& read) {
    const std::scoped_lock lock(mutex);
    parts.try_emplace(part.order, part, std::move(read));
  };
  const absl::StatusOr<size_t> count = AsStatus(archive_ + "/" + name_, [&] {
    if (!named_.empty() || NeedsCPreprocessor(file_)) Unpack();
    return VisitText(file_, WithStoredLaunch({file_.path, {}}, options), workers, keep);
  });
  if (!count.ok()) keep({}, count.status());
  for (auto& [order, part] : parts) visit(part.first, Shown(std::move(part.second)));
}

bool IsTritonsSecondMember(const Packed& member, const std::vector<Packed>& others) {
  const auto has_beside = [&](std::string_view extension) {
    return std::ranges::count(others, WithExtension(member.member, extension), &Packed::member) > 0;
  };
  return member.member.ends_with(".hsaco") && has_beside(".amdgcn") && has_beside(".json");
}

}  // namespace wavecnt::inline driver
