// A block stays alive while its only pointer is in a mapping of any kind, whatever has been done to
// it, and pages that cannot be read do no harm.
// env:
// env: G1GC_BARRIER=none
#include "hazard.h"

#include <sys/shm.h>
#include <sys/syscall.h>

enum { SIZE = 16 * PAGE, OFFSET = 5 * PAGE + 3, READ_WRITE = PROT_READ | PROT_WRITE };
enum { INSTALL_GUARD = 102 };

static struct {
  const char* what;
  char* memory;
} places[16];
static unsigned place_count;

static NOINLINE char* hold(const char* what, char* memory) {
  REQUIRE(memory != MAP_FAILED);
  void* parcel = make_parcel(place_count);
  memcpy(memory + OFFSET, &parcel, sizeof parcel);
  places[place_count].what = what;
  return places[place_count++].memory = memory;
}

static char* map_file(int flags, size_t file_size) {
  FILE* file = tmpfile();
  REQUIRE(file && ftruncate(fileno(file), (off_t)file_size) == 0);
  return mmap(NULL, SIZE, READ_WRITE, flags, fileno(file), 0);
}

static char* map_private(void) { return map_anonymous(SIZE, MAP_PRIVATE); }

int main(void) {
  hold("raw mmap",
       (char*)syscall(SYS_mmap, 0L, (long)SIZE, READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L));
  REQUIRE(mprotect(hold("code", map_private()), SIZE, PROT_READ | PROT_EXEC) == 0);
  REQUIRE(mprotect(hold("execute only", map_private()), SIZE, PROT_EXEC) == 0);
  REQUIRE(mprotect(hold("no access", map_private()), SIZE, PROT_NONE) == 0);
  REQUIRE(mprotect(hold("shared, no access", map_anonymous(SIZE, MAP_SHARED)), SIZE, PROT_NONE) ==
          0);
  REQUIRE(mprotect(hold("read-only file", map_file(MAP_SHARED, SIZE)), SIZE, PROT_READ) == 0);
  REQUIRE(madvise(hold("absent file", map_file(MAP_SHARED, SIZE)), SIZE, MADV_DONTNEED) == 0);
  REQUIRE(madvise(hold("not forked", map_private()), SIZE, MADV_DONTFORK) == 0);
  REQUIRE(madvise(hold("wiped on fork", map_private()), SIZE, MADV_WIPEONFORK) == 0);
  hold("private file", map_file(MAP_PRIVATE, SIZE));
  hold("short file", map_file(MAP_SHARED, SIZE / 2));
  // Older kernels and processors have no guards or keys.
  madvise(hold("beyond a guard", memset(map_private(), 0, SIZE)) + PAGE, PAGE, INSTALL_GUARD);
  int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
  if (key >= 0)
    REQUIRE(pkey_mprotect(hold("under a key", map_private()), SIZE, READ_WRITE, key) == 0);
  int segment = shmget(IPC_PRIVATE, SIZE, 0600);
  hold("System V", shmat(segment, NULL, 0));
  REQUIRE(shmctl(segment, IPC_RMID, NULL) == 0);
  char* in_heap = hold("heap, no access", aligned_alloc(PAGE, SIZE));
  REQUIRE(mprotect(in_heap, SIZE, PROT_NONE) == 0);

  churn();

  REQUIRE(access(in_heap, F_OK) == -1 && errno == EFAULT);
  if (key >= 0) pkey_set(key, 0);
  for (unsigned i = 0; i < place_count; i++) {
    void* parcel;
    REQUIRE(mprotect(places[i].memory, SIZE, PROT_READ) == 0);
    memcpy(&parcel, places[i].memory + OFFSET, sizeof parcel);
    check_parcel(parcel, i, places[i].what);
  }
}
