#include "driver/launch_check.h"

#include <fmt/format.h>

#include "kernel/metadata.h"
#include "kernel/wording.h"

namespace wavecnt::inline driver {
namespace {

// What --launches gives a kernel is meant for it, so a name that it lacks is a mistake.
void RequireOwnArgumentsFit(const Program& program, const Function& function) {
  for (const PatternLaunch& launch : program.link->launch.by_pattern) {
    if (!FunctionMatches(function.name, launch.pattern)) continue;
    for (const ArgumentMisfit& misfit : MisfitsOf(launch.arguments, program, function)) {
      if (misfit.kind != ArgumentMisfit::Kind::kNoSuchOffset)
        throw InputError(program.path(), program.line(function.entry()), "--launches gives " + misfit.message);
    }
  }
}

}  // namespace

std::vector<ArgumentMisfit> MisfitsOf(const std::vector<ArgumentSetting>& arguments, const Program& program,
                                      const Function& function) {
  std::vector<ArgumentMisfit> misfits;
  for (const ArgumentSetting& setting : arguments) {
    if (std::optional<ArgumentMisfit> misfit = MisfitOf(setting, function.name, MetadataOf(program, function)))
      misfits.push_back(*std::move(misfit));
  }
  return misfits;
}

void DropArgument(const std::string& name, std::vector<ArgumentSetting>& arguments) {
  std::erase_if(arguments, [&](const ArgumentSetting& setting) { return setting.name == name; });
}

void LaunchCheck::Add(const Program& program, const std::vector<uint32_t>& functions) {
  for (const uint32_t index : functions) {
    const Function& function = program.functions[index];
    if (function.callable) continue;
    RequireOwnArgumentsFit(program, function);
    for (const ArgumentSetting& setting : arguments_) {
      const std::optional<ArgumentMisfit> misfit = MisfitOf(setting, function.name, MetadataOf(program, function));
      if (!misfit) Add({.fitted = {setting.name}, .errors = {}});
      if (!misfit || misfit->kind == ArgumentMisfit::Kind::kNoSuchName) continue;
      const std::string error =
          InputError(program.path(), program.line(function.entry()), "--arg " + misfit->message).what();
      if (misfit->kind == ArgumentMisfit::Kind::kValueTooLarge) throw InputError(error);
      Add({.fitted = {}, .errors = {{setting.name, error}}});
    }
  }
}

void LaunchCheck::Add(const ArgumentFits& others) {
  const std::scoped_lock lock(mutex_);
  fits_.fitted.insert(others.fitted.begin(), others.fitted.end());
  for (const auto& [name, error] : others.errors) {
    std::string& first = fits_.errors.try_emplace(name, error).first->second;
    if (error < first) first = error;
  }
}

std::string LaunchCheck::ErrorOfOffsets() const {
  for (const auto& [offset, error] : fits_.errors) {
    if (!fits_.fitted.contains(offset)) return error;
  }
  return "";
}

void LaunchCheck::Finish() const {
  if (const std::string error = ErrorOfOffsets(); !error.empty()) throw InputError(error);
}

std::vector<std::string> CheckSearchedShape(const Program& program, const std::vector<uint32_t>& functions) {
  std::vector<std::string> notes;
  for (const uint32_t index : functions) {
    const Function& function = program.functions[index];
    const std::optional<WorkgroupShape> given = program.link->launch.For(function.name).shape;
    if (!given) continue;
    const KernelMetadata* metadata = MetadataOf(program, function);
    const auto may_use_lds = [](const Operation& op) { return op.Has(Trait::kTouchesLds) || op.IsCall(); };
    if (metadata == nullptr || !program.HasOperation(function, may_use_lds)) continue;
    const int threads = (*given)[0] * (*given)[1] * (*given)[2];
    if (const std::optional<WorkgroupShape>& required = metadata->required_shape) {
      if (*required == *given || !notes.empty()) continue;
      notes.push_back(
          fmt::format("{} requires workgroups of {}, and is checked for those and not for --workgroup-size {}",
                      function.name, fmt::join(*required, ","), fmt::join(*given, ",")));
    } else if (metadata->workgroup_size > 0 && threads > metadata->workgroup_size) {
      throw InputError(program.path(), program.line(function.entry()),
                       fmt::format("{} allows workgroups of at most {} threads, and --workgroup-size gives {}",
                                   function.name, metadata->workgroup_size, threads));
    }
  }
  return notes;
}

}  // namespace wavecnt::inline driver
