#include "kernel/text/text_reader.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>
#include <llvm/Support/StringSaver.h>

#include <filesystem>
#include <utility>

#include "kernel/mc/assembler.h"
#include "kernel/text/code_layout.h"
#include "kernel/text/demangled_lines.h"
#include "kernel/text/descriptor_block.h"
#include "kernel/text/late_expressions.h"
#include "kernel/text/other_settings.h"
#include "kernel/text/plain_text.h"
#include "kernel/text/preprocessed_lines.h"
#include "kernel/text/preprocessor.h"
#include "kernel/text/statement_forms.h"
#include "kernel/text/syntax_errors.h"
#include "kernel/text/target_choice.h"
#include "support/little_endian.h"
#include "support/name_pattern.h"
#include "support/scan.h"
#include "support/stop_request.h"

namespace wavecnt::inline kernel {
namespace {

// These change neither the code nor any symbol's value.
constexpr NamePatterns kIgnoredDirectives =
    ".cfi_* .ident .addrsig* .protected .hidden .print .warning .amdhsa_code_object_version "
    ".hsa_code_object_* .amd_amdgpu_pal_metadata .amdgpu_lds .amdgcn_target .amd_amdgpu_isa .prefalign";
// A run takes what it needs of these from the Program, and LLVM 22 refuses some that other versions write.
constexpr NamePatterns kNotToRun =
    ".loc .file .size .amdhsa_kernel .amdgpu_metadata .amdgpu_pal_metadata .amd_amdgpu_hsa_metadata .amdgpu_info "
    ".amdgpu_hsa_kernel";
constexpr NamePatterns kDataDirectives = ".byte .short .long .quad .asci* .*leb128 .zero .reloc";
constexpr NamePatterns kNumberDirectives = ".long .quad .int .word .short .hword .value .2byte .4byte .8byte";

// Newer compilers cap a count of registers as in `.set k.num_vgpr, min(64, max(...))`, and LLVM 22 has only max.
std::string WithoutMinimum(std::string_view assignment) {
  const std::string_view name = TakeUntil(assignment, ',');
  TakeUntil(assignment, '(');
  const std::string_view cap = TakeUntil(assignment, ',');
  return fmt::format("{}, 0 - max(0 - ({}), 0 - ({})", name, cap, assignment);
}

bool SetsMinimum(const Statement& statement) {
  return statement.directive == ".set" &&
         NameMatches(TrimLeft(statement.operands.substr(statement.operands.find(',') + 1)), "min(*,*)");
}

class TextReader {
 public:
  TextReader(const ReadOptions& options, const TextSettings& settings, Program& program, SubsectionStarts starts)
      : options_(options),
        settings_(settings),
        program_(program),
        layout_([this] { return Place(); }, [this] { return preprocessor_.location(); }, std::move(starts)) {}

  // Returns where the subsections start, if they were given wrongly. The program is then of no use.
  std::optional<SubsectionStarts> Read() {
    constexpr size_t kBytesForEachNewLine = 100;  // About, in a compiler's output.
    cache_.reserve(std::min<size_t>(program_.sources->files.front().text.size() / kBytesForEachNewLine, 1 << 14));
    DefineSymbols();
    ReadStatements();
    NoteSkippedDistances();
    if (pending_) throw program_.sources->Error(pending_location_, "no instruction follows this annotation");
    if (open_block_) throw program_.sources->Error(block_location_, "this kernel descriptor is never closed");
    if (std::optional<SubsectionStarts> starts = layout_.CorrectedStarts()) return starts;
    for (const DescriptorBlock& block : descriptors_) {
      program_.link->descriptors.push_back(block.Finish(assembler_, program_.target));
    }
    late_.ResolveSymbols();
    layout_.Finish(program_, settings_.features, [this](uint64_t address) { return late_.IsBranchTarget(address); });
    program_.link->origins.Finish();
    late_.ResolveOperands();
    other_settings_.Finish(settings_.preprocessed.has_value());
    late_.NoteLabelsInData();
    if (options_.is_to_run) program_.link->plain_text = std::move(plain_).Finish();
    return std::nullopt;
  }

 private:
  struct Cached {
    const Operation* op = nullptr;
    std::optional<uint64_t> assignments;  // If it uses a symbol, it holds only until the next one.
  };

