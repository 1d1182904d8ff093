// The words in which call_table.inc is written.
#pragma once

#include <linux/aio_abi.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "preload/interception.h"

// action(care, name) for each of up to 21 names.
#define G1GC_FOR_EACH(...) G1GC_RESCAN(G1GC_RESCAN(G1GC_RESCAN(G1GC_STEP(__VA_ARGS__))))
#define G1GC_STEP(action, care, name, ...) \
  action(care, name) __VA_OPT__(G1GC_AGAIN G1GC_NO_ARGUMENTS(action, care, __VA_ARGS__))
#define G1GC_AGAIN() G1GC_STEP
#define G1GC_NO_ARGUMENTS ()
#define G1GC_RESCAN(...) \
  G1GC_ONCE(G1GC_ONCE(G1GC_ONCE(G1GC_ONCE(G1GC_ONCE(G1GC_ONCE(__VA_ARGS__))))))
#define G1GC_ONCE(...) __VA_ARGS__

namespace g1gc::preload::table {

using Sends = Care::Sends;
using Shape = Output::Shape;

constexpr Output nothing() { return {Shape::kNothing}; }
constexpr Output blocks() { return {Shape::kBlocks}; }
constexpr Output linked(uint8_t pointer) { return {Shape::kLinked, pointer}; }
constexpr Output message(uint8_t pointer) { return {Shape::kMessage, pointer}; }
constexpr Output messages(uint8_t pointer, uint8_t count) {
  return {Shape::kMessages, pointer, count};
}
constexpr Output vectors(uint8_t pointer, uint8_t count) {
  return {Shape::kVectors, pointer, count};
}
constexpr Output items(uint8_t pointer, uint8_t count) { return {Shape::kItems, pointer, count}; }
constexpr Output array(uint8_t pointer, uint8_t count, uint8_t item_bytes = 1) {
  return {Shape::kArray, pointer, count, item_bytes};
}

constexpr Care fills(Output output = {}) { return {.output = output}; }
constexpr Care waits(Output output = {}) { return {.blocks = true, .output = output}; }
constexpr Care sends(Sends what, Output output = nothing()) {
  return {.blocks = true, .output = output, .sends = what};
}
constexpr Care under_mask(int8_t mask, Output output = {}) {
  return {.blocks = true, .output = output, .mask = mask};
}
constexpr Care sets_mask(int8_t mask) { return {.output = nothing(), .mask = mask}; }
constexpr Care accepts(int8_t set) { return {.blocks = true, .output = {}, .awaited = set}; }
constexpr Care controls() { return {.blocks = true, .output = linked(2), .is_ioctl = true}; }
constexpr Care reaps(int8_t options) {
  return {.blocks = true, .output = {}, .wait_options = options};
}

}  // namespace g1gc::preload::table
