// Reads a request's JSON: its options, by the driver's table, and its inputs.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "driver/option_table.h"
#include "wavecnt/call.h"

namespace wavecnt::inline library {

// All of it throws StatementError, InputError or nlohmann_json's own errors.
class Request {
 public:
  // The attached bytes must outlive it, and what it gives.
  Request(std::string_view text, std::span<const wavecnt_bytes> attached);

  std::string command() const;
  // Whether the result is to have only what the C++ structs hold.
  bool is_brief() const;

  Options OptionsFor(Job job) const;

  size_t CountInputs() const;
  // Empty if the input comes with its content.
  std::optional<std::string> PathOf(size_t input) const;
  // A folder of Triton's stands for its one kernel.
  Buffer Input(size_t input) const;

 private:
  std::string_view BytesOf(const nlohmann::json& string) const;
  std::optional<std::string> PathIn(const nlohmann::json& file) const;
  Buffer ContentOf(const nlohmann::json& file) const;
  std::string Spelling(const nlohmann::json& value, OptionType type) const;
  CallerArray ArrayOf(const nlohmann::json& array) const;
  OptionValue Setting(const nlohmann::json& name, const nlohmann::json& value, OptionType type) const;
  std::vector<OptionValue> ValuesOf(const nlohmann::json& given, OptionType type) const;
  void Set(const OptionRow& row, const nlohmann::json& given, Options& options) const;

  nlohmann::json json_;
  std::span<const wavecnt_bytes> attached_;
};

}  // namespace wavecnt::inline library
