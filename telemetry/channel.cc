#include "telemetry/channel.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "base/kept_descriptor.h"
#include "base/syscall.h"
#include "telemetry/output_file.h"
#include "telemetry/records.h"

namespace g1gc::telemetry {
namespace {

constinit KeptDescriptor channel{
    [] { return sys::call(SYS_memfd_create, kChannelName, MFD_CLOEXEC); }};

}  // namespace

void serve_channel(FunctionRef<void(Request)> act) {
  const int descriptor = channel.get();
  Request request = Request::kNone;
  if (descriptor >= 0) sys::call(SYS_pread64, descriptor, &request, sizeof request, 0);
  if (request == Request::kNone) return;
  act(request);

  Document reply;
  write_state_record(reply, {program_invocation_short_name},
                     request == Request::kLeaks ? StateKind::kInterim : StateKind::kStatistics);
  sys::call(SYS_ftruncate, descriptor, sizeof request);
  sys::call(SYS_lseek, descriptor, sizeof request, SEEK_SET);
  write_all(descriptor, reply.view());
  request = Request::kNone;
  sys::call(SYS_pwrite64, descriptor, &request, sizeof request, 0);
}

}  // namespace g1gc::telemetry
