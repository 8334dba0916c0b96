#include "kernel/text/dump_clues.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "kernel/program.h"
#include "kernel/text/listed_lines.h"
#include "models/gpu_names.h"
#include "models/target.h"
#include "support/name_pattern.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// A stronger sign overrules a weaker one. A wave64 may set the halves of EXEC one by one, and a debugger that is not
// told the wave size prints each lane mask of a vector instruction as 32 bits.
enum class Sign : uint8_t { kNone, kShader, kHalfOfExec, kNarrowMask, kWholeExec, kOnlyNarrow, kWideMask, kDeclared };

struct WaveSign {
  Sign strength = Sign::kNone;
  int size = 0;
};

WaveSign SignIn(std::string_view code) {
  const std::string_view mnemonic = LeadingName(code);
  const std::string_view operands = TrimLeft(code.substr(mnemonic.size()));
  const auto names = [&](std::string_view wanted) {
    return AnyName(operands, [&](std::string_view name) { return name == wanted; });
  };
  if (NameMatches(mnemonic, "v_dual_* *saveexec_b32")) return {Sign::kOnlyNarrow, 32};
  if (mnemonic.starts_with("s_")) {
    if (mnemonic.ends_with("saveexec_b64") || (mnemonic.ends_with("_b64") && names("exec")))
      return {Sign::kWholeExec, 64};
    return names("exec_lo") ? WaveSign{Sign::kHalfOfExec, 32} : WaveSign();
  }
  const bool compares = mnemonic.starts_with("v_cmp_");
  const bool selects = mnemonic.starts_with("v_cndmask_b32");
  if (!compares && !selects && !NameMatches(mnemonic, "v_*_co_*")) return {};
  const std::string_view mask =
      compares ? operands : TrimLeft(operands.substr((selects ? operands.rfind(',') : operands.find(',')) + 1));
  if (LeadingName(mask) == "vcc" || mask.starts_with("s[")) return {Sign::kWideMask, 64};
  return NameMatches(mask, "vcc_lo* s*") ? WaveSign{Sign::kNarrowMask, 32} : WaveSign();
}

// RGA opens the name of each file with its GPU, and its own compiler names the generation.
void FindGpuOf(const std::string& path, std::string_view asic, DumpClues& clues) {
  const std::string file = std::filesystem::path(path).filename().string();
  const std::string prefix = file.substr(0, file.find('_'));
  if (file.ends_with(".isa") && (FindGpu(PresentName(prefix)) != nullptr || IsTooNew(prefix))) {
    clues.gpu = prefix;
    clues.gpu_note = fmt::format("it is read as {}, as its name says", prefix);
    return;
  }
  constexpr auto kGenerations = std::to_array<std::pair<std::string_view, std::string_view>>({{"VI", "gfx803"},
                                                                                              {"GFX8", "gfx803"},
                                                                                              {"GFX9", "gfx900"},
                                                                                              {"GFX10_3", "gfx1030"},
                                                                                              {"GFX11", "gfx1100"},
                                                                                              {"GFX11_5", "gfx1150"},
                                                                                              {"GFX12", "gfx1201"}});
  for (const auto& [generation, gpu] : kGenerations) {
    if (asic != generation) continue;
    clues.gpu = gpu;
    clues.gpu_note = fmt::format("asic({}) is read as {}; --mcpu names another", asic, gpu);
  }
}

}  // namespace

bool DumpClues::HasWaveSize(int size) const {
  return std::ranges::any_of(shaders, [&](const Shader& shader) { return shader.wave_size == size; });
}

DumpClues FindDumpClues(const SourceFile& file) {
  Sources named;
  named.files.push_back({file.path, {}});
  ListedLines lines(named, file.text, ListingForm::kDump);
  DumpClues clues;
  std::string asic;
  Sign strongest = Sign::kNone;
  size_t instructions = 0;
  size_t encoded = 0;
  const auto weigh = [&](WaveSign sign) {
    if (sign.strength <= strongest) return;
    strongest = sign.strength;
    clues.shaders.back().wave_size = sign.size;
  };
  for (ListedLine next; instructions <= kMaxInstructions && lines.Next(next);) {
    if (next.line.code.empty()) continue;
    if (next.heading || clues.shaders.empty()) {
      clues.shaders.push_back({clues.shaders.empty() ? 0 : next.heading->offset, std::nullopt});
      strongest = Sign::kNone;
    }
    if (next.heading && next.heading->is_shader) {
      clues.is_graphics = true;
      weigh({next.heading->wave_size ? Sign::kDeclared : Sign::kShader, next.heading->wave_size.value_or(64)});
      if (asic.empty()) asic = next.heading->asic;
    }
    weigh(SignIn(next.line.code));
    ++instructions;
    encoded += next.listed.empty() ? 0 : 1;
  }
  clues.is_mostly_encoded = 2 * encoded > instructions;
  FindGpuOf(file.path, asic, clues);
  return clues;
}

}  // namespace wavecnt::inline kernel
