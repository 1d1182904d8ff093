// A mutex and a condition variable in an old block go on excluding and waking threads during
// collections.
#include "hazard.h"

enum { PLAYERS = 3 };

static struct game {
  pthread_mutex_t mutex;
  pthread_cond_t turn_changed;
  unsigned turn;
  bool over;
  void* ball;
} * game;

static void* play(void* player) {
  REQUIRE(pthread_mutex_lock(&game->mutex) == 0);
  while (!game->over) {
    if (game->turn % PLAYERS == (uintptr_t)player) {
      check_block(game->ball, 64, game->turn, "passed under the mutex");
      game->ball = make_block(64, ++game->turn);
      game->over = !churning();
      REQUIRE(pthread_cond_broadcast(&game->turn_changed) == 0);
    } else {
      REQUIRE(pthread_cond_wait(&game->turn_changed, &game->mutex) == 0);
    }
  }
  REQUIRE(pthread_mutex_unlock(&game->mutex) == 0);
  return NULL;
}

int main(void) {
  game = allocate(sizeof *game);
  *game = (struct game){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, false,
                        make_block(64, 0)};
  churn();
  start_churn();
  pthread_t players[PLAYERS];
  for (uintptr_t i = 0; i < PLAYERS; i++) players[i] = start_thread(play, (void*)i);
  for (size_t i = 0; i < PLAYERS; i++) join_thread(players[i]);
  finish_churn();
}
