// A value that never changes, and whose copies share one allocation.
#pragma once

#include <memory>

namespace wavecnt::inline support {

template <typename T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(const T& value) : value_(value == kDefault ? nullptr : std::make_shared<const T>(value)) {}

  const T& operator*() const { return value_ == nullptr ? kDefault : *value_; }
  const T* operator->() const { return &**this; }
  bool operator==(const Shared& other) const { return **this == *other; }

 private:
  static constexpr T kDefault = {};

  std::shared_ptr<const T> value_;
};

}  // namespace wavecnt::inline support
