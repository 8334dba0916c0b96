// The lines of HIP, Triton or other source that instructions were compiled from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecnt {

struct Origin {
  std::string path;
  uint32_t line = 0;
  uint32_t column = 0;  // 0 if it is not known.
};

// What .file and .loc say. Operands that it cannot read say nothing, since they do not change the code.
class Origins {
 public:
  void AddFile(std::string_view operands);
  void AddLocation(std::string_view operands, uint64_t address);

  // Call it once, before At.
  void Finish();

  // A location holds until the next, but not past `floor`, the start of the function.
  std::optional<Origin> At(uint64_t address, uint64_t floor) const;

 private:
  struct Mark {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t column;
  };

  std::map<uint32_t, std::string> files_;
  std::vector<Mark> marks_;
};

}  // namespace wavecnt
