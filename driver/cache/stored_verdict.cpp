#include "driver/cache/stored_verdict.h"

#include <nlohmann/json.hpp>

#include <concepts>
#include <tuple>

namespace wavecnt::inline driver {
namespace {

using nlohmann::json;

template <typename Value, typename Struct>
concept Is = std::same_as<std::remove_const_t<Value>, Struct>;

// Each struct is taken apart by a structured binding, so that a new field does not compile until it is listed here.
#define WAVECNT_STORED(Struct, ...)       \
  auto FieldsOf(Is<Struct> auto& whole) { \
    auto& [__VA_ARGS__] = whole;          \
    return std::tie(__VA_ARGS__);         \
  }

WAVECNT_STORED(SourceLine, path, line, column)
WAVECNT_STORED(Remark, path, line, column, message, address, instruction, is_decoded, origin)
WAVECNT_STORED(TextPosition, line, column)
WAVECNT_STORED(TextEdit, begin, end, text)
WAVECNT_STORED(RouteStretch, first_line, last_line, first_address, last_address)
WAVECNT_STORED(Cost, cycles, per_iteration)
WAVECNT_STORED(ShowingRun, options, workgroup, made_up)
WAVECNT_STORED(ReportedFinding, rule, severity, evidence, hazard, function, place, offset, source_line, highlight_begin,
               highlight_length, neighbours, expansions, producer, route, cycles_apart, margin_cycles, fix, help, edits,
               cost, shown_by, input, is_masked)
WAVECNT_STORED(LdsCoverage::Assumption, function, kind, reason, help)
WAVECNT_STORED(LdsCoverage, accesses, resolved, assumptions)
WAVECNT_STORED(ArgumentFits, fitted, errors)
WAVECNT_STORED(MemberVerdict, report, fits, has_functions)

#undef WAVECNT_STORED

auto FieldsOf(Is<Origin> auto& origin) { return std::tie(origin.path, origin.line, origin.column, origin.inlined_at); }

// The field `run` is not stored: only `wavecnt run` fills it in, and that uses no cache.
auto FieldsOf(Is<FileReport> auto& report) {
  auto& [path, object, target, is_binary, functions, instructions, unreached, lds, findings, baselined, disputed, notes,
         run] = report;
  return std::tie(path, object, target, is_binary, functions, instructions, unreached, lds, findings, baselined,
                  disputed, notes);
}

template <typename Value>
concept HasFields = requires(Value value) { FieldsOf(value); };
template <typename Value>
concept IsOptional = Is<Value, std::optional<typename Value::value_type>>;
template <typename Value>
concept IsVector = Is<Value, std::vector<typename Value::value_type>>;

template <typename Value>
json Stored(const Value& value) {
  if constexpr (HasFields<Value>) {
    return std::apply([](const auto&... fields) { return json::array_t{Stored(fields)...}; }, FieldsOf(value));
  } else if constexpr (IsOptional<Value>) {
    return value ? Stored(*value) : json();
  } else if constexpr (IsVector<Value>) {
    json::array_t elements;
    for (const auto& element : value) elements.push_back(Stored(element));
    return elements;
  } else {
    return value;
  }
}

template <typename Value>
void Restore(const json& stored, Value& value) {
  if constexpr (HasFields<Value>) {
    size_t index = 0;
    std::apply([&](auto&... fields) { (Restore(stored.at(index++), fields), ...); }, FieldsOf(value));
  } else if constexpr (IsOptional<Value>) {
    if (!stored.is_null()) Restore(stored, value.emplace());
  } else if constexpr (IsVector<Value>) {
    for (const json& element : stored) Restore(element, value.emplace_back());
  } else {
    stored.get_to(value);
  }
}

}  // namespace

// Unlike JSON's text, MessagePack holds a name that is not UTF-8.
std::string EncodeVerdict(const MemberVerdict& verdict) {
  std::string bytes;
  json::to_msgpack(Stored(verdict), bytes);
  return bytes;
}

std::optional<MemberVerdict> DecodeVerdict(std::string_view bytes) {
  try {
    MemberVerdict verdict;
    Restore(json::from_msgpack(bytes), verdict);
    return verdict;
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace wavecnt::inline driver
