// Prints a backtrace on a fatal signal, by which the kit tells one crash from another.
//
// LLVM's own handler runs llvm-symbolizer, which takes seconds and adds nothing for a stripped
// library. This one names exported functions from the dynamic symbol table. Any other function is
// described by its size, which unlike its address survives changes to the rest of the library.

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cxxabi.h>
#include <dlfcn.h>
#include <initializer_list>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

namespace {

constexpr int MostFrames = 96;
constexpr uintptr_t Megabyte = 1 << 20;

uintptr_t StackEnd;
char HandlerStack[Megabyte];

uintptr_t functionAround(uintptr_t Address) {
  // It takes a return address, and libgcc steps back from that into the call.
  return reinterpret_cast<uintptr_t>(
      _Unwind_FindEnclosingFunction(reinterpret_cast<void *>(Address + 1)));
}

// By bisection, since the unwinder tells only where a function starts.
size_t sizeOfFunctionAround(uintptr_t Address) {
  uintptr_t Start = functionAround(Address), Last = Address;
  for (uintptr_t Step = Megabyte; Start && Step; Step /= 2)
    if (functionAround(Last + Step) == Start)
      Last += Step;
  return Start ? Last + 1 - Start : 0;
}

// In the format of the sanitizers. The offset is for addr2line.
void printFrame(int Number, uintptr_t Address) {
  dprintf(STDERR_FILENO, "#%d 0x%zx in ", Number, size_t(Address));
  Dl_info Info;
  if (!dladdr(reinterpret_cast<void *>(Address), &Info)) {
    dprintf(STDERR_FILENO, "{no library}\n");
    return;
  }
  if (Info.dli_sname) {
    const char *Readable = abi::__cxa_demangle(Info.dli_sname, nullptr, nullptr, nullptr);
    dprintf(STDERR_FILENO, "%s", Readable ? Readable : Info.dli_sname);
  } else {
    dprintf(STDERR_FILENO, "{unnamed-%zu-bytes}", sizeOfFunctionAround(Address));
  }
  const char *Slash = std::strrchr(Info.dli_fname, '/');
  dprintf(STDERR_FILENO, " (%s+0x%zx)\n", Slash ? Slash + 1 : Info.dli_fname,
          size_t(Address - reinterpret_cast<uintptr_t>(Info.dli_fbase)));
}

_Unwind_Reason_Code visitFrame(_Unwind_Context *Frame, void *Counter) {
  int &Printed = *static_cast<int *>(Counter);
  int WasInterrupted = 0;
  uintptr_t Address = _Unwind_GetIPInfo(Frame, &WasInterrupted);
  // The frames before the interrupted one are the handler's.
  if (Address && (Printed || WasInterrupted))
    printFrame(Printed++, WasInterrupted ? Address : Address - 1);
  return Printed < MostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void onFatalSignal(int Signal, siginfo_t *Info, void *) {
  alarm(2); // Demangling allocates, and the crash may have left the heap locked.
  uintptr_t Fault = reinterpret_cast<uintptr_t>(Info->si_addr);
  if (Signal == SIGSEGV && StackEnd && Fault + Megabyte - StackEnd < 2 * Megabyte)
    dprintf(STDERR_FILENO, "fatal error: stack overflow\n");
  int Printed = 0;
  _Unwind_Backtrace(visitFrame, &Printed);
  raise(Signal);
}

[[gnu::constructor]] void installHandlers() {
  rlimit Limit;
  if (!getrlimit(RLIMIT_STACK, &Limit) && Limit.rlim_cur != RLIM_INFINITY)
    StackEnd = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - Limit.rlim_cur;
  stack_t Stack{};
  Stack.ss_sp = HandlerStack;
  Stack.ss_size = sizeof HandlerStack;
  sigaltstack(&Stack, nullptr);
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
    struct sigaction Action {};
    sigaction(Signal, nullptr, &Action);
    if (Action.sa_handler != SIG_DFL)
      continue; // A sanitizer's report says more.
    Action.sa_sigaction = onFatalSignal;
    Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    sigaction(Signal, &Action, nullptr);
  }
}

} // namespace
