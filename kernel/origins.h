// The lines of HIP, Triton or other source that instructions were compiled from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wavecnt::inline kernel {

inline constexpr size_t kMostInlinedCalls = 64;

struct SourceLine {
  std::string path;
  uint32_t line = 0;
  uint32_t column = 0;  // 0 if it is not known.

  auto operator<=>(const SourceLine&) const = default;
};

struct Origin : SourceLine {
  std::vector<SourceLine> inlined_at = {};  // The innermost call first.
};

// What .file and .loc say. Operands that it cannot read say nothing, since they do not change the code.
class Origins {
 public:
  void AddFile(std::string_view operands);
  // LLVM's comment gives the inlined calls, as in "wait.h:6:3 @[ gemm.hip:19:11 ]".
  void AddLocation(std::string_view operands, std::string_view comment, uint64_t address);
  // LLVM puts a comment on each side of inline assembly.
  void AddComment(std::string_view comment, uint64_t address);

  // Call it once, before At.
  void Finish();

  // A location holds until the next, but not past `floor`, the start of the function.
  std::optional<Origin> At(uint64_t address, uint64_t floor) const;
  bool IsInlineAssembly(uint64_t address) const;

 private:
  struct Mark {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t calls;  // An index into `calls_`.
  };

  std::vector<SourceLine> ParseCalls(std::string_view text) const;

  std::map<uint32_t, std::string> files_;
  std::map<std::string, std::string, std::less<>> paths_;  // By the name that a comment gives.
  std::vector<std::string> calls_{1};
  std::map<uint64_t, bool> is_inline_from_;
  std::vector<Mark> marks_;
};

}  // namespace wavecnt::inline kernel
