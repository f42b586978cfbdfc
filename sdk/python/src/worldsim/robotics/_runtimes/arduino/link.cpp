#include "link.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif
#ifdef __GLIBC__
#include <execinfo.h>
#endif

namespace worldsim {
namespace {
const int MostCalls = 256;
const int64_t MostSleepNs = 20000000, WaitSliceNs = 1000000;

#pragma pack(push, 1)
struct Call { uint8_t op, unit; uint16_t size; int64_t a, b; };
struct Reply { int64_t value, now; uint16_t status, pending; uint32_t size; };
struct Batch { uint32_t size; uint8_t calls[MostCalls * (sizeof(Call) + 1024) + MostData]; };
#pragma pack(pop)

// All of this is plain data, as a sketch's global constructors may make calls.
int pipeIn, pipeOut, calls, watched, parent;
int64_t slept;
Batch batch;
Reply reply;
bool masked, serving, ending;
void (*handlers[256])();
struct Buffer { uint8_t *bytes; size_t capacity; } buffers[2];  // a handler's replies must not overwrite the sketch's

void transfer(bool out, void *bytes, size_t size) {
  for (char *at = (char *)bytes; size;) {
    long done = out ? write(pipeOut, at, size) : read(pipeIn, at, size);
    if (done <= 0) _exit(0);  // the supervisor has gone
    at += done, size -= done;
  }
}

bool send() {
  size_t size = batch.size;
  if (size) transfer(true, &batch, 4 + size);
  batch.size = calls = slept = 0;
  return size;
}

// Writes a code, a message and the stack to stderr, where the supervisor looks for them.
void report(const char *code, const char *message, int exactFrame) {
  fprintf(stderr, "\x1e%s%s\n", code, message);
#ifdef __GLIBC__
  void *frames[64];
  for (int i = 0, count = backtrace(frames, 64); i < count; i++)
    fprintf(stderr, "%p ", (char *)frames[i] - (i != exactFrame));  // a return address is just past its call
#endif
  fflush(stderr);
}

Result flush() {
  if (!send()) return {};
  transfer(false, &reply, sizeof reply);
  Buffer &buffer = buffers[serving];
  if (buffer.capacity <= reply.size) buffer.bytes = (uint8_t *)realloc(buffer.bytes, buffer.capacity = reply.size + 1);
  transfer(false, buffer.bytes, reply.size);
  buffer.bytes[reply.size] = 0;
  if (reply.status) report("FW001", (char *)buffer.bytes, -1), _exit(1);
  return {reply.value, reply.now, buffer.bytes, reply.size};
}

void append(Op op, int unit, int64_t a, int64_t b, const void *data, size_t size) {
  Call call = {op, (uint8_t)unit, (uint16_t)size, a, b};
  memcpy(batch.calls + batch.size, &call, sizeof call);
  if (size) memcpy(batch.calls + batch.size + sizeof call, data, size);
  batch.size += sizeof call + size, calls++;
}

// stdout is a temporary file. This logs the lines that have been printed to it.
void logPrinted() {
  static char line[1024];
  static size_t length;
  auto emit = [] {
    append(Log, 0, PS_INFO, 0, line, length), length = 0;
    if (calls >= MostCalls - 1) ending ? (void)send() : (void)flush();
  };
  if (long left = ftell(stdout); left > 0) {
    fflush(stdout), lseek(1, 0, SEEK_SET);
    char chunk[4096];
    for (long count; left && (count = read(1, chunk, left < 4096 ? left : 4096)) > 0; left -= count)
      for (long i = 0; i < count; i++) {
        if (chunk[i] != '\n') line[length++] = chunk[i];
        if (chunk[i] == '\n' || length == sizeof line) emit();
      }
    lseek(1, 0, SEEK_SET), fseek(stdout, 0, SEEK_SET);
  }
  if (ending && length) emit();
}

Result exchange(Op op, int unit = 0, int64_t a = 0, int64_t b = 0, const void *data = nullptr, size_t size = 0) {
  logPrinted();
  append(op, unit, a, b, data, size);
  return flush();
}

bool interruptible() { return watched && !masked && !serving; }

void serve() {
  if (!interruptible()) return;
  serving = true;
  for (int64_t pin; reply.pending && (pin = exchange(TakeIrq).value) >= 0;)
    if (handlers[pin]) handlers[pin]();
  serving = false;
}

void finish() {
  logPrinted(), flush();
  ending = true;
  logPrinted(), flush();
}

void crashed(int number) {
  report(number == SIGINT ? "FW004" : "FW003", "", 3);  // past report, this and the kernel's trampoline
  ending = true;
  logPrinted(), send();
  signal(number, SIG_DFL), raise(number);
}

__attribute__((constructor(101))) void open() {
  pipeIn = dup(0), pipeOut = dup(1);
  FILE *printed = tmpfile();
  if (!printed) perror("no temporary file for stdout"), _exit(1);
  dup2(fileno(printed), 1), dup2(1, 0);  // so that the sketch's stdio cannot reach the pipes
  fseek(stdout, 0, SEEK_SET);
  atexit(finish);
#ifdef _WIN32
  _setmode(pipeIn, _O_BINARY), _setmode(pipeOut, _O_BINARY), _setmode(1, _O_BINARY);
#else
  static char spare[1 << 18];  // for when the stack has overflowed
  stack_t stack = {};
  stack.ss_sp = spare, stack.ss_size = sizeof spare;
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = crashed, action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  const int endings[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGINT};
  for (int number : endings) sigaction(number, &action, nullptr);
  // Firmware that spins would never see its pipe close.
  parent = getppid();
  action.sa_handler = [](int) { getppid() == parent ? (void)alarm(1) : _exit(0); }, action.sa_flags = SA_RESTART;
  sigaction(SIGALRM, &action, nullptr), alarm(1);
#endif
#ifdef __GLIBC__
  void *frame;
  backtrace(&frame, 1);  // its first use loads a library, which a signal's handler must not do
#endif
  transfer(true, (void *)"!", 1);
}
}  // namespace

Result ask(Op op, int unit, int64_t a, int64_t b, const void *data, size_t size) {
  Result result = exchange(op, unit, a, b, data, size);
  serve();
  return result;
}

void tell(Op op, int unit, int64_t a, int64_t b, const void *data, size_t size) {
  logPrinted();
  if (watched || calls >= MostCalls - 1 || slept >= MostSleepNs || size > 1024) ask(op, unit, a, b, data, size);
  else append(op, unit, a, b, data, size);
}

int64_t wait(int pin, int level, int64_t timeout) {
  if (!interruptible()) return exchange(Wait, pin, level, timeout).value ? reply.now : -1;
  for (int64_t deadline = reply.now + timeout;;) {  // in slices, so that handlers go on
    int64_t left = deadline - reply.now;
    Result result = ask(Wait, pin, level, left < WaitSliceNs ? left : WaitSliceNs);
    if (result.value || reply.now >= deadline) return result.value ? result.now : -1;
  }
}

void watch(int pin, int edges, void (*handler)()) {
  exchange(Irq, pin, edges);
  watched += !!handler - !!handlers[pin];
  handlers[pin] = handler;
}

void mask(bool on) { masked = on, serve(); }

int64_t whole(const char *name, int64_t value, int64_t high) {
  if (0 <= value && value <= high) return value;
  char message[200];
  snprintf(message, sizeof message, "%s is %lld; it must be from 0 to %lld", name, (long long)value, (long long)high);
  ps_fault(message);
}
}  // namespace worldsim

void ps_sleep_ns(int64_t ns) {
  using namespace worldsim;
  if (ns < 0) ns = 0;
  if (!interruptible()) return slept += ns, tell(Sleep, 0, ns);
  int64_t deadline = reply.now + ns;
  do ask(Sleep, 0, deadline - reply.now, 1);
  while (reply.now < deadline);
}

void ps_log(int level, const char *message) {
  size_t left = strlen(message);
  do {
    size_t size = left < worldsim::MostData ? left : worldsim::MostData;
    worldsim::tell(worldsim::Log, 0, level, 0, message, size);
    message += size, left -= size;
  } while (left);
}

void ps_fault(const char *message) {
  worldsim::finish();
  worldsim::report("FW001", message, -1);
  _exit(1);
}

void ps_exit() { exit(0); }

double tunable(const char *name, double fallback, double low, double high) {
  struct { double figures[3]; char name[256]; } request = {{fallback, low, high}};
  size_t length = worldsim::whole("the length of a tunable's name", strlen(name), sizeof request.name);
  memcpy(request.name, name, length);
  int64_t bits = worldsim::ask(worldsim::Tunable, 0, 0, 0, &request, sizeof request.figures + length).value;
  memcpy(&fallback, &bits, sizeof bits);
  return fallback;
}
