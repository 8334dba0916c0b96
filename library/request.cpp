#include "request.h"

#include <fmt/core.h>

#include <set>

#include "driver/input.h"
#include "driver/simulate_path.h"
#include "driver/triton_cache.h"

namespace wavecnt::inline library {
namespace {

using nlohmann::json;

// nlohmann_json copies and prints by recursion.
constexpr int kDeepestRequest = 16;

json ParseRequest(std::string_view text) {
  json request = json::parse(text, [](int depth, json::parse_event_t /*event*/, json& /*parsed*/) {
    if (depth > kDeepestRequest) throw StatementError("the request is nested too deeply");
    return true;
  });
  if (!request.is_object()) throw StatementError("a request is a JSON object");
  // A key that is misspelt would otherwise turn a gate off in silence.
  const std::set<std::string> keys = {"command", "inputs", "options", "shared_options", "brief"};
  for (const auto& item : request.items()) {
    if (!keys.contains(item.key())) throw StatementError(fmt::format("a request has no key '{}'", item.key()));
  }
  return request;
}

bool IsString(const json& value) { return value.is_string() || (value.size() == 1 && value.contains("@bytes")); }

bool TakesSettings(OptionType type) {
  using enum OptionType;
  return type == kSettings || type == kMacros || type == kArguments || type == kBuffers;
}

bool TakesList(OptionType type) {
  return TakesSettings(type) || type == OptionType::kSizes || type == OptionType::kNames || type == OptionType::kPaths;
}

// Whether a value of that kind can stand for one of the option's, or for what follows the = of a setting.
bool Suits(const json& value, OptionType type) {
  if (value.is_boolean()) return type == OptionType::kFlag || TakesSettings(type);
  if (value.is_number_float())
    return type == OptionType::kNumber || type == OptionType::kMacros || type == OptionType::kArguments;
  return value.is_number() && (type == OptionType::kFlag || type == OptionType::kInteger ||
                               type == OptionType::kNumber || type == OptionType::kSizes || TakesSettings(type));
}

// Options are an object, or a list of [name, value], which may repeat a name.
std::vector<std::pair<json, json>> PairsOf(const json& request, const char* key) {
  const json options = request.value(key, json::object());
  if (!options.is_object()) return options.get<std::vector<std::pair<json, json>>>();
  std::vector<std::pair<json, json>> pairs;
  for (const auto& item : options.items()) pairs.emplace_back(item.key(), item.value());
  return pairs;
}

}  // namespace

Request::Request(std::string_view text, std::span<const wavecnt_bytes> attached)
    : json_(ParseRequest(text)), attached_(attached) {}

std::string Request::command() const { return std::string(BytesOf(json_.at("command"))); }

bool Request::is_brief() const { return json_.value("brief", false); }

Options Request::OptionsFor(Job job) const {
  Options options;
  for (const auto& [name, given] : PairsOf(json_, "shared_options")) {
    if (const OptionRow* row = FindOption(job, BytesOf(name))) Set(*row, given, options);
  }
  for (const auto& [name, given] : PairsOf(json_, "options")) {
    const OptionRow* row = FindOption(job, BytesOf(name));
    if (row == nullptr) throw StatementError(fmt::format("{} has no option '{}'", command(), BytesOf(name)));
    Set(*row, given, options);
  }
  CheckOptions(job, options);
  return options;
}

size_t Request::CountInputs() const { return json_.contains("inputs") ? json_.at("inputs").size() : 0; }

std::optional<std::string> Request::PathOf(size_t input) const { return PathIn(json_.at("inputs").at(input)); }

Buffer Request::Input(size_t input) const {
  if (const std::optional<std::string> path = PathOf(input)) return ValueOf(LoadKernel(*path));
  const json& file = json_.at("inputs").at(input);
  Buffer buffer = ContentOf(file);
  if (file.contains("triton"))
    buffer.stored = ParseTritonLaunch(file.at("triton").dump(), file.contains("ir") ? BytesOf(file.at("ir")) : "");
  return buffer;
}

std::string_view Request::BytesOf(const json& string) const {
  if (string.is_string()) return string.get_ref<const std::string&>();
  if (!IsString(string)) throw StatementError(fmt::format("{:.100} is not a string", string.dump(-1, ' ', true)));
  const json& index = string.at("@bytes");
  if (!index.is_number_unsigned() || index.get<size_t>() >= attached_.size())
    throw StatementError(fmt::format("nothing is attached as {:.100}", index.dump(-1, ' ', true)));
  const wavecnt_bytes& bytes = attached_[index.get<size_t>()];
  return bytes.size == 0 ? "" : std::string_view(bytes.data, bytes.size);
}

std::optional<std::string> Request::PathIn(const json& file) const {
  if (!IsString(file)) return std::nullopt;
  const std::string_view path = BytesOf(file);
  if (path.find('\0') != std::string_view::npos) throw StatementError("a path has a zero byte in it");
  return path == "-" ? "./-" : std::string(path);  // The caller's standard input is its own.
}

Buffer Request::ContentOf(const json& file) const {
  if (!file.contains("content")) throw StatementError("a file is a path, or an object with its content");
  return {file.contains("name") ? std::string(BytesOf(file.at("name"))) : "<buffer>",
          Bytes(nullptr, BytesOf(file.at("content")))};
}

// As the command line would have it. True is 1, as it must be for a macro, a symbol or an argument.
std::string Request::Spelling(const json& value, OptionType type) const {
  if (IsString(value)) {
    const std::string_view text = BytesOf(value);
    if (text.find('\0') != std::string_view::npos) throw StatementError("has a zero byte in it");
    return std::string(text);
  }
  if (!Suits(value, type)) throw StatementError(fmt::format("cannot take {:.100}", value.dump(-1, ' ', true)));
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  return value.dump();
}

CallerArray Request::ArrayOf(const json& array) const {
  for (const auto& item : array.items()) {
    if (item.key() != "array" && item.key() != "type" && item.key() != "writable")
      throw StatementError(fmt::format("an array has no key '{}'", item.key()));
  }
  if (array.at("array").is_string()) throw StatementError("an array's bytes must be attached");
  const std::string_view bytes = BytesOf(array.at("array"));
  // Only the caller's word that it is writable lets a kernel write it.
  return {{reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()},
          array.contains("type") ? std::string(BytesOf(array.at("type"))) : "",
          array.value("writable", false)};
}

OptionValue Request::Setting(const json& name, const json& value, OptionType type) const {
  const bool is_offset = name.is_number_unsigned() && type != OptionType::kMacros;
  const std::string spelt = is_offset ? name.dump() : Spelling(name, OptionType::kText);
  if (spelt.empty() || spelt.find('=') != std::string::npos)
    throw StatementError(fmt::format("cannot take the name '{}'", spelt));
  if (type == OptionType::kBuffers && value.contains("array")) return {spelt, {}, ArrayOf(value)};
  return {spelt + "=" + Spelling(value, type == OptionType::kBuffers ? OptionType::kText : type)};
}

std::vector<OptionValue> Request::ValuesOf(const json& given, OptionType type) const {
  // An empty string is as good as none, since that is what a struct's field starts as.
  const bool is_unset = type == OptionType::kText && IsString(given) && BytesOf(given).empty();
  if (given.is_null() || is_unset) return {};
  if (type == OptionType::kFile) {
    const std::optional<std::string> path = PathIn(given);
    const Buffer file = path ? ValueOf(LoadBuffer(*path)) : ContentOf(given);
    return {OptionValue{file.path, file.bytes}};
  }
  std::vector<OptionValue> values;
  if (TakesSettings(type) && given.is_object() && !IsString(given)) {
    for (const auto& item : given.items()) values.push_back(Setting(item.key(), item.value(), type));
    return values;
  }
  // NAME=VALUE as a whole is a string.
  const OptionType whole = TakesSettings(type) ? OptionType::kText : type;
  if (!TakesList(type) || !given.is_array()) return {OptionValue{Spelling(given, whole)}};
  for (const json& item : given) {
    const bool is_pair = TakesSettings(type) && item.is_array() && item.size() == 2;
    values.push_back(is_pair ? Setting(item[0], item[1], type) : OptionValue{Spelling(item, whole)});
  }
  if (type != OptionType::kSizes) return values;
  std::string sizes;
  for (const OptionValue& size : values) sizes += (&size == values.data() ? "" : ",") + size.text;
  return {OptionValue{sizes}};
}

void Request::Set(const OptionRow& row, const json& given, Options& options) const {
  try {
    for (const OptionValue& value : ValuesOf(given, row.type)) row.Set(options, value);
  } catch (const StatementError& error) {
    throw StatementError(fmt::format("an option is wrong: {}: {}", row.name, error.what()));
  }
}

}  // namespace wavecnt::inline library
