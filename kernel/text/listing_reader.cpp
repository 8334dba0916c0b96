#include "kernel/text/listing_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "kernel/mc/assembler.h"
#include "kernel/mc/decoder.h"
#include "kernel/text/code_layout.h"
#include "kernel/text/line_reader.h"
#include "support/little_endian.h"
#include "support/scan.h"

namespace wavecnt {
namespace {

constexpr std::string_view kSectionHeading = "Disassembly of section ";

// Of at least eight digits.
std::optional<uint64_t> TakeHexadecimal(std::string_view& text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
  if (error != std::errc() || end - text.begin() < 8) return std::nullopt;
  text = TrimLeft({end, text.end()});
  return value;
}

// From "0000000000001600 <name>:" or "<name>:".
std::optional<std::string_view> SymbolOn(std::string_view line) {
  TakeHexadecimal(line);
  if (!line.starts_with('<') || !line.ends_with(">:")) return std::nullopt;
  return line.substr(1, line.size() - 3);
}

bool IsHeading(std::string_view line) {
  return line.starts_with(kSectionHeading) || line.find("file format elf64-amdgpu") != std::string_view::npos;
}

// From "// 000000001600: C0020002 00000000". Other comments may stand before it.
struct Listed {
  explicit Listed(std::string_view comment) {
    // A block comment's last slash may stand right before the two.
    if (const size_t close = comment.rfind("*///"); close != std::string_view::npos) comment.remove_prefix(close + 2);
    if (comment.find("//") == std::string_view::npos) return;
    comment = TrimLeft(comment.substr(comment.find("//") + 2));
    const std::optional<uint64_t> number = TakeHexadecimal(comment);
    if (!number || !comment.starts_with(':')) return;
    address = number;
    comment = TrimLeft(comment.substr(1));
    while (const std::optional<uint64_t> word = TakeHexadecimal(comment)) {
      bytes += LittleEndian(*word, 4);
    }
  }

  std::optional<uint64_t> address;
  std::string bytes;
};

class ListingReader {
 public:
  ListingReader(const TextSettings& settings, Program& program) : settings_(settings), program_(program) {}

  void Read() {
    LineReader lines(*program_.sources, 0);
    try {
      for (; lines.Next(line_); ++lines_read_) Handle();
    } catch (const StatementError& error) {
      throw program_.sources->Error(line_.location, error.what());
    }
    program_.PlaceLabels();
  }

 private:
  void Handle() {
    const std::string_view code = line_.code;
    Annotation annotation = pending_.value_or(Annotation());
    if (ParseAnnotation(line_.comment, annotation)) pending_ = std::move(annotation);
    if (code.starts_with(kSectionHeading)) opens_section_ = true;
    // Lines of source stand in comments, and -r adds lines for relocations.
    if (code.empty() || IsHeading(code) || code.find(":  R_AMDGPU_") != std::string_view::npos) return;
    if (const std::optional<std::string_view> symbol = SymbolOn(code)) {
      symbols_.emplace_back(*symbol);
      lost_ = false;
    } else {
      AddInstruction(Listed(line_.comment));
    }
  }

  void MoveTo(std::optional<uint64_t> listed) {
    const uint64_t offset = opens_section_ || !listed ? 0 : *listed - program_.link->section_bases.back();
    if (opens_section_ || offset > kMaxSectionBytes) {
      program_.link->section_bases.push_back(listed.value_or(0));
      next_ = SectionStart(program_.link->section_bases.size());
      opens_section_ = false;
    } else if (listed) {
      next_ = std::max(next_, SectionStart(program_.link->section_bases.size()) + offset);
    }
  }

