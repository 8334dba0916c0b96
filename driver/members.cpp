#include "driver/members.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "analysis/load.h"
#include "kernel/binary/containers.h"
#include "kernel/binary/object_target.h"

namespace wavecnt {
namespace {

class BinaryWalk {
 public:
  BinaryWalk(const Buffer& input, const ReadOptions& options, Workers& workers, const MemberVisitor& visit)
      : input_(input), options_(options), workers_(workers), visit_(visit) {}

  size_t Run() {
    CheckListedTargets(options_.mcpu);
    if (IsThinArchive(input_.bytes.view()))
      throw UnreadGpuCode(input_.path, 0, "is a thin archive; check the objects that it names");
    const Packing packing = Unpack(input_.bytes);
    input_.bytes.Release();
    has_bitcode_ = lacks_some_ = packing.has_bitcode;
    workers_.ForEach(packing.parts.size(), [&](size_t index) {
      const Packed& part = packing.parts[index];
      const Member member = {{index, 0}, "", ShareOf(part, input_.bytes.view().size())};
      part.compressed ? VisitBundle(part, member) : VisitObject(part, member, std::to_string(index + 1));
      part.bytes.Release();
    });
    if (visited_ > 0) return visited_;
    if (!passed_over_.empty()) {
      throw NoGpuCode(input_.path, 0,
                      fmt::format("holds no code for {}, only for {}", options_.mcpu, fmt::join(passed_over_, ", ")));
    }
    if (has_bitcode_)
      throw UnreadGpuCode(input_.path, 0, "holds its GPU code as bitcode; check what it is linked into");
    throw NoGpuCode(input_.path, 0, "holds no AMD GPU code");
  }

 private:
  static double ShareOf(const Packed& part, size_t whole) {
    return static_cast<double>(part.bytes.view().size()) / static_cast<double>(whole);
  }

  void VisitBundle(const Packed& bundle, const Member& member) {
    const absl::StatusOr<Packing> packing = AsStatus(input_.path, [&] { return Decompress(bundle); });
    if (!packing.ok()) return Visit(member, packing.status());
    if (packing->has_bitcode) has_bitcode_ = true;
    const std::vector<Packed>& parts = packing->parts;
    workers_.ForEach(parts.size(), [&](size_t index) {
      VisitObject(
          parts[index],
          {{member.order.first, index}, "", member.share / static_cast<double>(parts.size()), "", packing->has_bitcode},
          fmt::format("{}.{}", member.order.first + 1, index + 1));
    });
  }

  void VisitObject(const Packed& object, Member member, const std::string& number) {
    const absl::StatusOr<std::string> target = AsStatus(input_.path, [&] { return TargetIdOf(object.bytes.view()); });
    if (!target.ok()) return Visit(member, target.status());
    if (!SelectsTarget(options_.mcpu, *target)) {
      const std::scoped_lock lock(mutex_);
      passed_over_.insert(*target);
      return;
    }
    member.target_id = *target;
    if (object.bytes.view().data() != input_.bytes.view().data()) {
      member.name =
          fmt::format("code object {}{}{}, {}", number, object.member.empty() ? "" : " in ", object.member, *target);
    }
    Visit(member,
          AsStatus(input_.path, [&] { return ReadCodeObject(input_.path, member.name, object.bytes, options_); }));
  }

  void Visit(Member member, absl::StatusOr<std::vector<Program>> read) {
    ++visited_;
    member.is_beside_bitcode = member.is_beside_bitcode || lacks_some_;
    visit_(member, std::move(read));
  }

  const Buffer& input_;
  const ReadOptions& options_;
  Workers& workers_;
  const MemberVisitor& visit_;
  std::atomic<size_t> visited_ = 0;
  std::atomic<bool> has_bitcode_ = false;
  bool lacks_some_ = false;  // Known before any thread starts, so that notes do not depend on their order.
  std::mutex mutex_;
  std::set<std::string> passed_over_;
};

}  // namespace

size_t ForEachMember(const Buffer& input, const ReadOptions& options, Workers& workers, const MemberVisitor& visit) {
  if (IsBinary(input.bytes.view())) return BinaryWalk(input, options, workers, visit).Run();
  std::vector<Program> programs;
  programs.push_back(ReadProgram(Decode(input), options));
  visit({}, std::move(programs));
  return 1;
}

}  // namespace wavecnt
