#include "kernel/text/listed_lines.h"

#include <algorithm>
#include <utility>

#include "kernel/annotation.h"
#include "kernel/program.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kRadvMark = "disasm:";
constexpr std::string_view kNoDisassembly = "Shader disassembly is not supported";
constexpr uint64_t kLongestInstruction = 20;

// What stands between the two, if the text opens and ends with them.
std::optional<std::string_view> Between(std::string_view text, std::string_view open, std::string_view close) {
  if (text.size() < open.size() + close.size() || !text.starts_with(open) || !text.ends_with(close))
    return std::nullopt;
  return text.substr(open.size(), text.size() - open.size() - close.size());
}

bool IsShaderEntry(std::string_view label) { return label == "BB0" || label.starts_with("_amdgpu_"); }

// ACO has its own words for what its LLVM could not decode.
bool IsEncodedInstruction(std::string_view code, const Listed& listed) {
  if (code.empty() || listed.empty()) return false;
  return listed.address || LooksLikeInstruction(code) || NameMatches(code, "(invalid* integer* .long*");
}

bool IsDirective(std::string_view code) {
  const std::string_view name = LeadingName(code);
  return name.size() > 1 && name[0] == '.' && name[1] != '.' && (name == code || IsSpace(code[name.size()]));
}

// Assembly may quote a listing, and a log may hold one for the host.
class FormFinder {
 public:
  // Returns the form once it is certain.
  std::optional<ListingForm> Add(std::string_view line) {
    const size_t end = line.starts_with('#') ? 0 : CodeEnd(line, 0);
    const std::string_view whole = TrimRight(line.substr(0, end));
    const std::string_view code = WithoutLabels(whole);
    const bool is_objdump_line = whole.starts_with(kSectionHeading) || SymbolOn(whole);
    if (IsFileHeading(whole) || (is_objdump_line && !has_frame_)) return ListingForm::kObjdump;
    has_objdump_line_ = has_objdump_line_ || is_objdump_line;
    const std::optional<DebuggerLine> debugger = ParseDebuggerLine(whole);
    if ((debugger && LooksLikeInstruction(debugger->code)) || whole.starts_with(kNoDisassembly))
      return ListingForm::kDump;
    in_intermediate_code_ = in_intermediate_code_ || IsIntermediateCode(whole);
    if (whole == kRadvMark) may_be_assembly_ = false;
    if (LooksLikeInstruction(code) && !ListedInComment(line.substr(end)).empty()) {
      has_code_ = !may_be_assembly_;
    } else if ((line.substr(end).starts_with("/*") && line.find("*/", end) == std::string_view::npos) ||
               (!in_intermediate_code_ &&
                ((IsDirective(code) && !code.starts_with(".long")) || LooksLikeInstruction(code)))) {
      if (!has_frame_ || code.starts_with(".amdgcn_target")) return Result();
      may_be_assembly_ = true;
    } else {
      const bool is_foreign = !code.empty() && code.find('=') == std::string_view::npos && !code.starts_with('.');
      has_frame_ = has_frame_ || is_foreign || whole == kRadvMark || (has_code_ && whole == "BB0:");
    }
    return has_code_ && has_frame_ ? std::optional(Result()) : std::nullopt;
  }

  ListingForm Result() const {
    if (!has_code_) return ListingForm::kNone;
    return has_objdump_line_ ? ListingForm::kObjdump : has_frame_ ? ListingForm::kDump : ListingForm::kBare;
  }

 private:
  bool has_code_ = false;
  bool has_frame_ = false;  // A line that is not assembly.
  bool has_objdump_line_ = false;
  bool may_be_assembly_ = false;
  bool in_intermediate_code_ = false;
};

}  // namespace

ListingForm FormOfListing(std::string_view text) {
  FormFinder finder;
  while (!text.empty()) {
    if (const std::optional<ListingForm> form = finder.Add(TakeLine(text))) return *form;
  }
  return finder.Result();
}