  std::unique_ptr<LineSource> MainLines() const {
    if (!settings_.preprocessed && MayBeDemangled(program_.sources->files.front().text))
      return std::make_unique<DemangledLines>(*program_.sources);
    if (!settings_.preprocessed) return std::make_unique<LineReader>(*program_.sources, 0);
    return std::make_unique<PreprocessedLines>(*program_.sources, *settings_.preprocessed, !options_.macros.empty());
  }

  void DefineSymbols() {
    for (const std::string& definition : options_.definitions) {
      try {
        if (definition.find('=') == std::string::npos) throw StatementError("expected NAME=VALUE");
        assembler_.Run(definition);
        if (options_.is_to_run) plain_.Add(definition);
        plain_.EndStatement({}, std::nullopt);
        preprocessor_.variance().AddVaryingName(LeadingName(definition));
      } catch (const StatementError& error) {
        throw InputError(program_.path(), 0, fmt::format("--defsym {}: {}", definition, error.what()));
      }
    }
  }

  void ReadStatements() {
    SyntaxErrors errors(*program_.sources);
    try {
      for (Statement statement; preprocessor_.Next(statement) && TryToHandle(statement, errors);) ++statements_read_;
    } catch (const StatementError& error) {
      if (errors.empty()) throw program_.sources->Error(preprocessor_.location(), error.what());
      errors.AddLast(program_.sources->Error(preprocessor_.location(), error.what()));
    } catch (const InputError& error) {
      if (errors.empty()) throw;
      errors.AddLast(error);
    }
    if (!errors.empty()) throw errors.Together();
  }

  // Returns whether to read on.
  bool TryToHandle(const Statement& statement, SyntaxErrors& errors) {
    try {
      Handle(statement);
      return true;
    } catch (const SyntaxError& error) {
      pending_.reset();
      return errors.Add(preprocessor_.location(), error.what(), statements_read_) && !settings_.stops_at_first_error;
    }
  }

  void Handle(const Statement& statement) {
    ThrowIfStopped();
    if (statement.comment.find(kAnnotationMarker) != std::string_view::npos) Annotate(statement.comment);
    if (statement.kind == Statement::Kind::kEmpty)
      return program_.link->origins.AddComment(statement.comment, layout_.next_address());
    if (open_block_) other_settings_.OnField(statement.text);
    if (open_block_ && AddToBlock(statement)) return;
    options_.is_to_run ? HandleAndRecord(statement) : HandleByKind(statement);
  }

  void HandleAndRecord(const Statement& statement) {
    const uint64_t address = layout_.next_address();
    const uint64_t subsection = layout_.subsection();
    HandleByKind(statement);
    if (statement.kind == Statement::Kind::kDirective) {
      RecordDirective(statement);
    } else if (statement.kind == Statement::Kind::kLabel || layout_.next_address() == address) {
      plain_.Add(statement.text);
    } else {
      plain_.AddInstruction(statement.text);
    }
    const bool takes_room = layout_.subsection() == subsection && layout_.next_address() != address;
    plain_.EndStatement(preprocessor_.location(), takes_room ? std::optional(address) : std::nullopt);
  }

  // If the directive opens a block, the block has been read by now, and only `statement.directive` is still valid.
  void RecordDirective(const Statement& statement) {
    const std::string& directive = statement.directive;
    const bool is_data = NameMatches(directive, kDataDirectives) || NameMatches(directive, kNumberDirectives);
    const bool is_ignored = NameMatches(directive, kIgnoredDirectives) && directive != ".amdgpu_lds";
    if (is_ignored || NameMatches(directive, kNotToRun)) return;
    if (is_data && !layout_.InCode() && assembler_.section_name().starts_with(".debug")) return;
    if (directive == ".amd_kernel_code_t") {
      plain_.Add(fmt::format(".zero {}", kOldDescriptorBytes));
    } else if (directive == ".hsatext") {
      plain_.Add(".text");
    } else if (SetsMinimum(statement)) {
      plain_.Add(WithoutMinimum(statement.text));
    } else if (directive == ".incbin") {
      std::string_view operands = statement.operands;
      const std::string name = TakeString(operands);
      const std::optional<std::string> path = preprocessor_.FindFile(name);
      if (!path) throw StatementError(fmt::format("cannot find the file '{}'; -I adds a directory to search", name));
      plain_.AddBinaryFile(*path, operands);
    } else {
      plain_.AddDirective(directive, statement.text);
    }
  }

