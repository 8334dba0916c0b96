// Bytes that never change, and that live as long as any part of them is held.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

class Bytes {
 public:
  Bytes() = default;
  Bytes(std::string bytes);  // NOLINT(google-explicit-constructor)
  Bytes(std::shared_ptr<const void> owner, std::string_view view) : owner_(std::move(owner)), view_(view) {}

  // "-" is standard input. A large binary is mapped, not read, and so has no limit on its size. Throws InputError.
  static Bytes OfFile(const std::string& path);

  std::string_view view() const { return view_; }

  // `part` must lie within view().
  Bytes Part(std::string_view part) const;

  // Lets the system take back the pages of a mapped file. They can still be read.
  void Release() const;

 private:
  std::shared_ptr<const void> owner_;
  std::string_view view_;
  bool mapped_ = false;
};

}  // namespace wavecnt::inline kernel