bool ListedLines::Next(ListedLine& next) {
  for (Line line; repeats_ == 0;) {
    if (!ReadLine(line)) return false;
    Listed listed;
    if (is_dump_ ? AddDumpLine(line, listed) : AddObjdumpLine(line, listed)) {
      if (foreign_line_ == 0 && !pending_.heading && !last_code_.empty()) foreign_line_ = passed_line_;
      passed_line_ = 0;
      next = std::exchange(pending_, {});
      next.line = line;
      next.listed = std::move(listed);
      if (!is_dump_) return true;
      last_code_ = line.code;
      last_ = {{last_code_, {}, line.location}, {std::nullopt, next.listed.bytes}, false, {}, {}};
      return true;
    }
    if (!in_intermediate_code_ && line.comment.find(kAnnotationMarker) != std::string_view::npos) {
      next = {{{}, line.comment, line.location}, {}, false, {}, {}};
      return true;
    }
  }
  --repeats_;
  next = last_;
  return true;
}

// Outside the code, "/*" need not open a comment.
bool ListedLines::ReadLine(Line& line) {
  if (!is_dump_ && !in_tables_) return lines_.Next(line);
  const LineReader before = lines_;
  if (!lines_.NextVerbatim(line)) return false;
  line_offset_ = line.location.offset;
  const std::string_view whole = Trim(line.code);
  const size_t end = whole.starts_with('#') ? 0 : CodeEnd(whole, 0);
  if (whole.substr(end).starts_with("/*") && (end == 0 || LooksLikeInstruction(whole.substr(0, end)))) {
    lines_ = before;
    return lines_.Next(line);
  }
  line.location.offset += static_cast<uint32_t>(whole.data() - line.code.data());
  line.code = TrimRight(whole.substr(0, end));
  line.comment = whole.substr(end);
  return true;
}

bool ListedLines::AddObjdumpLine(Line& line, Listed& listed) {
  const std::string_view code = line.code;
  // Lines of source stand in comments, and -r adds lines for relocations. The rest comes with a paste.
  if (code.empty() || code.find(":  R_AMDGPU_") != std::string_view::npos ||
      NameMatches(code, ".amdgcn_target* ```*") || code.starts_with("$ ") || code == "$")
    return false;
  if (code.find("file format ") != std::string_view::npos || code.starts_with("In archive ")) {
    in_tables_ = true;
    is_for_host_ = !IsFileHeading(code);
    return false;
  }
  if (is_for_host_ && !LooksLikeInstruction(code)) return false;
  if (code.starts_with(kSectionHeading)) {
    pending_.opens_section = true;
    in_tables_ = false;
    return false;
  }
  listed = ListedInComment(line.comment);
  const std::optional<std::string_view> symbol = SymbolOn(code);
  if (in_tables_ && !symbol && !listed.address && !LooksLikeInstruction(code)) return false;
  in_tables_ = false;
  if (!symbol && LabelLength(code) != code.size()) return true;
  pending_.labels.emplace_back(symbol.value_or(code.substr(0, code.size() - 1)));
  return false;
}

bool ListedLines::AddDumpLine(Line& line, Listed& listed) {
  if (line.code.empty()) return false;
  const auto skip_to = [&](std::string_view code) {
    line.location.offset += static_cast<uint32_t>(code.data() - line.code.data());
    line.code = code;
  };
  if (std::optional<DebuggerLine> parsed = ParseDebuggerLine(line.code)) {
    AddDebuggerLine(*parsed, line);
    listed = std::move(parsed->listed);
    skip_to(parsed->code);
    return true;
  }
  if (AddHeadingLine(line)) return false;
  const std::string_view code = WithoutLabels(line.code);
  listed = ListedInComment(line.comment);
  in_intermediate_code_ =
      !IsEncodedInstruction(code, listed) && (in_intermediate_code_ || IsIntermediateCode(line.code));
  const bool is_code = IsEncodedInstruction(code, listed) ||
                       (!in_intermediate_code_ && (LooksLikeInstruction(code) || code.starts_with(".long ")));
  if (!is_code && !code.empty()) {
    if (in_intermediate_code_) pending_.labels.clear();
    if (passed_line_ == 0) passed_line_ = line.location.line;
    title_ = line.code.substr(0, 200);
    title_offset_ = line_offset_;
    return false;
  }
  for (size_t length = 0; (length = LabelLength(line.code)) > 0; skip_to(TrimLeft(line.code.substr(length))))
    AddLabel(TrimRight(line.code.substr(0, length - 1)));
  if (!is_code || !listed.address) return is_code;
  // Listings that were put one after another each count from their own start.
  if (listed.address == first_address_ && !pending_.heading && *listed.address < last_address_) {
    pending_.heading = {"", line_offset_};
    first_address_.reset();
  }
  if (!first_address_) first_address_ = listed.address;
  last_address_ = *listed.address;
  return true;
}