  void HandleByKind(const Statement& statement) {
    if (statement.kind == Statement::Kind::kLabel) {
      last_label_ = Unquoted(TrimRight(statement.text.substr(0, statement.text.size() - 1)));
      assembler_.Run(statement.text);
      if (IsDigit(statement.text.front())) layout_.MarkLastLabelNumbered();
      const bool opens_function = layout_.InCode() && layout_.IsAtEntry() && !std::exchange(has_entry_label_, true);
      // What varies before a function does not bear on it, unless skipped code may run on into it.
      if (opens_function && !preprocessor_.variance().unseen().TakeRunsOn()) preprocessor_.variance().Take();
    } else if (statement.kind == Statement::Kind::kDirective) {
      const uint64_t subsection = layout_.subsection();
      NoteSkippedDistances();
      HandleDirective(statement);
      if (layout_.subsection() != subsection) KeepVarianceFor(subsection);
    } else {
      HandleInstruction(statement.text);
    }
  }

  void Annotate(std::string_view comment) {
    Annotation annotation = pending_.value_or(Annotation());
    if (!ParseAnnotation(comment, annotation)) return;
    pending_ = std::move(annotation);
    pending_location_ = preprocessor_.location();
  }

  // An annotation belongs to the next instruction; one on a macro's use, to every instruction that it gives.
  Instruction Place() {
    Instruction instruction;
    instruction.location = preprocessor_.location();
    instruction.variance = preprocessor_.variance().Take();
    has_entry_label_ = false;
    preprocessor_.variance().unseen().TakeRunsOn();
    NoteSkippedDistances();
    if (instruction.variance != Variance::kNone) program_.sources->has_variance = true;
    const std::vector<Expansion>& expansions = program_.sources->expansions;
    for (uint32_t at = instruction.location.expansion; at != 0; at = expansions[at].site.expansion) {
      if (expansions[at].comment.empty()) continue;
      Annotation annotation = pending_.value_or(Annotation());
      if (ParseAnnotation(expansions[at].comment, annotation)) pending_ = std::move(annotation);
    }
    if (pending_) {
      instruction.annotation = static_cast<uint32_t>(program_.annotations.size());
      program_.annotations.push_back(*std::exchange(pending_, std::nullopt));
    }
    return instruction;
  }

  bool AddToBlock(const Statement& statement) {
    std::string_view text = statement.text;
    if (text == ".end_amdhsa_kernel" || text == ".end_amd_kernel_code_t") {
      open_block_ = false;
      return true;
    }
    const std::string_view key = LeadingName(text);
    if (key.starts_with('.') && !key.starts_with(".amdhsa_")) return false;
    // Newer compilers work it out with a function that LLVM 22 does not have, and nothing here needs it.
    if (key == ".amdhsa_inst_pref_size") return true;
    text = TrimLeft(text.substr(key.size()));
    if (text.starts_with('=')) text.remove_prefix(1);
    descriptors_.back().Add(key, assembler_.Defer(text));
    return true;
  }

  void OpenBlock(std::string_view kernel) {
    descriptors_.emplace_back(std::string(kernel));
    other_settings_.OnDescriptor(kernel);
    open_block_ = true;
    block_location_ = preprocessor_.location();
  }

  void HandleDirective(const Statement& statement) {
    const std::string& directive = statement.directive;
    if (directive == ".loc")
      return program_.link->origins.AddLocation(statement.operands, statement.comment, layout_.next_address());
    if (directive == ".file") return program_.link->origins.AddFile(statement.operands);
    if (directive == ".size") return late_.AddSize(statement.operands);
    if (NameMatches(directive, kNumberDirectives)) late_.AddData(statement.operands, preprocessor_.location());
    if (!layout_.InCode() && NameMatches(directive, kDataDirectives)) return;
    if (directive == ".reloc" && statement.operands.find("_NONE") == std::string_view::npos)
      throw SyntaxError(
          "a .reloc changes the code in a way that cannot be checked; name the symbol in the instruction");
    if (directive == ".long" && AddPlainWords(statement.operands)) return;
    if (const std::optional<std::string> id = DeclaredTarget(directive, statement.operands)) {
      CheckTarget(*id);
      other_settings_.OnTarget(statement.text);
    }
    if (NameMatches(directive, kIgnoredDirectives)) return;
    if (directive == ".amdhsa_kernel") {
      OpenBlock(Unquoted(statement.operands));
    } else if (directive == ".amd_kernel_code_t") {
      OpenBlock(last_label_);
      layout_.Skip(kOldDescriptorBytes);
    } else if (NameMatches(directive, ".amdgpu_metadata .amdgpu_pal_metadata .amd_amdgpu_hsa_metadata")) {
      std::string& documents = program_.link->metadata;
      if (!documents.empty()) documents += "---\n";
      other_settings_.OnBlockStart();
      documents += preprocessor_.TakeBlock(".end_" + directive.substr(1));
      other_settings_.OnMetadataEnd();
    } else if (directive == ".amdgpu_info") {
      preprocessor_.TakeBlock(".end_amdgpu_info");
    } else if (SetsMinimum(statement)) {
      BeforeAssignment(statement.operands);
      assembler_.Run(WithoutMinimum(statement.text));
    } else if (directive == ".amdgpu_hsa_kernel") {
      layout_.MarkSymbol(statement.operands, true);
    } else if (directive == ".hsatext") {
      assembler_.Run(".text");
    } else if (directive == ".incbin") {
      AddBinaryFile(statement.operands);
    } else {
      if (NameMatches(directive, ".set .equ .equiv")) BeforeAssignment(statement.operands);
      assembler_.Run(statement.text);
    }
  }

