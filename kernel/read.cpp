#include "kernel/read.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include "absl/cleanup/cleanup.h"
#include "kernel/text/c_preprocessor.h"
#include "kernel/text/listing_reader.h"
#include "kernel/text/target_choice.h"
#include "kernel/text/text_reader.h"

namespace wavecnt {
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

Program ReadForTarget(const SourceFile& file, const std::optional<std::string>& preprocessed, const TargetHints& hints,
                      const ReadOptions& options) {
  // With no target yet, any one will do to expand the text as far as a directive that names the real one.
  const bool has_target = !options.mcpu.empty() || !hints.id.empty();
  std::string note;
  const Target target = has_target ? ChooseTarget(hints, options, note) : DefaultTarget(AllGpus().front());
  std::optional<InstructionError> furthest;
  std::vector<Dialect> dialects = Dialects(target, hints, options);
  const bool is_listing = !preprocessed && IsListing(file.text);
  // Another version of LLVM may have spelt it. The last attempt is in the dialect that came furthest.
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
      is_listing ? ReadListing(settings, program) : ReadText(options, settings, program);
    } catch (const InstructionError& error) {
      if (furthest && error.statements_read <= furthest->statements_read) continue;
      furthest = error;
      if (is_listing) dialects.back() = {dialect.target, dialect.features, true};
      continue;
    }
    if (program.instructions.empty()) throw NoInstructions(file.path, 0, "holds no instructions");
    if (!has_target) throw InputError(file.path, 0, "the file names no target; give one with --mcpu or .amdgcn_target");
    if (!note.empty()) program.sources->notes.push_back(note);
    return program;
  }
  throw InputError(*furthest);
}

// The target defines macros, and may itself be named in an included file or under a conditional.
std::string Preprocess(const SourceFile& file, const ReadOptions& options, TargetHints& hints) {
  std::string output = RunCPreprocessor(file, options, options.mcpu.empty() ? hints.id : options.mcpu);
  const TargetHints written = std::exchange(hints, ScanForTarget(output));
  hints.line = hints.id == written.id ? written.line : 0;
  if (options.mcpu.empty() && hints.id != written.id) return RunCPreprocessor(file, options, hints.id);
  return output;
}

}  // namespace

Program ReadInstructions(const SourceFile& file, const ReadOptions& options) {
  TargetHints hints = ScanForTarget(file.text);
  const std::optional<std::string> preprocessed =
      NeedsCPreprocessor(file) ? std::optional(Preprocess(file, options, hints)) : std::nullopt;
  for (bool restarted = false;; restarted = true) {
    try {
      return ReadForTarget(file, preprocessed, hints, options);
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

}  // namespace wavecnt
