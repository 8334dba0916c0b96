#include "emulator/alu/row.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace wavecnt::inline emulator {

AluRow AluRow::With(EnumSet<RowTrait> more) const {
  AluRow row = *this;
  row.traits |= more;
  return row;
}

AluRow AluRow::Setting(uint32_t bits) const {
  AluRow row = *this;
  row.setting = bits;
  return row;
}

AluRow AluRow::Reading(AluType type, size_t count) const {
  AluRow row = *this;
  std::replace(row.sources.begin(), row.sources.begin() + count, AluType::kF32, type);
  return row;
}

AluRow AluRow::Giving(AluType type) const {
  AluRow row = *this;
  if (IsFloatType(computed)) row.result = type;
  return row;
}

void RowTable::Add(std::string_view names, const AluRow& row, std::string_view type) {
  const std::string spelled = absl::StrReplaceAll(std::string(names), {{"#", std::string(type)}});
  for (const auto name : absl::StrSplit(spelled, ' ')) rows_.insert_or_assign(std::string(name), row);
}

const AluRow* RowTable::Find(std::string_view name) const {
  const auto found = rows_.find(std::string(name));
  return found == rows_.end() ? nullptr : &found->second;
}

const AluRow* FindRow(std::string_view name) {
  static const RowTable table = [] {
    RowTable rows;
    for (const auto add :
         {AddIntegerRows, AddBitRows, AddFloatRows, AddMathRows, AddComparisonRows, AddConversionRows, AddDotRows})
      add(rows);
    return rows;
  }();
  return table.Find(name);
}

}  // namespace wavecnt::inline emulator