  void NoteSkippedDistances() {
    for (SkippedDistance& distance : preprocessor_.variance().TakeSkippedDistances()) {
      distance.address = layout_.next_address();
      program_.link->skipped_distances.push_back(distance);
    }
  }

  // The next instruction of the subsection that has been left is the one that follows the conditional.
  void KeepVarianceFor(uint64_t subsection) {
    VarianceTracker& variance = preprocessor_.variance();
    variance_left_[subsection] = variance.pending();
    variance.Raise(std::exchange(variance_left_[layout_.subsection()], Variance::kNone));
  }

  // Its bytes are not read. Its size is, unless the directive takes only a part.
  void AddBinaryFile(std::string_view operands) {
    const std::optional<std::string> path = preprocessor_.FindFile(TakeString(operands));
    if (path) program_.sources->data_files.push_back(*path);
    std::error_code error;
    const uintmax_t size = path && operands.empty() ? std::filesystem::file_size(*path, error) : 4;
    if (size > 0) layout_.AddUnknownData(error ? 4 : size);
  }

  // Whole kernels are written as hexadecimal words, which need no parser.
  bool AddPlainWords(std::string_view operands) {
    std::string bytes;
    if (operands.ends_with(',')) return false;
    while (!operands.empty()) {
      const std::string_view word = Trim(TakeUntil(operands, ','));
      const std::optional<int64_t> value =
          word.starts_with("0x") && word.size() <= 10 ? ParseInteger(word) : std::nullopt;
      if (!value) return false;
      bytes += LittleEndian(static_cast<uint64_t>(*value), 4);
    }
    layout_.AddData(bytes, 1);
    return true;
  }

  void CheckTarget(const std::string& id) const {
    if (id != settings_.declared_target && options_.mcpu.empty()) throw TargetFound(id, preprocessor_.location().line);
  }

  void BeforeAssignment(std::string_view text) {
    ++assignments_;
    late_.AddAssignment(text, preprocessor_.location());
    // LLVM raises .amdgcn.next_free_vgpr and its twin as it parses registers, so after a reset it must see them anew.
    if (text.find(".amdgcn.next_free_") != std::string_view::npos) cache_.clear();
  }

  void HandleInstruction(std::string_view text) {
    const absl::string_view key(text.data(), text.size());
    const auto found = cache_.find(key);
    if (found != cache_.end() && found->second.assignments.value_or(assignments_) == assignments_) {
      Add(found->second.op, text);
      return;
    }
    if (TrimLeft(text.substr(LeadingName(text).size())).starts_with('=')) {
      BeforeAssignment(text);
      assembler_.Run(text);
      return;
    }
    if (std::optional<Operation> like = forms_.Find(text)) {
      const Operation* op = program_.AddOfSameForm(*std::move(like));
      assembler_.CountRegisters(*op);
      Keep(text, {op, std::nullopt});
      Add(op, text);
    } else if (!AddKnownBranch(text)) {
      AddAssembled(text);
    }
  }

  void Keep(std::string_view text, Cached cached) {
    const auto add = [&](const auto& construct) {
      construct(absl::string_view(llvm::StringSaver(texts_).save(llvm::StringRef(text)).data(), text.size()), Cached());
    };
    cache_.lazy_emplace(absl::string_view(text.data(), text.size()), add)->second = cached;
  }

