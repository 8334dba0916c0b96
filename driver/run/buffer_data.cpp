#include "driver/run/buffer_data.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "driver/run/made_up_data.h"
#include "support/random.h"
#include "support/scan.h"
#include "support/stop_request.h"

namespace wavecnt::inline driver {
namespace {

constexpr size_t kReadChunkBytes = size_t{1} << 20;
constexpr uint64_t kRandomIntegers = 128;  // Every integer type holds them.
constexpr uint64_t kRandomSteps = uint64_t{1} << 53;

// "zeros:BYTES", "zeros:TYPE:COUNT" or "random:TYPE:COUNT". A count may be a shape, as 64x32.
struct GeneratedSource {
  bool is_random = false;
  const ElementType* type = nullptr;
  std::vector<uint64_t> shape;
};

bool IsGeneratedSource(std::string_view source) {
  return source.starts_with("zeros:") || source.starts_with("random:");
}

GeneratedSource ParseGeneratedSource(std::string_view source) {
  const auto malformed = [&] {
    return StatementError(fmt::format("'{}' is not as zeros:4096, zeros:f32:1024 or random:f16:64x32 is", source));
  };
  std::string_view rest = source;
  GeneratedSource generated;
  generated.is_random = TakeUntil(rest, ':') == "random";
  if (rest.find(':') != std::string_view::npos) {
    const std::string_view name = TakeUntil(rest, ':');
    generated.type = FindElementType(name);
    if (generated.type == nullptr)
      throw StatementError(fmt::format("no type is named '{}'; there are {}", name, ElementTypeNames()));
  }
  if (rest.empty() || rest.ends_with('x') || (generated.is_random && generated.type == nullptr)) throw malformed();
  const char separator = rest.starts_with("0x") ? ':' : 'x';
  while (!rest.empty()) {
    const int64_t size = ParseInteger(TakeUntil(rest, separator)).value_or(-1);
    if (size < 0 || generated.shape.size() == 32) throw malformed();
    generated.shape.push_back(static_cast<uint64_t>(size));
  }
  return generated;
}

void FillRandomly(const ElementType& type, uint64_t seed, std::span<uint8_t> bytes) {
  Random random(Mix(seed + 1));
  const uint64_t integers = type.name == "bool" ? 2 : kRandomIntegers;
  for (size_t at = 0; at < bytes.size(); at += type.bytes) {
    if (at % kReadChunkBytes == 0) ThrowIfStopped();
    if (type.is_float()) {
      type.Write(2 * static_cast<double>(random.Below(kRandomSteps)) / kRandomSteps - 1, &bytes[at]);
    } else {
      bytes[at] = static_cast<uint8_t>(random.Below(integers));
    }
  }
}

// Returns how many there were.
size_t AppendFromFile(std::istream& file, size_t count, std::vector<uint8_t>& bytes) {
  ThrowIfStopped();
  const size_t start = bytes.size();
  bytes.resize(start + count);
  file.read(reinterpret_cast<char*>(bytes.data() + start), static_cast<std::streamsize>(count));
  if (file.bad()) throw StatementError("cannot be read: " + std::generic_category().message(errno));
  bytes.resize(start + static_cast<size_t>(file.gcount()));
  return bytes.size() - start;
}

// As raw bytes, these would run, and give nonsense.
void RefuseOtherArrayFormats(const std::string& path, std::string_view start) {
  const std::string extension = Lowercase(std::filesystem::path(path).extension().string());
  const bool is_zip = start.starts_with("PK\3\4");
  if (extension == ".npz" || extension == ".safetensors" || (is_zip && (extension == ".pt" || extension == ".pth")))
    throw StatementError("is an archive of arrays; save the one that is meant with numpy.save");
  if (extension == ".npy") throw StatementError("is named as a .npy file, and does not start as one");
}

NpyLayout FlatLayout(const ElementType* type, size_t bytes) {
  return type == nullptr ? NpyLayout{"|u1", {bytes}} : NpyLayout{std::string(type->npy), {bytes / type->bytes}};
}

}  // namespace

std::string SourcePathOf(const BufferSetting& setting) {
  return setting.array || IsGeneratedSource(setting.source) || ParseMadeUpSource(setting.source) ? "" : setting.source;
}

BufferSetting ParseBufferSetting(std::string_view text) {
  std::string_view source = text;
  const std::string_view name = TakeUntil(source, '=');
  if (name.empty() || source.empty()) {
    throw StatementError(fmt::format(
        "'{}' does not give an argument memory, as a=a.npy, 16=zeros:4096 or b=random:f32:1024 does", text));
  }
  if (IsGeneratedSource(source)) ParseGeneratedSource(source);
  ParseMadeUpSource(source);
  return {std::string(name), std::string(source)};
}

void BufferLoader::Claim(uint64_t bytes) {
  if (bytes > most_bytes_ - claimed_) {
    throw StatementError(
        fmt::format("takes the buffers past the limit of {} bytes; raise it with --max-memory", most_bytes_));
  }
  claimed_ += bytes;
}

BufferData BufferLoader::Load(const BufferSetting& setting, uint32_t offset) {
  BufferData data;
  if (const std::optional<CallerArray>& array = setting.array) {
    Claim(array->bytes.size());
    data.type = FindElementType(array->type);
    if (data.type == nullptr && !array->type.empty())
      throw StatementError(fmt::format("has the type '{}', which is none of {}", array->type, ElementTypeNames()));
    if (array->is_writable) {
      data.lent = array->bytes;
    } else {
      data.owned.assign(array->bytes.begin(), array->bytes.end());
    }
    data.layout = FlatLayout(data.type, array->bytes.size());
  } else if (IsGeneratedSource(setting.source)) {
    const GeneratedSource generated = ParseGeneratedSource(setting.source);
    const uint64_t bytes = BytesOfShape(generated.shape, generated.type == nullptr ? 1 : generated.type->bytes);
    Claim(bytes);
    data.type = generated.type;
    data.layout = {FlatLayout(data.type, 0).dtype, generated.shape};
    data.owned.resize(bytes);
    if (generated.is_random) FillRandomly(*data.type, offset, data.owned);
  } else if (ParseMadeUpSource(setting.source)) {
    throw StatementError("is only for run; give a file, or zeros: or random: with a size");
  } else {
    try {
      data = ReadFile(setting.source);
    } catch (const StatementError& error) {
      throw InputError(setting.source, 0, error.what());
    }
  }
  return data;
}

BufferData BufferLoader::ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw StatementError("cannot be read: " + std::generic_category().message(errno));
  BufferData data;
  AppendFromFile(file, kNpyMagic.size(), data.owned);
  const std::string start(data.owned.begin(), data.owned.end());
  if (start == kNpyMagic) return ReadNpy(file);
  RefuseOtherArrayFormats(path, start);
  // A pipe has no size, and is held against the limit as it is read.
  std::error_code has_no_size;
  const uintmax_t size = std::filesystem::file_size(path, has_no_size);
  uint64_t own = std::max<uint64_t>(has_no_size ? 0 : size, start.size());
  Claim(own);
  data.owned.reserve(own + kReadChunkBytes);
  while (AppendFromFile(file, kReadChunkBytes, data.owned) > 0) {
    const uint64_t more = std::max<uint64_t>(data.owned.size(), own) - own;
    Claim(more);
    own += more;
  }
  data.layout = FlatLayout(nullptr, data.owned.size());
  return data;
}

BufferData BufferLoader::ReadNpy(std::istream& file) {
  const NpyHeader header = ReadNpyHeader(file);
  Claim(header.data_bytes);
  BufferData data = {{}, {}, header.type, header.layout};
  data.owned.reserve(header.data_bytes);
  while (const uint64_t left = header.data_bytes - data.owned.size()) {
    if (AppendFromFile(file, std::min<uint64_t>(left, kReadChunkBytes), data.owned) > 0) continue;
    throw StatementError(fmt::format("is cut short: its header promises {} bytes of data, and it has {}",
                                     header.data_bytes, data.owned.size()));
  }
  if (file.peek() != std::istream::traits_type::eof())
    throw StatementError("has more bytes after its array, as if several had been saved to it");
  return data;
}

}  // namespace wavecnt::inline driver
