// soak_server SECONDS: a leaky store on loopback, with a thread per connection, and a child process
// that keeps it busy. Passes if every record stays intact and the resident size stays flat.
#include "hazard.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>

enum { KEYS = 1 << 16, CLIENTS = 4, BATCH = 64, BATCHES_PER_CONNECTION = 200, SAMPLES = 30 };

// A collector that fails must not take the machine with it.
static const size_t most_resident_bytes = 1024 * MIB;

static struct sockaddr_in address;
static int listener;
static void** records;
static size_t leaked_bytes;

static size_t record_size(unsigned key) { return 16 + key % 61 * (key % 256 == 0 ? 1024 : 16); }

// Replaces a record and leaks the old one, along with some scratch.
static void update(unsigned key) {
  const size_t size = record_size(key);
  void* old = __atomic_exchange_n(&records[key], make_block(size, key), __ATOMIC_ACQ_REL);
  check_block(old, size, key, "record");
  free(allocate_zeroed(size));
  __atomic_add_fetch(&leaked_bytes, size + litter(96, 4, NULL), __ATOMIC_RELAXED);
}

static void* serve(void* argument) {
  const int connection = (int)(intptr_t)argument;
  unsigned keys[BATCH];
  while (recv(connection, keys, sizeof keys, MSG_WAITALL) == sizeof keys) {
    for (int i = 0; i < BATCH; i++) update(keys[i] % KEYS);
    if (send(connection, keys, sizeof keys, MSG_NOSIGNAL) != sizeof keys) break;
  }
  close(connection);
  return NULL;
}

static void* accept_forever(void* unused) {
  for (;;) {
    const intptr_t connection = accept(listener, NULL, NULL);
    REQUIRE(connection >= 0);
    pthread_detach(start_thread(serve, (void*)connection));
  }
  return unused;
}

static void* request_forever(void* seed) {
  for (uint64_t state = (uintptr_t)seed;;) {
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(connection, (struct sockaddr*)&address, sizeof address) == 0);
    for (int batch = 0; batch < BATCHES_PER_CONNECTION; batch++) {
      unsigned keys[BATCH], echo[BATCH];
      for (int i = 0; i < BATCH; i++) keys[i] = (unsigned)next_random(&state);
      REQUIRE(send(connection, keys, sizeof keys, 0) == sizeof keys);
      REQUIRE(recv(connection, echo, sizeof echo, MSG_WAITALL) == sizeof echo);
      REQUIRE(memcmp(keys, echo, sizeof keys) == 0);
    }
    close(connection);
  }
  return NULL;
}

static pid_t start_clients(void) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (uintptr_t seed = 1; seed <= CLIENTS; seed++) start_thread(request_forever, (void*)seed);
  for (;;) pause();
}

static size_t resident_bytes(void) {
  size_t pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  REQUIRE(file && fscanf(file, "%*u %zu", &pages) == 1 && fclose(file) == 0);
  return pages * PAGE;
}

// The largest resident size between now and `end`.
static size_t watch_until(double end) {
  size_t peak = 0;
  do {
    usleep(20000);
    const size_t resident = resident_bytes();
    if (resident > most_resident_bytes) fail("grew to %zu MiB", resident / MIB);
    if (resident > peak) peak = resident;
  } while (seconds_now() < end);
  return peak;
}

int main(int argc, char** argv) {
  const double seconds = argc == 2 ? atof(argv[1]) : 0;
  if (seconds <= 0) fail("usage: soak_server SECONDS");
  address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t length = sizeof address;
  listener = socket(AF_INET, SOCK_STREAM, 0);
  REQUIRE(bind(listener, (struct sockaddr*)&address, length) == 0 && listen(listener, 64) == 0 &&
          getsockname(listener, (struct sockaddr*)&address, &length) == 0);
  const pid_t clients = start_clients();
  records = allocate(KEYS * sizeof *records);
  for (unsigned key = 0; key < KEYS; key++) records[key] = make_block(record_size(key), key);
  start_thread(accept_forever, NULL);

  size_t peaks[3] = {0};  // In each third of the run.
  const double start = seconds_now();
  for (int sample = 0; sample < SAMPLES; sample++) {
    const size_t peak = watch_until(start + seconds * (sample + 1) / SAMPLES);
    if (peak > peaks[3 * sample / SAMPLES]) peaks[3 * sample / SAMPLES] = peak;
    printf("%5.0f s: leaked %7zu MiB, resident %4zu MiB\n", seconds_now() - start,
           __atomic_load_n(&leaked_bytes, __ATOMIC_RELAXED) / MIB, peak / MIB);
    fflush(stdout);
    if (waitpid(clients, NULL, WNOHANG) != 0) fail("the clients failed");
  }
  kill(clients, SIGKILL);
  if (peaks[2] > peaks[0] + peaks[0] / 4) {
    fail("grew from %zu to %zu MiB", peaks[0] / MIB, peaks[2] / MIB);
  }
}
