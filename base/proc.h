// Reading /proc from the collector's threads, also after the program has changed its root.
#pragma once

#include <sys/stat.h>

#include <string_view>

#include "base/function_ref.h"

namespace g1gc::proc {

// Opens a path below /proc, such as "self/task". Returns a descriptor or a negative errno value.
long open(const char* path);

// Calls `visit` for each entry of an open directory whose name is a number. False on an error.
bool for_each_number(int directory, FunctionRef<void(int)> visit);

// The same for as many entries from `position` on as fit in `buffer_bytes`. Returns the next
// position, zero at the end, or a negative errno value.
long for_next_numbers(int directory, long position, size_t buffer_bytes,
                      FunctionRef<void(int)> visit);

long stat(const char* path, struct stat& status);

// Calls `visit` for each line of an open file, from its start. Lines are cut at 1 KiB. False on an
// error.
bool for_each_line(int descriptor, FunctionRef<void(std::string_view)> visit);

// The same for a path below /proc.
bool for_each_line(const char* path, FunctionRef<void(std::string_view)> visit);

// Removes from `text`, and returns, what comes before `separator`, ignoring leading blanks.
std::string_view take_field(std::string_view& text, char separator = ' ');

// The same for a number. Zero if there is none.
unsigned long take_number(std::string_view& text, int base = 10, char separator = ' ');

}  // namespace g1gc::proc
