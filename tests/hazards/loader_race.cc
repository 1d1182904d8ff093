// dlopen, dlclose and exceptions, which all take loader locks and allocate, can race with
// collections without a deadlock, a crash or a lost block.
#include <stdexcept>
#include <string>
#include "hazard.h"

extern "C" void check_state();

static void* load_and_unload(void* unused) {
  do {
    void* plugin = open_plugin(RTLD_NOW);
    litter(1000, 16, nullptr);
    PLUGIN_FUNCTION(plugin, check_state)();
    REQUIRE(dlclose(plugin) == 0);
  } while (churning());
  return unused;
}

static NOINLINE void throw_text(const std::string& text) { throw std::runtime_error(text); }

static void* throw_and_catch(void* unused) {
  const std::string text(300, 'x');
  do {
    try {
      throw_text(text);
    } catch (const std::exception& error) {
      REQUIRE(error.what() == text);
    }
  } while (churning());
  return unused;
}

int main() {
  for (int round = 0; round < 2; round++) {
    start_churn();
    pthread_t loader = start_thread(load_and_unload, nullptr);
    pthread_t thrower = start_thread(throw_and_catch, nullptr);
    join_thread(loader);
    join_thread(thrower);
    finish_churn();
  }
}
