#include "kernel/text/target_choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/gpu_names.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// What follows `key` on the first line that opens with it.
std::optional<std::string_view> FindLine(std::string_view text, std::string_view key, uint32_t* line = nullptr) {
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const size_t begin = at == 0 ? 0 : text.find_last_of("\r\n", at - 1) + 1;
    std::string_view rest = text.substr(at + key.size());
    if (!Trim(text.substr(begin, at - begin)).empty() || !LeadingName(rest).empty()) continue;
    if (line != nullptr) *line = CountLineEnds(text.substr(0, at)) + 1;
    return Trim(rest.substr(0, rest.find_first_of(";/\r\n")));
  }
  return std::nullopt;
}

std::optional<int> ScanForWaveSize(std::string_view text) {
  if (const auto value = FindLine(text, ".amdhsa_wavefront_size32"); value == "0" || value == "1") {
    return value == "1" ? 32 : 64;
  }
  return std::nullopt;
}

// The last of "+name" and "-name" in a list of features.
std::optional<bool> Requested(std::string_view features, std::string_view name) {
  std::optional<bool> enabled;
  while (!features.empty()) {
    const std::string_view feature = Trim(TakeUntil(features, ','));
    if (feature.ends_with(name) && feature.size() <= name.size() + 1) enabled = !feature.starts_with('-');
  }
  return enabled;
}

const Gpu& NamedGpu(std::string_view name, std::string& note) {
  if (PresentName(name) != name) note = fmt::format("{} is read as {}", name, PresentName(name));
  const Gpu* gpu = FindGpu(NumberOfProduct(PresentName(name)));
  if (gpu == nullptr) throw StatementError(WhyNoGpu(name));
  return *gpu;
}

}  // namespace

std::string StripTriple(std::string_view target_id) {
  if (!target_id.starts_with("amdgcn") && !target_id.starts_with("amdgpu")) return std::string(target_id);
  std::string_view version = TakeUntil(target_id, '-').substr(std::string_view("amdgpu").size());
  for (int field = 1; field < 4 && !target_id.starts_with("gfx"); ++field) TakeUntil(target_id, '-');
  if (version.empty() || !(target_id.empty() || target_id.starts_with(':'))) return std::string(target_id);
  // With no processor, amdgpu9.42 stands for gfx942, and amdgpu9.4 for gfx9-4-generic.
  const std::string_view major = TakeUntil(version, '.');
  if (version.size() == 2) return fmt::format("gfx{}{}{}", major, version, target_id);
  return fmt::format("gfx{}{}{}-generic{}", major, version.empty() ? "" : "-", version, target_id);
}

std::optional<std::string> DeclaredTarget(std::string_view directive, std::string_view operands) {
  if (directive == ".amdgcn_target" || directive == ".amd_amdgpu_isa") {
    std::string id = StripTriple(Unquoted(operands));
    if (id.empty() || !operands.starts_with('"')) {
      throw StatementError("expected a target such as \"amdgcn-amd-amdhsa--gfx942\"");
    }
    return id;
  }
  if (directive != ".hsa_code_object_isa") return std::nullopt;
  const std::optional<int64_t> major = ParseInteger(Trim(TakeUntil(operands, ',')));
  const std::optional<int64_t> minor = ParseInteger(Trim(TakeUntil(operands, ',')));
  const std::optional<int64_t> stepping = ParseInteger(Trim(TakeUntil(operands, ',')));
  if (!major || !minor || !stepping) return std::nullopt;
  return fmt::format("gfx{}{}{:x}", *major, *minor, *stepping);
}

TargetHints ScanForTarget(std::string_view text) {
  TargetHints hints;
  std::optional<std::string_view> id = FindLine(text, ".amdgcn_target", &hints.line);
  if (!id) id = FindLine(text, ".amd_amdgpu_isa", &hints.line);
  if (!id) id = FindLine(text, "amdhsa.target:", &hints.line);
  if (id && id->size() > 1 && id->find('\\') == std::string_view::npos) {
    hints.id = StripTriple(id->starts_with('\'') ? id->substr(1, id->size() - 2) : Unquoted(*id));
  }
  hints.wave_size = ScanForWaveSize(text);
  return hints;
}

std::optional<int> RequestedWaveSize(std::string_view features) {
  const std::optional<bool> narrow = Requested(features, "wavefrontsize32");
  const std::optional<bool> wide = Requested(features, "wavefrontsize64");
  if (wide == true || narrow == false) return 64;
  return narrow == true || wide == false ? std::optional(32) : std::nullopt;
}

Target ChooseTarget(const TargetHints& hints, const ReadOptions& options, std::string& note) {
  const auto name_in = [](std::string_view id) { return id.substr(0, id.find_first_of(":+")); };
  const std::string_view id = !options.mcpu.empty() ? options.mcpu : hints.id.empty() ? options.default_mcpu : hints.id;
  Target target = DefaultTarget(NamedGpu(name_in(id), note));
  target.added_quirks = AddedQuirks(name_in(id));
  if (!hints.id.empty() && name_in(hints.id) != name_in(id) && name_in(hints.id) != target.gpu->name) {
    note = fmt::format("the file is for {}, and --mcpu reads it as {}", name_in(hints.id), target.gpu->name);
  }
  const bool replay_off = id.find("xnack-") != std::string_view::npos ||
                          (id.find("xnack+") == std::string_view::npos &&
                           (hints.is_graphics || hints.id.find("xnack-") != std::string::npos));
  target.xnack = target.xnack && Requested(options.mattr, "xnack").value_or(!replay_off);
  target.xnack_is_stated = Requested(options.mattr, "xnack") || id.find("xnack") != std::string_view::npos ||
                           hints.id.find("xnack") != std::string::npos;
  const bool ecc_off = id.find("sramecc-") != std::string_view::npos || hints.id.find("sramecc-") != std::string::npos;
  target.has_ecc = target.has_ecc && Requested(options.mattr, "sramecc").value_or(!ecc_off);
  if (target.Has(Capability::kWave32))
    target.wave_size = RequestedWaveSize(options.mattr).value_or(hints.wave_size.value_or(32));
  target.flat_is_global = options.flat_is_global.value_or(target.flat_is_global);
  return target;
}

}  // namespace wavecnt::inline kernel
