// The surroundings of the private jemalloc.
#pragma once

namespace g1gc::metadata {

// jemalloc links each new thread's TLS into a list, and expects libc to tell it when the thread
// ends. This tells it at once; it then serves the thread as one that is exiting, keeping no link.
// Call it under the lock, after each call into jemalloc.
void forget_jemalloc_thread();

}  // namespace g1gc::metadata
