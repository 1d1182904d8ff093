// Following the contexts of io_submit, for requests.h.
#pragma once

#include <linux/aio_abi.h>

#include <span>

#include "base/function_ref.h"

namespace g1gc::scanner::kernel_aio {

// For the program's threads.
void note_setup(aio_context_t context);
void note_destroyed(aio_context_t context);

// `submit` returns how many of the requests the kernel took, or a negative errno value.
long observe(aio_context_t context, std::span<iocb* const> requests, FunctionRef<long()> submit);

// In a pause.
void reap_all();

}  // namespace g1gc::scanner::kernel_aio