void ListedLines::AddDebuggerLine(const DebuggerLine& parsed, const Line& line) {
  const uint64_t address = *parsed.listed.address;
  const bool runs_on = address > last_address_ && address - last_address_ <= kLongestInstruction;
  if (!pending_.heading && (!first_address_ || (after_prompt_ && !runs_on))) Open(parsed.symbol, line_offset_, false);
  // A wait may have been copied from elsewhere.
  if (first_address_ && address < last_address_ && !NameMatches(parsed.code, "s_wait* s_nop* s_delay*"))
    throw sources_.Error(line.location, "the addresses go backwards here; disassemble with /s, not /m");
  last_address_ = first_address_ ? std::max(last_address_, address) : address;
  if (!first_address_) first_address_ = address;
  after_prompt_ = in_intermediate_code_ = false;
  passed_line_ = 0;
  // In a debugger's output, what looks like a label is the name of a source file.
  pending_.labels.clear();
}

bool ListedLines::AddHeadingLine(const Line& line) {
  const std::string_view code = line.code;
  if (code.starts_with(kNoDisassembly))
    throw sources_.Error(line.location, "the driver could not disassemble this shader, so it cannot be checked");
  if (code == kRadvMark) {
    const bool has_title = NameMatches(title_, "*hader* *rolog* *pilog*") && title_.find(':') == std::string_view::npos;
    Open(has_title ? title_ : "shader", has_title ? title_offset_ : line_offset_, true);
  } else if (const auto shader = Between(code, "Shader ", " disassembly:")) {
    Open(*shader, line_offset_, true);
  } else if (const auto name = Between(code, "shader ", ""); name && LeadingName(*name) == *name) {
    Open(*name, line_offset_, true);
  } else if (const auto function = Between(code, "Dump of assembler code for function ", ":")) {
    Open(*function, line_offset_, false);
  } else if (const auto faulting = Between(code, "Disassembly for function ", ":")) {
    Open(*faulting, line_offset_, false);
  } else if (code.starts_with("Dump of assembler code from ")) {
    Open("", line_offset_, false);
  } else if (NameMatches(code, "(gdb)* (rocgdb)*") || code.find(": x/") != std::string_view::npos ||
             code.starts_with("End of ")) {
    after_prompt_ = true;
  } else if (const auto size = Between(code, "wave_size(", ")"); size && pending_.heading) {
    pending_.heading->wave_size = size == "32" ? 32 : 64;
  } else if (const auto asic = Between(code, "asic(", ")"); asic && pending_.heading) {
    pending_.heading->asic = *asic;
  } else if (const auto times = Between(code, "(then repeated ", " times)")) {
    const int64_t count = ParseInteger(*times).value_or(-1);
    if (count < 0 || count > static_cast<int64_t>(kMaxInstructions) || last_code_.empty() || pending_.heading)
      throw sources_.Error(line.location, "this repeats no instruction, or repeats it past the limit of 16 million");
    repeats_ = static_cast<uint64_t>(count);
  } else {
    return false;
  }
  return true;
}

void ListedLines::AddLabel(std::string_view name) {
  if (IsShaderEntry(name) && !pending_.heading) Open(name == "BB0" ? "shader" : name, line_offset_, true);
  pending_.labels.emplace_back(name);
}

void ListedLines::Open(std::string_view name, size_t offset, bool is_shader) {
  pending_.heading = {std::string(name), offset, is_shader};
  pending_.labels.clear();
  first_address_.reset();
  in_intermediate_code_ = false;
  title_.clear();
}

}  // namespace wavecnt::inline kernel
