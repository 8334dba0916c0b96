#include "kernel/text/listing_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernel/mc/assembler.h"
#include "kernel/mc/decoder.h"
#include "kernel/text/code_layout.h"
#include "support/name_pattern.h"

namespace wavecnt::inline kernel {
namespace {

class ListingReader {
 public:
  ListingReader(ListingForm form, const TextSettings& settings, Program& program)
      : is_dump_(form != ListingForm::kObjdump),
        settings_(settings),
        program_(program),
        lines_(*program.sources, program.sources->files.front().text, form) {}

  void Read() {
    try {
      for (ListedLine next; lines_.Next(next); ++lines_read_) Handle(next);
    } catch (const StatementError& error) {
      throw program_.sources->Error(line_.location, error.what());
    }
    ResolveBranches();
    CheckEncodings();
    if (lines_.foreign_line() != 0) {
      program_.sources->notes.push_back(fmt::format(
          "line {} stands among the code and is no instruction, so it is passed over", lines_.foreign_line()));
    }
    program_.PlaceLabels();
  }

 private:
  struct NamedBranch {
    size_t instruction = 0;
    std::string label;
    bool has_words = false;
  };

  void Handle(ListedLine& next) {
    line_ = next.line;
    Annotation annotation = pending_.value_or(Annotation());
    if (ParseAnnotation(line_.comment, annotation)) pending_ = std::move(annotation);
    if (line_.code.empty()) return;
    if (next.heading) {
      ResolveBranches();
      has_addresses_ = has_ended_ = lost_ = false;
      function_ = next.heading->name;
      pads_addresses_ = !next.heading->asic.empty();
      // Each shader of a stage has the same title.
      if (const int count = ++names_[function_]; count > 1 && !function_.empty())
        function_ += fmt::format(" #{}", count);
    }
    opens_section_ = opens_section_ || next.opens_section || next.heading;
    symbols_ = std::move(next.labels);
    lost_ = lost_ && symbols_.empty();
    AddInstruction(next.listed);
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
    const Operation* op = lost_ || line_.code.starts_with('.') ? nullptr : Assemble(listed);
    lost_ = op == nullptr;
    if (lost_) op = program_.Unknown(4);
    // A line that was added or copied has no room of its own, and shares the address of the next.
    const bool is_in_place =
        listed.address && (program_.link->ShownAddress(next_) == *listed.address || before != next_);
    has_addresses_ = has_addresses_ || listed.address;
    const size_t size = has_addresses_ && !is_in_place                     ? 0
                        : listed.bytes.empty() || listed.bytes.size() > 32 ? op->size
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
    if (!function_.empty())
      program_.labels.push_back({.name = std::exchange(function_, {}), .address = next_, .is_function = true});
    for (std::string& name : std::exchange(symbols_, {})) {
      if (const auto [known, is_new] = labels_.emplace(name, next_); !is_new) known->second.reset();
      program_.labels.push_back({.name = std::move(name), .address = next_});
    }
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

  // Null for words that do not decode.
  const Operation* Assemble(const Listed& listed) {
    if (!settings_.has_target) throw StatementError("a listing does not name its target; give it with --mcpu");
    const absl::string_view text(line_.code.data(), line_.code.size());
    const auto found = known_.find(text);
    if (found != known_.end() && found->second != nullptr) return found->second;
    if (const Operation* op = found != known_.end() ? decoder_.Decode(listed.bytes) : nullptr) return op;
    const bool may_be_padded = pads_addresses_ && line_.code.starts_with("image_");
    if (const Operation* op = may_be_padded ? decoder_.Decode(listed.bytes) : nullptr) return op;
    // The tool that printed it could not decode it either, and shows one word of what may be more.
    if (NameMatches(line_.code, "(invalid* <illegal* (bad)*")) return decoder_.Decode(listed.bytes);
    std::string problem = "the words in its comment do not give this operand";
    try {
      std::optional<Assembled> assembled = assembler_->Run(line_.code);
      if (assembled && is_dump_) CompareWithWords(assembled->op, listed);
      if (assembled && assembled->symbolic == nullptr) return known_[text] = program_.Add(std::move(assembled->op));
      if (const Operation* op = assembled ? WithSymbol(*std::move(assembled), listed) : decoder_.Decode(listed.bytes))
        return op;
    } catch (const StatementError& error) {
      problem = error.what();
      assembler_.emplace(program_.target, settings_.features, unused_);
      if (const Operation* op = settings_.trusts_words ? decoder_.Decode(listed.bytes) : nullptr) {
        known_[text] = nullptr;
        return op;
      }
    }
    CheckEncodings();
    const std::string message =
        fmt::format("{}: '{}' on {}", problem, line_.code.substr(0, 200), program_.target.gpu->name);
    throw InstructionError(program_.sources->Error(line_.location, message), lines_read_);
  }

  // A branch names a symbol where there is one at its target. Beside an address, its word says how far that is.
  const Operation* WithSymbol(Assembled assembled, const Listed& listed) {
    const Operation* op = decoder_.Decode(listed.bytes);
    if (!assembled.op.HasBranchOffset() || (op != nullptr && listed.address)) return op;
    const std::string_view label = line_.code.substr(line_.code.find_last_of(" \t,") + 1);
    branches_.push_back({program_.instructions.size(), std::string(label), op != nullptr});
    if (op != nullptr) assembled.op.immediate = op->immediate;
    return program_.Add(std::move(assembled.op));
  }

  void ResolveBranches() {
    for (const NamedBranch& branch : std::exchange(branches_, {})) {
      Instruction& instruction = program_.instructions[branch.instruction];
      const auto label = labels_.find(branch.label);
      const bool is_known = label != labels_.end() && label->second && SameSection(*label->second, instruction.address);
      if (!is_known && branch.has_words) continue;
      const int64_t words = is_known ? static_cast<int64_t>(*label->second - instruction.NextAddress()) / 4 : 0;
      if (!is_known || words != static_cast<int16_t>(words))
        throw program_.sources->Error(instruction.location,
                                      fmt::format("there is no one label {} that this branch can reach", branch.label));
      Operation op = *instruction.op;
      op.immediate = static_cast<int32_t>(words & 0xffff);
      instruction.op = program_.AddOfSameForm(std::move(op));
    }
    labels_.clear();
  }

  // A dump does not name its GPU, and most of its lines assemble for the wrong one too.
  void CompareWithWords(const Operation& op, const Listed& listed) {
    if (listed.bytes.empty() || !program_.target.Has(Capability::kDisassembler)) return;
    const Operation* decoded = decoder_.Decode(listed.bytes);
    ++compared_;
    if (decoded == nullptr || decoded->unit != op.unit || decoded->flow != op.flow || decoded->special != op.special ||
        (op.IsMemory() && decoded->events != op.events)) {
      if (differing_++ == 0) first_differing_ = line_.location;
    }
  }

  // A few lines may differ from their words because the user has edited them. Many mean that the GPU is wrong.
  void CheckEncodings() const {
    if (differing_ < 3 || 16 * differing_ < compared_) return;
    throw program_.sources->Error(
        first_differing_,
        fmt::format("this is not how {} encodes this instruction, and {} more differ; is --mcpu right?",
                    program_.target.gpu->name, differing_ - 1));
  }

  const bool is_dump_;
  const TextSettings& settings_;
  Program& program_;
  ListedLines lines_;
  CodeLayout unused_;
  std::optional<Assembler> assembler_{std::in_place, program_.target, settings_.features, unused_};
  Decoder decoder_{program_, settings_.features};
  absl::flat_hash_map<std::string, const Operation*> known_;  // Null for a text that does not assemble.
  absl::flat_hash_set<uint64_t> targets_;
  Line line_;
  uint64_t lines_read_ = 0;
  std::optional<Annotation> pending_;
  std::vector<std::string> symbols_;                       // For the next instruction.
  std::string function_;                                   // Likewise.
  std::map<std::string, int> names_;                       // How many functions have had each.
  std::map<std::string, std::optional<uint64_t>> labels_;  // Of this shader. One that stands twice has no address.
  std::vector<NamedBranch> branches_;
  size_t compared_ = 0;
  size_t differing_ = 0;
  SourceLocation first_differing_;
  uint64_t next_ = 0;
  bool opens_section_ = true;
  bool has_addresses_ = false;
  bool pads_addresses_ = false;  // AMD's own disassembler may show more address registers than an image takes.
  bool has_ended_ = false;
  bool lost_ = false;  // What follows a word that did not decode may be the rest of it.
};

}  // namespace

bool IsListing(std::string_view text) {
  const ListingForm form = FormOfListing(text);
  return form == ListingForm::kObjdump || form == ListingForm::kDump;
}

void ReadListing(ListingForm form, const TextSettings& settings, Program& program) {
  program.sources->format = Sources::Format::kListing;
  ListingReader(form, settings, program).Read();
}

}  // namespace wavecnt::inline kernel
