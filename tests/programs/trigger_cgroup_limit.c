// The heap stays under the cgroup's memory limit while it can, malloc succeeds when it cannot, and
// the workers follow the CPU limit. The cgroup files are mocks, in a mount namespace of our own.
// env: G1GC_GROWTH=400
// env: G1GC_GROWTH=400 G1GC_BARRIER=none
#include <glob.h>
#include <mntent.h>
#include <sched.h>
#include <sys/mount.h>
#include "api.h"

enum { LIVE = 128 << 20, LIMIT = 256 << 20, RECORD = 1000, SKIPPED = 77 };

static char mocks[8][PATH_MAX];
static size_t mock_count;
static void* records[LIVE / RECORD];

// Overwrites in place, so that a reader never finds the file empty.
static void write_file(const char* directory, const char* name, const char* format, size_t number) {
  char path[PATH_MAX + 32];
  stpcpy(stpcpy(path, directory), name);
  int file = open(path, O_WRONLY | O_CREAT, 0600);
  REQUIRE(file >= 0 && dprintf(file, format, number) > 0 && close(file) == 0);
}

static void write_mocks(const char* name, const char* format, size_t number) {
  for (size_t i = 0; i < mock_count; i++) write_file(mocks[i], name, format, number);
}

static bool cover_cgroups(void) {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
      mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
    return false;
  }
  write_file("/proc/self", "/setgroups", "deny", 0);
  write_file("/proc/self", "/uid_map", "0 %zu 1", user);
  write_file("/proc/self", "/gid_map", "0 %zu 1", group);
  FILE* table = setmntent("/proc/self/mounts", "r");
  for (struct mntent* entry; mock_count < COUNT(mocks) && (entry = getmntent(table));) {
    const bool matters = hasmntopt(entry, "memory") || hasmntopt(entry, "cpu");
    if (strcmp(entry->mnt_type, matters ? "cgroup" : "cgroup2") == 0)
      strcpy(mocks[mock_count++], entry->mnt_dir);
  }
  endmntent(table);
  for (size_t i = 0; i < mock_count; i++) REQUIRE(mount("mock", mocks[i], "tmpfs", 0, NULL) == 0);
  return mock_count != 0;
}

static void report_usage(void) {
  const size_t used = read_stats().committed_bytes;
  write_mocks("/memory.current", "%012zu\n", used);
  write_mocks("/memory.usage_in_bytes", "%012zu\n", used);
}

static size_t count_threads(void) {
  glob_t tasks;
  REQUIRE(glob("/proc/self/task/*", 0, NULL, &tasks) == 0);
  return tasks.gl_pathc;
}

int main(void) {
  if (!cover_cgroups()) return SKIPPED;
  write_mocks("/memory.max", "%zu\n", LIMIT);
  write_mocks("/memory.limit_in_bytes", "%zu\n", LIMIT);
  write_mocks("/cpu.max", "%zu 100000\n", 100000);
  write_mocks("/cpu.cfs_quota_us", "%zu\n", 100000);
  write_mocks("/cpu.cfs_period_us", "%zu\n", 100000);

  opaque(records);
  for (size_t i = 0; i < 12 * COUNT(records); i++) {
    if (i % 256 == 0) report_usage();
    records[i % COUNT(records)] = allocate_zeroed(RECORD);
  }
  const size_t peak = read_stats().peak_committed_bytes;
  if (peak > LIMIT) fail("the heap reached %zu MiB", peak / MIB);
  REQUIRE(peak > LIVE && count_threads() == 2);

  for (size_t i = 0; i < 2 * LIMIT / MIB; i++) {
    report_usage();
    records[i] = allocate_zeroed(MIB);
  }
}
