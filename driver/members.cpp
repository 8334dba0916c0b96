#include "driver/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "analysis/load.h"
#include "driver/archived_text.h"
#include "driver/text_members.h"
#include "driver/triton_cache.h"
#include "kernel/binary/containers.h"
#include "kernel/binary/kpack.h"
#include "kernel/binary/object_target.h"
#include "kernel/text/target_choice.h"

namespace wavecnt::inline driver {
namespace {

// Enough for a wheel in a wheel, with a kpack archive of compressed bundles.
constexpr size_t kDeepestCompression = 4;
// Larger parts are inflated one at a time.
constexpr uint64_t kMostSharedBytes = uint64_t{256} << 20;
// What any input may inflate to, however small it is.
constexpr uint64_t kFreeBytes = uint64_t{4} << 30;

class BinaryWalk {
 public:
  BinaryWalk(const Buffer& input, const ReadOptions& options, Workers& workers, const MemberVisitor& visit,
             const MemberRecall& recall)
      : input_(input), options_(options), workers_(workers), visit_(visit), recall_(recall) {}

  size_t Run() {
    CheckListedTargets(options_.mcpu);
    if (IsThinArchive(input_.bytes.view()))
      throw UnreadGpuCode(input_.path, 0, "is a thin archive; check the objects that it names");
    Packing packing = Unpack(input_.bytes);
    input_.bytes.Release();
    Allow(input_.bytes);
    for (const KpackReference& reference : std::vector(packing.references)) AddArchives(reference, packing);
    VisitParts(packing, {}, "");
    const std::set<std::string> remarks = Remarks();
    if (visited_ > 0) {
      size_t number = 0;
      for (const std::string& remark : remarks) {
        visit_({{0, number++}, "", 0, "none", false, remark},
               absl::FailedPreconditionError(InputError(input_.path, 0, remark).what()));
      }
      return visited_;
    }
    if (!passed_over_.empty() && missing_.empty()) {
      throw NoGpuCode(input_.path, 0,
                      fmt::format("holds no code for {}, only for {}", options_.mcpu, fmt::join(passed_over_, ", ")));
    }
    if (!remarks.empty()) throw UnreadGpuCode(input_.path, 0, *remarks.begin());
    throw NoGpuCode(input_.path, 0, "holds no AMD GPU code");
  }

 private:
  // Layers of compression could make a small file stand for any amount of work.
  void Allow(const Bytes& file) { allowed_bytes_ += 1000 * file.view().size(); }

  void AddArchives(const KpackReference& reference, Packing& packing) {
    for (const std::string& path : FindKpacks(input_.path, reference)) {
      try {
        const Bytes archive = Bytes::OfFile(path);
        Allow(archive);
        AddKpackEntries(archive, reference.name, packing);
      } catch (const StatementError& error) {
        throw StatementError(fmt::format("keeps its GPU code in {}, which {}", path, error.what()));
      }
    }
  }

  // `within` names the archive members that lead here.
  void VisitParts(const Packing& packing, const Member& whole, const std::string& within) {
    Note(packing, within);
    double total = 1;
    for (const Packed& part : packing.parts) total += static_cast<double>(part.bytes.view().size());
    const auto visit = [&](size_t index) {
      const Packed& part = packing.parts[index];
      if (IsTritonsSecondMember(part, packing.texts)) return;
      Member member = whole;
      // An entry that is just a code object needs no number within itself.
      if (whole.order.empty() || part.inflate || !packing.is_object) member.order.push_back(index + 1);
      member.share *= static_cast<double>(part.bytes.view().size()) / total;
      member.is_beside_bitcode = whole.is_beside_bitcode || packing.has_bitcode;
      const std::string name =
          within.empty() || part.member.empty() ? within + part.member : part.member + " in " + within;
      if (part.is_text) {
        VisitAssembly(part, packing.texts, member, name);
      } else {
        part.inflate ? VisitCompressed(part, member, name) : VisitObject(part.bytes, member, name);
      }
      part.bytes.Release();
    };
    const auto is_large = [&](size_t index) { return packing.parts[index].inflated_size > kMostSharedBytes; };
    workers_.ForEach(packing.parts.size(), [&](size_t index) {
      if (!is_large(index)) visit(index);
    });
    for (size_t index = 0; index < packing.parts.size(); ++index) {
      if (is_large(index)) visit(index);
    }
  }

  Bytes Inflated(const Packed& part) {
    if (inflated_bytes_.fetch_add(std::min(part.inflated_size, kFreeBytes)) > allowed_bytes_)
      throw StatementError("decompresses to more than 1000 times its size");
    return part.inflate();
  }

  // As AsStatus, with the names of the members in which the damage lies.
  template <typename Work>
  auto StatusWithin(const std::string& within, const Work& work) const {
    return AsStatus(input_.path, [&] {
      try {
        return work();
      } catch (const StatementError& error) {
        throw StatementError(within.empty() ? error.what() : fmt::format("{} ({})", error.what(), within));
      }
    });
  }

  void VisitCompressed(const Packed& part, const Member& member, const std::string& within) {
    if (IsPassedOverByName(part.target_id)) return;
    Bytes whole;
    const absl::StatusOr<Packing> packing = StatusWithin(within, [&] {
      if (member.order.size() > kDeepestCompression) throw StatementError("is damaged: its parts nest too deeply");
      whole = Inflated(part);
      return Unpack(whole);
    });
    packing.ok() ? VisitParts(*packing, member, within) : Visit(member, packing.status());
  }

