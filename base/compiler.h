// Attributes that the library uses throughout.
#pragma once

#define G1GC_ALWAYS_INLINE [[gnu::always_inline]] inline
#define G1GC_NOINLINE [[gnu::noinline]]
#define G1GC_EXPORT __attribute__((visibility("default")))

// Other TLS models may call malloc on first access.
#define G1GC_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) constinit thread_local
