#include "kernel/text/macro.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernel/input_error.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr size_t kMaxLineBytes = size_t{1} << 20;

bool StartsWithOperator(std::string_view text) {
  return !text.empty() && std::string_view("+-~/*=|^&!<>").find(text.front()) != std::string_view::npos;
}

void SkipSeparator(std::string_view& text) {
  text = TrimLeft(text);
  if (text.starts_with(',')) text = TrimLeft(text.substr(1));
}

// An argument ends at a comma or at space, unless that is inside parentheses or beside an operator.
std::string TakePlainArgument(std::string_view& text) {
  std::string value;
  int depth = 0;
  while (!text.empty()) {
    if (depth == 0) {
      const bool spaced = IsSpace(text.front());
      text = TrimLeft(text);
      if (StartsWithOperator(text)) {
        value += text.front();
        text = TrimLeft(text.substr(1));
        continue;
      }
      if (spaced || text.starts_with(',')) break;
    }
    const size_t length = text.front() == '"' ? QuotedLength(text) : std::max<size_t>(CharacterLength(text), 1);
    if (text.front() == '(') ++depth;
    if (text.front() == ')' && depth > 0) --depth;
    value += Unquoted(text.substr(0, length));
    text.remove_prefix(length);
  }
  if (depth != 0) throw StatementError("unbalanced parentheses in a macro argument");
  return value;
}

std::string TakeArgument(std::string_view& text, Symbols* alternate) {
  if (alternate != nullptr && text.starts_with('%')) {
    text = TrimLeft(text.substr(1));
    return std::to_string(alternate->Evaluate(TakePlainArgument(text)));
  }
  if (alternate == nullptr || !text.starts_with('<') || text.find('>') == std::string_view::npos) {
    return TakePlainArgument(text);
  }
  std::string value;
  size_t at = 1;
  for (; at < text.size() && text[at] != '>'; ++at) {
    if (text[at] == '!' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  text.remove_prefix(std::min(text.size(), at + 1));
  return value;
}

// Removes "name =" and returns the name, if the argument is given by keyword.
std::string_view TakeKeyword(std::string_view& text) {
  const std::string_view name = LeadingName(text);
  const std::string_view rest = TrimLeft(text.substr(name.size()));
  if (name.empty() || !rest.starts_with('=') || rest.starts_with("==")) return {};
  text = TrimLeft(rest.substr(1));
  return name;
}

}  // namespace

void Substitution::Apply(std::string_view text, std::string& result) const {
  result.clear();
  while (!text.empty()) {
    if (result.size() > kMaxLineBytes) throw StatementError("a line expands to more than 1 MiB");
    if (text.starts_with("\\@") || text.starts_with("\\+")) {
      result += std::to_string(text[1] == '@' ? macros_expanded : repetition);
      text.remove_prefix(2);
      continue;
    }
    if (text.starts_with("\\()")) {
      text.remove_prefix(3);
      continue;
    }
    const size_t backslash = text.front() == '\\' ? 1 : 0;
    const std::string_view name = LeadingName(text.substr(backslash));
    const size_t length = std::max<size_t>(1, backslash + name.size());
    const auto binding =
        backslash > 0 || alternate ? std::ranges::find(bindings, name, &Binding::name) : bindings.end();
    const bool bound = binding != bindings.end();
    result += bound ? std::string_view(binding->value) : text.substr(0, length);
    text.remove_prefix(length);
    if (bound && alternate && text.starts_with('&')) text.remove_prefix(1);
  }
}

std::vector<MacroParameter> ParseMacroParameters(std::string_view text) {
  std::vector<MacroParameter> parameters;
  for (SkipSeparator(text); !text.empty(); SkipSeparator(text)) {
    MacroParameter& parameter = parameters.emplace_back();
    parameter.name = LeadingName(text);
    if (parameter.name.empty()) throw StatementError(fmt::format("expected a parameter's name at '{}'", text));
    text = TrimLeft(text.substr(parameter.name.size()));
    if (text.starts_with(':')) {
      text = TrimLeft(text.substr(1));
      const std::string_view qualifier = LeadingName(text);
      parameter.required = qualifier == "req";
      parameter.takes_rest = qualifier == "vararg";
      if (!parameter.required && !parameter.takes_rest) {
        throw StatementError(fmt::format("a parameter can be req or vararg, not '{}'", qualifier));
      }
      text = TrimLeft(text.substr(qualifier.size()));
    }
    if (text.starts_with('=')) {
      text = TrimLeft(text.substr(1));
      parameter.default_value = TakePlainArgument(text);
    }
  }
  return parameters;
}

std::vector<Binding> BindMacroArguments(const std::vector<MacroParameter>& parameters, std::string_view text,
                                        Symbols* alternate) {
  std::vector<Binding> bindings;
  bindings.reserve(parameters.size());
  for (const MacroParameter& parameter : parameters) bindings.push_back({parameter.name, ""});
  // A macro with no parameters takes any arguments and ignores them.
  for (size_t position = 0; !text.empty() && !parameters.empty(); ++position, SkipSeparator(text)) {
    size_t index = position;
    if (const std::string_view keyword = TakeKeyword(text); !keyword.empty()) {
      index = static_cast<size_t>(std::ranges::find(bindings, keyword, &Binding::name) - bindings.begin());
      if (index == bindings.size()) throw StatementError(fmt::format("the macro has no parameter '{}'", keyword));
    }
    if (index >= parameters.size()) throw StatementError("too many arguments for the macro");
    bindings[index].value =
        parameters[index].takes_rest ? std::string(std::exchange(text, {})) : TakeArgument(text, alternate);
  }
  for (size_t index = 0; index < parameters.size(); ++index) {
    if (!bindings[index].value.empty()) continue;
    if (parameters[index].required) {
      throw StatementError(fmt::format("the macro needs a value for '{}'", parameters[index].name));
    }
    bindings[index].value = parameters[index].default_value;
  }
  return bindings;
}

std::vector<std::string> SplitMacroArguments(std::string_view text, Symbols* alternate) {
  std::vector<std::string> values;
  for (text = TrimLeft(text); !text.empty(); SkipSeparator(text)) values.push_back(TakeArgument(text, alternate));
  return values;
}

}  // namespace wavecnt::inline kernel