  void VisitAssembly(const Packed& part, const std::vector<Packed>& others, Member member, const std::string& within) {
    const absl::StatusOr<std::unique_ptr<ArchivedText>> opened = StatusWithin(within, [&] {
      return std::make_unique<ArchivedText>(input_.path, part, others,
                                            [&](const Packed& one) { return Inflated(one); });
    });
    if (!opened.ok()) return Visit(member, opened.status());
    ArchivedText& text = **opened;
    if (!text.IsForGpu()) return;
    member.target_id = ScanForTarget(text.text()).id;
    if (!member.target_id.empty() && IsPassedOver(member.target_id)) return;
    ReadOptions own = options_;
    if (!member.target_id.empty()) own.mcpu.clear();
    text.Visit(own, workers_, [&](const Member& piece, absl::StatusOr<std::vector<Program>> read) {
      Member whole = member;
      whole.order.insert(whole.order.end(), piece.order.begin(), piece.order.end());
      whole.share *= piece.share;
      Visit(whole, std::move(read));
    });
  }

  void VisitObject(const Bytes& object, Member member, const std::string& within) {
    const absl::StatusOr<std::string> target = AsStatus(input_.path, [&] { return TargetIdOf(object.view()); });
    if (!target.ok()) return Visit(member, target.status());
    if (IsPassedOver(*target)) return;
    member.target_id = *target;
    if (object.view().data() != input_.bytes.view().data()) {
      member.name = fmt::format("code object {}{}{}, {}", fmt::join(member.order, "."), within.empty() ? "" : " in ",
                                within, *target);
    }
    if (recall_ && recall_(member, {object.view(), options_})) return Count(member);
    Visit(member, AsStatus(input_.path, [&] {
            if (const std::string why = WhyNotDecoded(*target); !why.empty())
              throw UnreadGpuCode(input_.path, 0, member.name.empty() ? why : fmt::format("{} ({})", why, member.name));
            return ReadCodeObject(input_.path, member.name, object, options_);
          }));
  }

  bool IsPassedOver(const std::string& target_id) {
    if (SelectsTarget(options_.mcpu, target_id)) return false;
    const std::scoped_lock lock(mutex_);
    passed_over_.insert(target_id);
    return true;
  }

  // An archive's word is taken for the GPU, where it is one, but not for its settings.
  bool IsPassedOverByName(const std::string& target_id) {
    const std::string name = target_id.substr(0, target_id.find(':'));
    return FindGpu(name) != nullptr && IsPassedOver(name);
  }

  void Count(const Member& member) {
    ++visited_;
    if (member.is_beside_bitcode) told_of_bitcode_ = true;
  }

  void Visit(const Member& member, absl::StatusOr<std::vector<Program>> read) {
    Count(member);
    visit_(member, std::move(read));
  }

  void Note(const Packing& packing, const std::string& within) {
    const std::scoped_lock lock(mutex_);
    has_bitcode_ = has_bitcode_ || packing.has_bitcode;
    unread_.insert(packing.unread.begin(), packing.unread.end());
    kpack_names_.insert(packing.kpack_names.begin(), packing.kpack_names.end());
    for (const KpackReference& reference : packing.references) missing_.emplace_back(within, reference);
  }

  // Of the GPU code that was not read, each as "holds ...".
  std::set<std::string> Remarks() {
    std::set<std::string> remarks;
    std::erase_if(missing_, [&](const auto& host) { return kpack_names_.contains(host.second.name); });
    for (const auto& [within, reference] : missing_) {
      const std::string subject =
          fmt::format("keeps {} in a kpack archive", within.empty() ? "its GPU code" : "the GPU code of " + within);
      remarks.insert(
          reference.paths.empty()
              ? fmt::format("{}, and its {} section does not say which; check the .kpack file itself", subject,
                            kKpackSection)
              : fmt::format("{}, and none that holds it is found at {}", subject, fmt::join(reference.paths, " or ")));
    }
    if (!unread_.empty()) {
      remarks.insert(fmt::format("holds {}{}, of no kind that is read", *unread_.begin(),
                                 unread_.size() == 1 ? "" : fmt::format(" and {} more", unread_.size() - 1)));
    }
    if (has_bitcode_ && !told_of_bitcode_)
      remarks.insert("holds its GPU code as bitcode; check what it is linked into");
    return remarks;
  }

  const Buffer& input_;
  const ReadOptions& options_;
  Workers& workers_;
  const MemberVisitor& visit_;
  const MemberRecall& recall_;
  uint64_t allowed_bytes_ = kFreeBytes;
  std::atomic<uint64_t> inflated_bytes_ = 0;
  std::atomic<size_t> visited_ = 0;
  std::atomic<bool> told_of_bitcode_ = false;
  std::mutex mutex_;  // For the rest.
  bool has_bitcode_ = false;
  std::set<std::string> passed_over_;
  std::set<std::string> unread_;
  std::set<std::string> kpack_names_;
  std::vector<std::pair<std::string, KpackReference>> missing_;  // Until their archives have been seen.
};

}  // namespace

size_t ForEachMember(const Buffer& input, const ReadOptions& given, Workers& workers, const MemberVisitor& visit,
                     const MemberRecall& recall) {
  const ReadOptions options = WithStoredLaunch(input, given);
  if (IsBinary(input.bytes.view())) return BinaryWalk(input, options, workers, visit, recall).Run();
  return VisitText(Decode(input), options, workers, visit, recall);
}

}  // namespace wavecnt::inline driver
