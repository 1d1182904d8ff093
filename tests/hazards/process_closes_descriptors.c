// A program can close every descriptor, as daemons do, and reuse the numbers. Its files are left
// alone and collections stay correct.
#include "hazard.h"

enum { FILES = 64, FILE_SIZE = 1000 };

int main(void) {
  void** old = make_pointer_block(4 * PAGE);
  churn();
  for (int fd = 3; fd < getdtablesize() && fd < 65536; fd++) close(fd);

  char content[FILE_SIZE + 1];
  for (int fd = 3; fd < 3 + FILES; fd++) {
    REQUIRE(memfd_create("file", 0) == fd);
    REQUIRE(pwrite(fd, fill_block(content, FILE_SIZE, fd), FILE_SIZE, 0) == FILE_SIZE);
  }
  store_parcel(&old[1000], 1);
  churn();

  check_parcel(old[1000], 1, "stored after closing all descriptors");
  for (int fd = 3; fd < 3 + FILES; fd++) {
    REQUIRE(read(fd, content, sizeof content) == FILE_SIZE);
    check_block(content, FILE_SIZE, fd, "file on a reused descriptor");
  }
}
