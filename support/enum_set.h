// A set of enumerators in one machine word.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace wavecnt::inline support {

template <typename Enum>
constexpr size_t Index(Enum value) {
  return static_cast<size_t>(value);
}

template <typename Enum>
class EnumSet {
 public:
  class Iterator {
   public:
    constexpr explicit Iterator(uint64_t rest) : rest_(rest) {}
    constexpr Enum operator*() const { return static_cast<Enum>(std::countr_zero(rest_)); }
    constexpr void operator++() { rest_ &= rest_ - 1; }
    constexpr bool operator==(const Iterator&) const = default;

   private:
    uint64_t rest_;
  };

  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) Add(value);
  }

  // Every enumerator from `first` to `last`, both included.
  static constexpr EnumSet Range(Enum first, Enum last) { return FromBits((Bit(last) - Bit(first)) | Bit(last)); }

  constexpr bool Has(Enum value) const { return (bits_ & Bit(value)) != 0; }
  constexpr bool HasAny(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool HasAll(EnumSet other) const { return (bits_ & other.bits_) == other.bits_; }
  constexpr int size() const { return std::popcount(bits_); }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void Add(Enum value) { bits_ |= Bit(value); }
  constexpr void AddIf(bool condition, Enum value) { bits_ |= condition ? Bit(value) : 0; }
  constexpr void Remove(Enum value) { bits_ &= ~Bit(value); }

  constexpr EnumSet operator|(EnumSet other) const { return FromBits(bits_ | other.bits_); }
  constexpr EnumSet operator&(EnumSet other) const { return FromBits(bits_ & other.bits_); }
  constexpr EnumSet operator-(EnumSet other) const { return FromBits(bits_ & ~other.bits_); }
  constexpr void operator|=(EnumSet other) { bits_ |= other.bits_; }
  constexpr bool operator==(const EnumSet&) const = default;

  constexpr Iterator begin() const { return Iterator(bits_); }
  constexpr Iterator end() const { return Iterator(0); }

 private:
  static constexpr uint64_t Bit(Enum value) { return uint64_t{1} << Index(value); }
  static constexpr EnumSet FromBits(uint64_t bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  uint64_t bits_ = 0;
};

}  // namespace wavecnt::inline support
