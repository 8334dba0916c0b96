#include "kernel/text/text_parts.h"

#include <algorithm>
#include <array>

#include "kernel/text/dump_clues.h"
#include "kernel/text/listed_lines.h"
#include "kernel/text/target_choice.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

using Spans = std::vector<TextPart::Span>;

constexpr std::string_view kTritonMark = "// -----// AMDGCN Dump //----- //";
constexpr std::string_view kBundleStart = "# __CLANG_OFFLOAD_BUNDLE____START__ ";
constexpr std::string_view kBundleEnd = "# __CLANG_OFFLOAD_BUNDLE____END__";
// Each part is read with the empty lines before it.
constexpr uint64_t kMostEmptyLines = uint64_t{1} << 31;

size_t LineStart(std::string_view text, size_t at) { return at == 0 ? 0 : text.find_last_of("\r\n", at - 1) + 1; }

// The first place in each line that has the key.
std::vector<size_t> Occurrences(std::string_view text, std::string_view key) {
  std::vector<size_t> places;
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, LineEnd(text, at)))
    places.push_back(at);
  return places;
}

// From each place to the next. What stands before the first is kept if it has code.
Spans SpansFrom(std::string_view text, std::vector<size_t> places) {
  if (text.substr(0, places.front()).find("s_endpgm") != std::string_view::npos) places.insert(places.begin(), 0);
  Spans spans;
  for (size_t index = 0; index < places.size(); ++index)
    spans.push_back({places[index], index + 1 < places.size() ? places[index + 1] : text.size()});
  return spans;
}

// A compiler's output ends with its metadata, and perhaps an empty line table. The program's own output follows.
size_t LengthOfAssembly(std::string_view text) {
  const size_t close = text.rfind(".end_amdgpu_metadata");
  if (close == std::string_view::npos || text.find("s_endpgm", close) != std::string_view::npos) return text.size();
  std::string_view rest = text.substr(close);
  TakeLine(rest);
  for (std::string_view ahead = rest; NameMatches(TakeLine(ahead), ".section* .L*:");) rest = ahead;
  return text.size() - rest.size();
}

std::vector<size_t> TritonMarks(std::string_view text) {
  std::vector<size_t> marks = Occurrences(text, kTritonMark);
  std::erase_if(marks, [&](size_t at) {
    const size_t next = text.find_first_not_of(" \t\r\n", at + kTritonMark.size());
    return next == std::string_view::npos || !(LabelLength(text.substr(next, 1000)) > 0 ||
                                               std::string_view(".;").find(text[next]) != std::string_view::npos);
  });
  return marks;
}

// What `clang -S` writes for HIP: the host's assembly, and that of each GPU.
Spans BundleSpans(std::string_view text) {
  const std::vector<size_t> starts = Occurrences(text, kBundleStart);
  Spans spans;
  if (starts.empty()) return spans;
  for (TextPart::Span span : SpansFrom(text, starts)) {
    const std::string_view entry = text.substr(span.begin, span.end - span.begin);
    const size_t close = entry.find(kBundleEnd);
    if (close != std::string_view::npos && entry.find("s_endpgm", close) == std::string_view::npos)
      span.end = span.begin + close;
    if (!entry.starts_with(kBundleStart) || NameMatches(entry.substr(0, LineEnd(entry, 0)), "*-amdgcn-* *-amdgpu*"))
      spans.push_back(span);
  }
  return spans;
}

// Files that were put one after another could not be assembled as one, since each has this label.
bool IsConcatenation(std::string_view text) {
  const size_t first = text.find(".Lfunc_end0:");
  return first != std::string_view::npos && text.find(".Lfunc_end0:", first + 1) != std::string_view::npos &&
         std::ranges::all_of(std::array{".endif", "#endif", ".endm", "/*"},
                             [&](const char* key) { return text.find(key) == std::string_view::npos; });
}

Spans SpansAtLines(std::string_view text, std::string_view key) {
  std::vector<size_t> places = Occurrences(text, key);
  if (places.size() < 2) return {};
  for (size_t& at : places) at = LineStart(text, at);
  return SpansFrom(text, places);
}

Spans AssemblySpans(std::string_view text) {
  const std::vector<size_t> marks = TritonMarks(text);
  Spans spans = !marks.empty() ? SpansFrom(text, marks) : BundleSpans(text);
  if (spans.empty() && IsConcatenation(text)) spans = SpansAtLines(text, ".amdgcn_target ");
  for (TextPart::Span& span : spans)
    span.end = span.begin + LengthOfAssembly(text.substr(span.begin, span.end - span.begin));
  return spans;
}

// Whether it has only comments and directives, which belong to the code beside them.
bool IsPartOfAssembly(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    if (!line.empty() && !NameMatches(line, ";* //* .*") && !line.starts_with("# ")) return false;
  }
  return true;
}

std::vector<TextPart> PartsByWaveSize(const SourceFile& file) {
  const DumpClues clues = FindDumpClues(file);
  if (!clues.HasWaveSize(32) || !clues.HasWaveSize(64)) return {};
  std::vector<TextPart> parts(2);
  uint32_t lines = 0;
  for (size_t index = 0; index < clues.shaders.size(); ++index) {
    const size_t begin = clues.shaders[index].offset;
    const size_t end = index + 1 < clues.shaders.size() ? clues.shaders[index + 1].offset : file.text.size();
    parts[clues.shaders[index].wave_size == clues.shaders.front().wave_size.value_or(32) ? 0 : 1].spans.push_back(
        {begin, end, lines});
    lines += CountLineEnds(std::string_view(file.text).substr(begin, end - begin));
  }
  return parts;
}

}  // namespace

bool HasTritonDump(std::string_view text) { return !TritonMarks(text).empty(); }

std::vector<TextPart> SplitText(const SourceFile& file) {
  const std::string_view text = file.text;
  const ListingForm form = FormOfListing(text);
  if (form == ListingForm::kDump) return PartsByWaveSize(file);
  const bool has_targets = form == ListingForm::kObjdump && Occurrences(text, ".amdgcn_target").size() > 1;
  const Spans spans = form != ListingForm::kObjdump ? AssemblySpans(text)
                      : has_targets                 ? SpansAtLines(text, "file format elf64-amdgpu")
                                                    : Spans();
  if (spans.size() == 1 && IsPartOfAssembly(text.substr(0, spans[0].begin)) &&
      IsPartOfAssembly(text.substr(spans[0].end)))
    return {};
  std::vector<TextPart> parts;
  uint32_t lines = 0;
  uint64_t empty_lines = 0;
  size_t counted = 0;
  for (const TextPart::Span& span : spans) {
    lines += CountLineEnds(text.substr(counted, span.begin - counted));
    counted = span.begin;
    empty_lines += lines;
    if (empty_lines > kMostEmptyLines)
      throw InputError(file.path, lines + 1, "has too many parts for its length; cut it into smaller files");
    parts.push_back(
        {{{span.begin, span.end, lines}}, ScanForTarget(text.substr(span.begin, span.end - span.begin)).id});
  }
  return parts;
}

SourceFile FileOfPart(const SourceFile& file, const TextPart& part) {
  SourceFile own = {file.path, {}, file.encoding};
  uint32_t lines = 0;
  for (const TextPart::Span& span : part.spans) {
    const std::string_view text = std::string_view(file.text).substr(span.begin, span.end - span.begin);
    own.text.append(span.lines_before - lines, own.text.ends_with('\r') ? '\r' : '\n').append(text);
    lines = span.lines_before + CountLineEnds(text);
  }
  return own;
}

}  // namespace wavecnt::inline kernel
