#include "driver/launches_file.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "driver/input.h"
#include "driver/option_table.h"
#include "driver/run/buffer_data.h"
#include "support/json_error.h"
#include "support/name_pattern.h"

namespace wavecnt::inline driver {
namespace {

constexpr int kLaunchesVersion = 1;
constexpr int kDeepestLaunches = 8;  // nlohmann_json copies and prints by recursion.
constexpr std::string_view kLaunchKeys = "kernel grid workgroup_size lds args buffers save worst_case seed warm";

// As the command line would have it.
std::string LaunchValueText(const nlohmann::json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (value.is_number()) return value.dump();
  if (!value.is_string() || value.get_ref<const std::string&>().find('\0') != std::string::npos)
    throw StatementError(fmt::format("cannot take {:.100}", value.dump(-1, ' ', true)));
  return value.get<std::string>();
}

std::vector<std::string> LaunchValueTexts(const nlohmann::json& value, OptionType type) {
  std::vector<std::string> texts;
  if (type == OptionType::kArguments || type == OptionType::kBuffers) {
    if (!value.is_object()) throw StatementError("takes an object, with a key for each argument");
    for (const auto& item : value.items()) texts.push_back(item.key() + "=" + LaunchValueText(item.value()));
    return texts;
  }
  if (type != OptionType::kSizes || !value.is_array()) return {LaunchValueText(value)};
  for (const nlohmann::json& size : value) texts.push_back(LaunchValueText(size));
  return {fmt::format("{}", fmt::join(texts, ","))};
}

void SetLaunchKey(const std::string& key, const nlohmann::json& value, Options& own) {
  if (key == "save") {
    for (const std::string& text : LaunchValueTexts(value, OptionType::kBuffers))
      own.data.saves.push_back(ParseSaveSetting(text));
    return;
  }
  const OptionRow* of_run = FindOption(Job::kRun, key);
  const OptionRow& row = of_run != nullptr ? *of_run : *FindOption(Job::kSimulate, key);
  for (const std::string& text : LaunchValueTexts(value, row.type)) row.Set(own, {text});
}

LaunchEntry ReadLaunchEntry(const nlohmann::json& entry, const std::filesystem::path& folder) {
  if (!entry.is_object() || !entry.contains("kernel"))
    throw StatementError("needs a \"kernel\": a name, or a pattern such as \"gemm*\"");
  Options own;
  for (const auto& item : entry.items()) {
    if (!MatchesAnyPattern(item.key(), kLaunchKeys))
      throw StatementError(fmt::format("has the key '{:.100}', which is none of: {}", item.key(), kLaunchKeys));
    try {
      SetLaunchKey(item.key(), item.value(), own);
    } catch (const StatementError& error) {
      throw StatementError(fmt::format("{}: {}", item.key(), error.what()));
    }
  }
  CheckOptions(Job::kRun, own);
  for (BufferSetting& buffer : own.data.buffers) {
    if (!SourcePathOf(buffer).empty()) buffer.source = folder / buffer.source;
  }
  for (SaveSetting& save : own.data.saves) save.path = folder / save.path;
  return {own.kernels.value_or(""), own.run, own.data};
}

nlohmann::json ParseLaunches(const std::string& text) {
  const auto limit_depth = [](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*parsed*/) {
    if (depth > kDeepestLaunches) throw StatementError("is nested too deeply");
    return true;
  };
  nlohmann::json json = nlohmann::json::parse(text, limit_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  if (!json.is_object() || !json.contains("version") || !json.contains("launches") || !json["launches"].is_array())
    throw StatementError(R"(is not as {"version": 1, "launches": [{"kernel": "gemm", "grid": [8, 8]}]} is)");
  if (json["version"] != kLaunchesVersion) {
    throw StatementError(fmt::format("is of version {:.20}, and this wavecnt reads version {}",
                                     json["version"].dump(-1, ' ', true), kLaunchesVersion));
  }
  return json;
}

}  // namespace

void ReadLaunchesFile(const Buffer& file, Options& options) {
  std::string subject;
  try {
    const nlohmann::json json = ParseLaunches(Decode(file).text);
    size_t number = 0;
    for (const nlohmann::json& entry : json["launches"]) {
      subject = fmt::format("launch {}: ", ++number);
      const LaunchEntry& read =
          options.launches.emplace_back(ReadLaunchEntry(entry, std::filesystem::path(file.path).parent_path()));
      options.read.launch.by_pattern.push_back(
          {read.pattern, read.run.shape, read.run.arguments, read.run.grid, read.run.dynamic_lds_bytes});
    }
  } catch (const nlohmann::json::exception& error) {
    throw InputError(file.path, 0, JsonErrorText(error));
  } catch (const StatementError& error) {
    throw InputError(file.path, 0, subject + error.what());
  }
}

}  // namespace wavecnt::inline driver
