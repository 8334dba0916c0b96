#include "kernel/read.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/text/c_preprocessor.h"
#include "kernel/text/dump_clues.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/target_choice.h"
#include "kernel/text/text_reader.h"

namespace wavecnt::inline kernel {
namespace {

struct Dialect {
  Target target;
  std::string features;
  bool trusts_words = false;
};

// A text does not always say its wave size, and never whether it names 16-bit registers as v0.l or as v0.
std::vector<Dialect> Dialects(const Target& target, const TargetHints& hints, const ReadOptions& options) {
  std::vector<Dialect> dialects = {{target, options.mattr}};
  if (target.HasBothWaveSizes() && !hints.wave_size && !RequestedWaveSize(options.mattr)) {
    dialects.push_back(dialects.front());
    dialects.back().target.wave_size = 64;
  }
  if (target.Has(Capability::kHalfRegisters) && options.mattr.find("real-true16") == std::string::npos) {
    for (const Dialect& dialect : std::vector(dialects)) {
      dialects.push_back({dialect.target, dialect.features + ",+real-true16"});
      dialects.push_back({dialect.target, dialect.features + ",-real-true16"});
    }
  }
  return dialects;
}

// A wrong dialect fails on sound statements, so the errors are those of the dialect that has the fewest. Of two with
// as many, the one that reads further before its first error wins.
InputError AllErrors(const SourceFile& file, const std::vector<Dialect>& dialects, TextSettings settings,
                     const ReadOptions& options, const InstructionError& first) {
  settings.stops_at_first_error = false;
  std::optional<InstructionError> fewest;
  for (const Dialect& dialect : dialects) {
    Program program;
    program.target = dialect.target;
    program.sources->files.push_back(file);
    settings.features = dialect.features;
    try {
      ReadText(options, settings, program);
    } catch (const InstructionError& error) {
      if (!fewest || std::pair(error.count, fewest->statements_read) < std::pair(fewest->count, error.statements_read))
        fewest = error;
    }
  }
  return InputError(fewest.value_or(first).what());
}

Program ReadForTarget(const SourceFile& file, const std::optional<std::string>& preprocessed, ListingForm form,
                      const TargetHints& hints, const ReadOptions& options) {
  // With no target yet, any one will do to expand the text as far as a directive that names the real one.
  const bool has_target = !options.mcpu.empty() || !hints.id.empty() || !options.default_mcpu.empty();
  std::string note;
  const Target target = has_target ? ChooseTarget(hints, options, note) : DefaultTarget(AllGpus().front());
  std::optional<InstructionError> furthest;
  std::vector<Dialect> dialects = Dialects(target, hints, options);
  const bool is_listing = form == ListingForm::kObjdump || form == ListingForm::kDump;
  // Another version of LLVM may have printed a listing, with mnemonics that this one refuses. So a last attempt
  // decodes such lines from their words, in the dialect that came furthest.
  if (is_listing) dialects.push_back({target, options.mattr, true});
  for (const Dialect& dialect : dialects) {
    Program program;
    program.target = dialect.target;
    program.sources->files.push_back(file);
    const absl::Cleanup tell = [&, sources = program.sources] {
      const std::vector<std::string> paths = sources->Paths();
      if (options.on_include) std::for_each(paths.begin() + 1, paths.end(), options.on_include);
    };
    try {
      const TextSettings settings = {dialect.features, hints.id, has_target, dialect.trusts_words, preprocessed};
      is_listing ? ReadListing(form, settings, program) : ReadText(options, settings, program);
    } catch (const InstructionError& error) {
      if (furthest && error.statements_read <= furthest->statements_read) continue;
      furthest = error;
      if (is_listing) dialects.back() = {dialect.target, dialect.features, true};
      continue;
    }
    if (program.instructions.empty()) throw NoInstructions(file.path, 0, "holds no instructions");
    if (!has_target) throw InputError(file.path, 0, "the file names no target; give one with --mcpu or .amdgcn_target");
    if (!hints.note.empty()) program.sources->notes.push_back(hints.note);
    if (!note.empty()) program.sources->notes.push_back(note);
    return program;
  }
  if (is_listing) throw InputError(*furthest);
  throw AllErrors(file, dialects, {"", hints.id, has_target, false, preprocessed}, options, *furthest);
}

// The target defines macros, and may itself be named in an included file or under a conditional.
std::string Preprocess(const SourceFile& file, const ReadOptions& options, TargetHints& hints) {
  std::string output = RunCPreprocessor(file, options, options.mcpu.empty() ? hints.id : options.mcpu);
  const TargetHints written = std::exchange(hints, ScanForTarget(output));
  hints.line = hints.id == written.id ? written.line : 0;
  if (options.mcpu.empty() && hints.id != written.id) return RunCPreprocessor(file, options, hints.id);
  return output;
}

void AddHintsOfDump(const SourceFile& file, ListingForm form, const ReadOptions& options, TargetHints& hints) {
  const DumpClues clues = FindDumpClues(file);
  hints.is_graphics = clues.is_graphics;
  if (options.mcpu.empty() && hints.id.empty()) {
    hints.id = clues.gpu;
    hints.note = clues.gpu_note;
  }
  if (form == ListingForm::kBare) return;
  if (clues.HasWaveSize(32) && clues.HasWaveSize(64))
    throw InputError(file.path, 0,
                     "holds shaders of both wave sizes, with nothing to set them apart; give each its own file");
  if (clues.HasWaveSize(32) || clues.HasWaveSize(64)) hints.wave_size = clues.HasWaveSize(32) ? 32 : 64;
}

// A disassembler's lines that do not assemble, with none of the directives that a listing's reader would pass over.
bool IsUnmarkedDump(const SourceFile& file) {
  constexpr std::array kDirectives = {".macro", ".if", ".rept", ".irp", ".include", ".set", ".equ", ".amdhsa_", ".org"};
  return std::ranges::all_of(kDirectives, [&](const char* key) { return file.text.find(key) == std::string::npos; }) &&
         FindDumpClues(file).is_mostly_encoded;
}

Program ReadInForm(const SourceFile& file, const std::optional<std::string>& preprocessed, ListingForm form,
                   TargetHints hints, const ReadOptions& options) {
  if (form == ListingForm::kBare || form == ListingForm::kDump) AddHintsOfDump(file, form, options, hints);
  for (bool restarted = false;; restarted = true) {
    try {
      return ReadForTarget(file, preprocessed, form, hints, options);
    } catch (const TargetFound& found) {
      if (restarted) {
        throw InputError(file.path, found.line, fmt::format("two targets are named, {} and {}", found.id, hints.id));
      }
      hints.id = found.id;
      hints.line = found.line;
    } catch (const StatementError& error) {
      throw InputError(file.path, options.mcpu.empty() ? hints.line : 0, error.what());
    }
  }
}

}  // namespace

Program ReadInstructions(const SourceFile& file, const ReadOptions& options) {
  TargetHints hints = ScanForTarget(file.text);
  const ListingForm form = FormOfListing(file.text);
  if (NeedsCPreprocessor(file)) {
    const std::string preprocessed = Preprocess(file, options, hints);
    return ReadInForm(file, preprocessed, ListingForm::kNone, hints, options);
  }
  try {
    return ReadInForm(file, std::nullopt, form, hints, options);
  } catch (const InputError&) {
    if (IsListing(file.text) || !IsUnmarkedDump(file)) throw;
  }
  return ReadInForm(file, std::nullopt, ListingForm::kDump, hints, options);
}

}  // namespace wavecnt::inline kernel
