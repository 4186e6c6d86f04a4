#pragma once

#include "replay/requests.h"
#include "replay/type_registry.h"

namespace mpitrace {

/// One rank's windows and files, and the calls that move data through them.
class WindowsAndFiles {
 public:
  WindowsAndFiles(RankContext& context, TypeRegistry& types, Requests& requests, Outcomes::Reader& outcomes)
      : context_(context), types_(types), requests_(requests), outcomes_(outcomes) {}

  void open(const CommView& view);
  void close();
  /// For a call that only needs its handle to be live.
  void touch() { opened(); }

  void access_window(Transfer& transfer);
  [[gnu::noinline]] void access_file(Transfer& transfer);
  void end_split_access();
  void set_view(Entry& entry);
  void get_view();

 private:
  struct Opened {
    CommView view;
    const Label* name = nullptr;
    std::shared_ptr<Datatype> etype;
    std::shared_ptr<Datatype> filetype;
    std::optional<OperationId> split_read;
  };

  Role role() const { return context_.call.spec().has(Role::kWindow) ? Role::kWindow : Role::kFile; }
  HandleTable<Opened>& table() { return role() == Role::kWindow ? windows_ : files_; }
  Opened& opened();
  Figure read_side(Role count, Role type, Transfer& transfer);

  RankContext& context_;
  TypeRegistry& types_;
  Requests& requests_;
  Outcomes::Reader& outcomes_;
  HandleTable<Opened> windows_;
  HandleTable<Opened> files_;
  Opened unknown_;
};

}  // namespace mpitrace