  // Only its label sets a branch apart from an earlier one with its mnemonic.
  bool AddKnownBranch(std::string_view text) {
    const std::string_view mnemonic = LeadingName(text);
    const std::string_view label = TrimLeft(text.substr(mnemonic.size()));
    const auto known = branches_.find(absl::string_view(mnemonic.data(), mnemonic.size()));
    if (known == branches_.end() || !label.starts_with(".L") || label != LeadingName(label) ||
        assembler_.UsesVariable(text))
      return false;
    late_.AddOperand({Add(program_.AddOfSameForm(Operation(*known->second)), text), assembler_.Defer(label), 0, true});
    return true;
  }

  void AddAssembled(std::string_view text) {
    std::optional<Assembled> assembled = Assemble(text);
    if (!assembled) return;
    const Operation* op = program_.Add(std::move(assembled->op));
    const uint64_t address = Add(op, text);
    if (assembled->symbolic != nullptr) {
      late_.AddOperand({address, assembled->symbolic, assembled->symbolic_source, op->HasBranchOffset()});
      if (op->unit == Unit::kControl && op->HasBranchOffset()) branches_.emplace(std::string(LeadingName(text)), op);
      return;
    }
    const bool uses_variable = assembler_.UsesVariable(text);
    Keep(text, {op, uses_variable ? std::optional(assignments_) : std::nullopt});
    if (!uses_variable) forms_.Remember(*op);
  }

  std::optional<Assembled> Assemble(std::string_view text) {
    if (!settings_.has_target) throw StatementError("the file names no target; give one with --mcpu or .amdgcn_target");
    try {
      return assembler_.Run(text);
    } catch (const SyntaxError& error) {
      throw SyntaxError(fmt::format("{}: '{}' on {}", error.what(), text.substr(0, 200), program_.target.gpu->name));
    }
  }

  uint64_t Add(const Operation* op, std::string_view text) {
    if (++instructions_ > kMaxInstructions) throw StatementError("there are more than 16 million instructions");
    // An annotation on a line of its own passes over waits and nops to the next operation. Otherwise a wait that a
    // repair inserts below it would take it.
    std::optional<Annotation> later;
    if (pending_ && op->IsPadding() && pending_location_.line != preprocessor_.location().line) {
      later = TakeOperationKeys(*pending_);
    }
    if (pending_) CheckAnnotationFits(*pending_, *op);
    // Without its instruction, a fact would pass to the next, and might say something else there.
    if (pending_ && op->IsPadding() && !pending_->facts.empty()) pending_->keep = true;
    if (preprocessor_.is_substituted()) program_.link->substituted.try_emplace(op, text);
    const uint64_t address = layout_.AddInstruction(op);
    pending_ = std::move(later);
    return address;
  }

  const ReadOptions& options_;
  const TextSettings& settings_;
  Program& program_;
  CodeLayout layout_;
  Assembler assembler_{program_.target, settings_.features, layout_};
  Preprocessor preprocessor_{*program_.sources, MainLines(), options_.include_directories, assembler_};
  PlainTextWriter plain_{program_.target, assembler_};
  llvm::BumpPtrAllocator texts_;  // The keys of `cache_`.
  absl::flat_hash_map<absl::string_view, Cached> cache_;
  StatementForms forms_;
  absl::flat_hash_map<std::string, const Operation*> branches_;  // By mnemonic.
  LateExpressions late_{assembler_, layout_, program_};
  OtherSettings other_settings_{preprocessor_, program_};
  absl::flat_hash_map<uint64_t, Variance> variance_left_;
  bool has_entry_label_ = false;  // Since the last instruction.
  std::vector<DescriptorBlock> descriptors_;
  bool open_block_ = false;
  SourceLocation block_location_;
  std::optional<Annotation> pending_;
  SourceLocation pending_location_;
  std::string last_label_;
  uint64_t assignments_ = 0;
  uint64_t statements_read_ = 0;
  size_t instructions_ = 0;
};

}  // namespace

void ReadText(const ReadOptions& options, const TextSettings& settings, Program& program) {
  constexpr int kMostReadings = 64;
  std::optional<SubsectionStarts> starts = SubsectionStarts();
  for (int reading = 0; reading < kMostReadings; ++reading) {
    starts = TextReader(options, settings, program, *std::move(starts)).Read();
    if (!starts) return RestoreDemangledNames(program);
    Program fresh;
    fresh.target = program.target;
    fresh.sources->files.push_back(std::move(program.sources->files.front()));
    program = std::move(fresh);
  }
  throw InputError(program.path(), 0, "the sizes of its subsections depend on each other, and never settle");
}

}  // namespace wavecnt::inline kernel
