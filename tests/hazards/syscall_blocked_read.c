// A read that stays blocked across collections completes in full, and a pointer that it delivers
// into its old buffer keeps its block alive.
#include "hazard.h"

struct message {
  char text[PIPE_BUF - sizeof(void*)];
  void* parcel;
};

static struct message* inbox;
static int ends[2], reading;

static void* receive(void* unused) {
  post(&reading);
  REQUIRE(read(ends[0], inbox, sizeof *inbox) == sizeof *inbox);
  return unused;
}

static NOINLINE void send_message(void) {
  struct message message = {.parcel = make_parcel(2)};
  fill_block(message.text, sizeof message.text, 1);
  REQUIRE(write(ends[1], &message, sizeof message) == sizeof message);
}

int main(void) {
  REQUIRE(pipe(ends) == 0);
  inbox = make_pointer_block(sizeof *inbox);
  pthread_t reader = start_thread(receive, NULL);
  await(&reading, 1);
  churn();
  send_message();
  join_thread(reader);
  churn();
  check_block(inbox->text, sizeof inbox->text, 1, "text of the message");
  check_parcel(inbox->parcel, 2, "delivered by a blocked read");
}
