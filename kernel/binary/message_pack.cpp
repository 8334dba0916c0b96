#include "kernel/binary/message_pack.h"

#include <llvm/BinaryFormat/MsgPackReader.h>

#include <vector>

#include "kernel/binary/elf.h"

namespace wavecnt::inline kernel {
namespace {

namespace msgpack = llvm::msgpack;

constexpr size_t kDeepestDocument = 32;

msgpack::Object Next(msgpack::Reader& reader) {
  msgpack::Object object;
  if (!Require(reader.read(object))) throw StatementError("is cut short or damaged: its MessagePack does not end");
  return object;
}

bool IsText(const msgpack::Object& object) {
  return object.Kind == msgpack::Type::String || object.Kind == msgpack::Type::Binary;
}

void Walk(const msgpack::Object& object, msgpack::Reader& reader, std::vector<PackedKey>& keys,
          const PackedVisitor& visit) {
  if (IsText(object)) return visit(keys, {object.Raw});
  if (object.Kind == msgpack::Type::UInt) return visit(keys, {{}, object.UInt});
  if (object.Kind == msgpack::Type::Int) return visit(keys, {{}, static_cast<uint64_t>(object.Int)});
  if (object.Kind != msgpack::Type::Map && object.Kind != msgpack::Type::Array) return;
  if (keys.size() == kDeepestDocument) throw StatementError("is damaged: its MessagePack nests too deeply");
  for (uint64_t index = 0; index < object.Length; ++index) {
    keys.push_back({{}, index});
    if (object.Kind == msgpack::Type::Map) {
      const msgpack::Object key = Next(reader);
      if (!IsText(key)) throw StatementError("is damaged: a key in its MessagePack is no string");
      keys.back().name = key.Raw;
    }
    Walk(Next(reader), reader, keys, visit);
    keys.pop_back();
  }
}

}  // namespace

void ForEachPackedValue(std::string_view bytes, const PackedVisitor& visit) {
  msgpack::Reader reader{llvm::StringRef(bytes)};
  std::vector<PackedKey> keys;
  Walk(Next(reader), reader, keys, visit);
}

void ForEachPackedValueOfAll(std::string_view bytes, const PackedVisitor& visit) {
  msgpack::Reader reader{llvm::StringRef(bytes)};
  std::vector<PackedKey> keys(1);
  for (msgpack::Object object; Require(reader.read(object)); ++keys.front().index) Walk(object, reader, keys, visit);
}

bool IsPlainMessagePack(std::string_view bytes) {
  using enum msgpack::Type;
  try {
    ForEachPackedValue(bytes, [](std::span<const PackedKey> /*keys*/, const PackedValue& /*value*/) {});
    msgpack::Reader reader{llvm::StringRef(bytes)};
    for (msgpack::Object object; Require(reader.read(object));) {
      if (object.Kind == Binary || object.Kind == Extension || object.Kind == Float || object.Kind == Nil) return false;
    }
    return true;
  } catch (const StatementError&) {
    return false;
  }
}

}  // namespace wavecnt::inline kernel
