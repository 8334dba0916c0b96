#include "kernel/source.h"

#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

[[noreturn]] void ThrowUnreadable(const std::string& path) {
  throw InputError(path, 0, "cannot be read: " + std::generic_category().message(errno));
}

[[noreturn]] void ThrowTooLarge(const std::string& path) {
  throw InputError(path, 0, "is larger than the limit of 1 GiB");
}

}  // namespace

std::string ReadFileBytes(const std::string& path) {
  const std::unique_ptr<std::FILE, FileCloser> owned(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* file = path == "-" ? stdin : owned.get();
  if (file == nullptr) ThrowUnreadable(path);
  std::string bytes;
  std::error_code has_no_size;
  if (const uintmax_t size = std::filesystem::file_size(path, has_no_size); file != stdin && !has_no_size) {
    if (size > kMaxFileBytes) ThrowTooLarge(path);
    bytes.reserve(size);
  }
  std::array<char, 1 << 14> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    if (bytes.size() + count > kMaxFileBytes) ThrowTooLarge(path);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file) != 0) ThrowUnreadable(path);
  return bytes;
}

SourceFile DecodeSource(std::string path, std::string bytes) {
  SourceFile file{.path = std::move(path), .text = {}};
  const llvm::ArrayRef<char> raw(bytes.data(), bytes.size());
  if (llvm::hasUTF16ByteOrderMark(raw)) {
    file.encoding = bytes[0] == '\xff' ? Encoding::kUtf16LittleEndian : Encoding::kUtf16BigEndian;
    if (bytes.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, file.text)) {
      throw InputError(file.path, 0, "starts as UTF-16 but is not valid UTF-16");
    }
  } else if (bytes.starts_with(kUtf8Mark)) {
    file.encoding = Encoding::kUtf8WithMark;
    file.text = bytes.substr(kUtf8Mark.size());
  } else {
    file.text = std::move(bytes);
  }
  if (file.text.find('\0') != std::string::npos) throw InputError(file.path, 0, "is binary data, not assembly text");
  return file;
}

std::string EncodeSource(std::string_view text, Encoding encoding) {
  if (encoding == Encoding::kBytes) return std::string(text);
  std::string marked = std::string(kUtf8Mark).append(text);
  if (encoding == Encoding::kUtf8WithMark) return marked;
  llvm::SmallVector<llvm::UTF16, 0> units;
  llvm::convertUTF8ToUTF16String(marked, units);
  const int first_shift = encoding == Encoding::kUtf16BigEndian ? 8 : 0;
  std::string bytes;
  for (const llvm::UTF16 unit : units) {
    bytes += static_cast<char>(unit >> first_shift);
    bytes += static_cast<char>(unit >> (8 - first_shift));
  }
  return bytes;
}

std::vector<std::string> Sources::Paths() const {
  std::vector<std::string> paths(files.size());
  std::ranges::transform(files, paths.begin(), &SourceFile::path);
  paths.insert(paths.end(), data_files.begin(), data_files.end());
  return paths;
}

std::string_view Sources::Line(SourceLocation location) const {
  const std::string_view text = files[location.file].text;
  const size_t begin = location.offset == 0 ? 0 : text.find_last_of("\r\n", location.offset - 1) + 1;
  return text.substr(begin, text.find_first_of("\r\n", begin) - begin);
}

std::string_view Sources::Statement(SourceLocation location) const {
  std::string_view rest = std::string_view(files[location.file].text).substr(location.offset);
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  for (;;) {
    rest = TrimLeft(rest);
    const size_t comment_end = rest.starts_with("/*") ? rest.find("*/") : std::string_view::npos;
    if (comment_end != std::string_view::npos) {
      rest.remove_prefix(comment_end + 2);
    } else if (const size_t label = LabelLength(rest); label > 0) {
      rest.remove_prefix(label);
    } else {
      break;
    }
  }
  // A block comment may stand between operands; only one that ends the statement is cut.
  size_t end = 0;
  for (size_t at = 0; at < rest.size();) {
    const size_t code_end = CodeEnd(rest, at);
    if (const size_t length = TrimRight(rest.substr(at, code_end - at)).size(); length > 0) end = at + length;
    const size_t close =
        rest.substr(code_end).starts_with("/*") ? rest.find("*/", code_end + 2) : std::string_view::npos;
    at = close == std::string_view::npos ? rest.size() : close + 2;
  }
  return rest.substr(0, end);
}

StatementExtent Sources::Extent(SourceLocation location) const {
  const std::string_view text = files[location.file].text;
  StatementExtent extent;
  extent.line_begin = static_cast<size_t>(Line(location).data() - text.data());
  extent.begin = extent.end = static_cast<size_t>(Statement(location).data() - text.data());
  std::string comments;
  for (size_t at = extent.begin;;) {
    const size_t code_end = CodeEnd(text, at);
    if (const std::string_view code = TrimRight(text.substr(at, code_end - at)); !code.empty()) {
      if (extent.code.empty()) extent.begin = at + code.size() - TrimLeft(code).size();
      extent.code.append(extent.code.empty() ? "" : " ").append(TrimLeft(code));
      extent.comments += std::exchange(comments, {});
      extent.end = at + code.size();
    }
    const size_t close =
        text.substr(code_end).starts_with("/*") ? text.find("*/", code_end + 2) : std::string_view::npos;
    if (close == std::string_view::npos) {
      extent.line_end = LineEnd(text, code_end);
      return extent;
    }
    at = close + 2;
    if (!extent.code.empty()) comments.append(" ").append(text.substr(code_end, at - code_end));
  }
}

uint32_t Sources::Column(SourceLocation location) const {
  return static_cast<uint32_t>(Statement(location).data() - Line(location).data()) + 1;
}

InputError Sources::Error(SourceLocation location, std::string_view message) const {
  const Expansion* outermost = nullptr;
  for (uint32_t at = location.expansion; at != 0; at = outermost->site.expansion) outermost = &expansions[at];
  if (outermost == nullptr) return {Path(location), location.line, message};
  return {
      Path(location), location.line,
      fmt::format("{} (within {} at {}:{})", message, outermost->name, Path(outermost->site), outermost->site.line)};
}

}  // namespace wavecnt::inline kernel