  void AddInstruction(const Listed& listed) {
    if (program_.instructions.size() == kMaxInstructions)
      throw StatementError("there are more than 16 million instructions");
    const uint64_t before = next_;
    MoveTo(listed.address);
    lost_ = lost_ && !targets_.contains(next_);
    const bool is_data = line_.code.starts_with('.');
    lost_ = lost_ || is_data;
    const Operation* op = lost_ ? program_.Unknown(4) : Assemble(listed);
    // A line that was added or copied has no room of its own, and shares the address of the next.
    const bool is_in_place =
        listed.address && (program_.link->ShownAddress(next_) == *listed.address || before != next_);
    has_addresses_ = has_addresses_ || listed.address;
    const size_t size = !has_addresses_        ? op->size
                        : !is_in_place         ? 0
                        : listed.bytes.empty() ? op->size
                                               : listed.bytes.size();
    if (size != op->size) {
      Operation resized = *op;
      resized.size = static_cast<uint8_t>(size);
      op = program_.Add(std::move(resized));
    }
    Instruction instruction = {.op = op, .address = next_, .location = line_.location, .mode = {}, .is_data = lost_};
    if (pending_) {
      CheckAnnotationFits(*pending_, *op);
      instruction.annotation = static_cast<uint32_t>(program_.annotations.size());
      program_.annotations.push_back(*std::exchange(pending_, std::nullopt));
    }
    if (op->HasBranchOffset()) targets_.insert(instruction.OffsetTarget());
    NameIfAfterAnEnd(*op);
    for (std::string& name : std::exchange(symbols_, {}))
      program_.labels.push_back({.name = std::move(name), .address = next_});
    program_.instructions.push_back(instruction);
    next_ += op->size;
  }

  // A stripped function has no symbol. Compilers leave only filler, and a restore of the mode, after a function's end.
  void NameIfAfterAnEnd(const Operation& op) {
    has_ended_ = has_ended_ && symbols_.empty();
    if (op.IsPadding() || op.Is(Special::kCodeEnd) || op.Is(Special::kSetRegister)) return;
    if (has_ended_ && !lost_) program_.labels.push_back(program_.UnnamedEntry(next_));
    has_ended_ = op.flow == Flow::kEnd || (op.flow == Flow::kIndirectJump && op.Reads(kReturnAddress));
  }

  // A branch names a symbol where there is one at its target, and only its word says how far that is.
  const Operation* Assemble(const Listed& listed) {
    if (!settings_.has_target) throw StatementError("a listing does not name its target; give it with --mcpu");
    const absl::string_view text(line_.code.data(), line_.code.size());
    if (const auto found = known_.find(text); found != known_.end()) return found->second;
    std::string problem = "the words in its comment do not give this operand";
    try {
      std::optional<Assembled> assembled = assembler_->Run(line_.code);
      if (assembled && assembled->symbolic == nullptr) return known_[text] = program_.Add(std::move(assembled->op));
      if (const Operation* op = decoder_.Decode(listed.bytes)) return op;
    } catch (const StatementError& error) {
      problem = error.what();
      assembler_.emplace(program_.target, settings_.features, unused_);
      if (const Operation* op = settings_.trusts_words ? decoder_.Decode(listed.bytes) : nullptr) return op;
    }
    const std::string message =
        fmt::format("{}: '{}' on {}", problem, line_.code.substr(0, 200), program_.target.gpu->name);
    throw InstructionError(program_.sources->Error(line_.location, message), lines_read_);
  }

  const TextSettings& settings_;
  Program& program_;
  CodeLayout unused_;
  std::optional<Assembler> assembler_{std::in_place, program_.target, settings_.features, unused_};
  Decoder decoder_{program_, settings_.features};
  absl::flat_hash_map<std::string, const Operation*> known_;
  absl::flat_hash_set<uint64_t> targets_;
  Line line_;
  uint64_t lines_read_ = 0;
  std::optional<Annotation> pending_;
  std::vector<std::string> symbols_;  // For the next instruction.
  uint64_t next_ = 0;
  bool opens_section_ = true;
  bool has_addresses_ = false;
  bool has_ended_ = false;
  bool lost_ = false;  // What follows a word that did not decode may be the rest of it.
};

}  // namespace

bool IsListing(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    line = Trim(line);
    if (line.empty() || line.starts_with(';') || line.starts_with("//") || line.starts_with('#')) continue;
    if (IsHeading(line) || SymbolOn(Trim(line.substr(0, line.find(';'))))) return true;
    // A part cut from the middle is plain assembly, unless a symbol's line comes later.
    if (!Listed(line).address) return false;
  }
  return false;
}

void ReadListing(const TextSettings& settings, Program& program) {
  program.sources->format = Sources::Format::kListing;
  ListingReader(settings, program).Read();
}

}  // namespace wavecnt
