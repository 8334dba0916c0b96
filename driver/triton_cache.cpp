#include "driver/triton_cache.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

#include "driver/input.h"
#include "kernel/file_names.h"
#include "support/json_error.h"
#include "support/scan.h"

namespace wavecnt::inline driver {
namespace {

namespace fs = std::filesystem;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path Beside(fs::path path, std::string_view extension) { return path.replace_extension(extension); }

// Other JSON may have the kernel's name, so without one of Triton's other files it must say that it is Triton's.
bool IsTritons(const fs::path& path) {
  const fs::path metadata = Beside(path, ".json");
  if ((path.extension() != ".amdgcn" && path.extension() != ".hsaco") || !Exists(metadata)) return false;
  return Exists(Beside(path, ".ttgir")) || Exists(path.parent_path() / ("__grp__" + metadata.filename().string())) ||
         ReadFileBytes(metadata).find("\"num_warps\"") != std::string::npos;
}

// "i32 {...}" gives "i32", and "!tt.ptr<f16>" gives "f16*".
std::string ArgumentType(std::string_view text) {
  constexpr std::string_view kPointer = "!tt.ptr<";
  if (!text.starts_with(kPointer)) return std::string(LeadingName(text));
  return std::string(LeadingName(text.substr(kPointer.size()))) + "*";
}

// A value's own name may have been made unique, so that of its location comes first.
void ReadSignature(std::string_view ir, StoredLaunch& launch) {
  constexpr std::string_view kNamed = "loc(\"";
  ir.remove_prefix(std::min(ir.size(), ir.find("tt.func public @")));
  std::string_view signature = ir.substr(0, LineEnd(ir, 0));
  std::vector<std::string>& names = launch.argument_names;
  for (TakeUntil(signature, '%'); !signature.empty();) {
    const std::string_view argument = TakeUntil(signature, '%');
    const std::string_view own = LeadingName(argument);
    if (!argument.substr(own.size()).starts_with(':')) continue;
    const size_t location = argument.find(kNamed);
    const std::string_view rest = location == std::string_view::npos ? "" : argument.substr(location + kNamed.size());
    const bool is_named = rest.substr(LeadingName(rest).size()).starts_with("\"(");
    const bool is_taken = std::ranges::count(names, LeadingName(rest)) > 0;
    names.emplace_back(is_named && !is_taken ? LeadingName(rest) : own);
    launch.argument_types.push_back(ArgumentType(TrimLeft(argument.substr(own.size() + 1))));
  }
}

}  // namespace

StoredLaunch ParseTritonLaunch(std::string_view metadata, std::string_view ir) {
  try {
    const nlohmann::json json = nlohmann::json::parse(metadata);
    const auto count = [](const nlohmann::json& value) {
      return value.is_number_integer() ? value.get<int64_t>() : -1;
    };
    const int64_t warps = count(json.at("num_warps"));
    const int64_t lanes = count((json.contains("warp_size") ? json : json.at("target")).at("warp_size"));
    const int64_t shared = count(json.at("shared"));
    if ((lanes != 32 && lanes != 64) || warps < 1 || warps > kMostWorkgroupThreads / lanes || shared < 0 ||
        shared > 1 << 24)
      throw StatementError("Triton's metadata has a num_warps, warp_size or shared that no kernel can have");
    StoredLaunch launch = {
        json.at("name").get<std::string>(), static_cast<int>(warps * lanes), static_cast<int>(shared), {}};
    ReadSignature(ir, launch);
    return launch;
  } catch (const nlohmann::json::exception& error) {
    throw StatementError("Triton's metadata is damaged: " + std::string(JsonErrorText(error)));
  }
}

ReadOptions WithStoredLaunch(const Buffer& input, ReadOptions options) {
  const std::string& path = input.path;
  if (input.stored) options.launch.stored = input.stored;
  if (options.launch.stored || !IsTritons(path)) return options;
  const auto read = [&](const fs::path& file) {
    if (options.on_include) options.on_include(file);
    return DecodeSource(file, ReadFileBytes(file)).text;
  };
  const fs::path ir = Beside(path, Exists(Beside(path, ".ttgir")) ? ".ttgir" : ".ttir");
  try {
    options.launch.stored = ParseTritonLaunch(read(Beside(path, ".json")), Exists(ir) ? read(ir) : "");
  } catch (const StatementError& error) {
    throw InputError(Beside(path, ".json").string(), 0, error.what());
  }
  return options;
}

bool IsTritonsSecondCopy(const std::string& path) {
  return path.ends_with(".hsaco") && Exists(Beside(path, ".amdgcn")) &&
         AsStatus(path, [&] { return IsTritons(path); }).value_or(false);
}

std::vector<std::string> TritonKernelsIn(const std::string& folder) {
  std::vector<std::string> kernels;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (IsNamedAsMacAttributes(entry->path().native())) continue;
    if (IsTritons(entry->path()) && !IsTritonsSecondCopy(entry->path())) kernels.push_back(entry->path());
  }
  std::ranges::sort(kernels);
  return kernels;
}

}  // namespace wavecnt::inline driver
