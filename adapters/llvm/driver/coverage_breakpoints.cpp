// Coverage from a stock LLVM on x86-64 Linux. This process's own copy of the code gets an int3 at
// the start of each block. The first time that one is hit, the handler notes it, puts the original
// byte back and goes on, so code that has run once runs at full speed.
//
// Nothing is armed before a request asks for coverage, and never a block that the kit knows. So a
// restart costs little, and a crash is confirmed on code that was never touched. While anything is
// armed, SIGTRAP must be ours and not blocked: whoever changes that disarms it all first.

#include "coverage.h"
#include "coverage_blocks.h"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <functional>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

// A static LLVM shares its object with the handler, which must have no breakpoints itself.
extern "C" const uint8_t __start_llconform_trap[], __stop_llconform_trap[];

namespace llconform {
namespace {

constexpr uint8_t Int3 = 0xcc;
constexpr size_t MostPoints = 1 << 24, MostObjects = 512;
constexpr uintptr_t Page = 4096;

// Starts the file in which an object's blocks are cached. Then come their offsets, as uint32_t, and
// then their first bytes.
struct TableHeader {
  uint64_t Count, Hash;
};
// Part of the file's name. It changes with the format, and with how blocks are found.
constexpr int TableVersion = 1;

struct Object {
  uint8_t *Base;
  const uint32_t *Offsets;
  const uint8_t *Originals;
  uint32_t Count, FirstPoint;
};

// Plain data: the handler calls no other code, and still runs while the process exits.
Object Objects[MostObjects];
size_t ObjectCount;
uint32_t PointCount;
const uint8_t *Known;
uint32_t *Hits;
uint32_t HitCount;
bool IsArmed;
struct sigaction Displaced;

template <typename Function> Function *fromLibc(const char *Name) {
  return reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Name));
}

int libcSigaction(int Signal, const struct sigaction *New, struct sigaction *Old) {
  static auto *Real = fromLibc<int(int, const struct sigaction *, struct sigaction *)>("sigaction");
  return Real(Signal, New, Old);
}

bool isKnown(uint32_t Point) { return Known[Point / 8] >> Point % 8 & 1; }

void arm(const Object &Each, uint32_t Index) {
  uint8_t &Byte = Each.Base[Each.Offsets[Index]];
  if (Byte == Each.Originals[Index])
    Byte = Int3;
}

void armPoint(uint32_t Point) {
  for (const Object *Each = Objects; Each < Objects + ObjectCount; ++Each)
    if (Point - Each->FirstPoint < Each->Count)
      arm(*Each, Point - Each->FirstPoint);
}

[[gnu::section("llconform_trap"), gnu::noinline]] void disarm() {
  if (!IsArmed)
    return;
  IsArmed = false;
  for (const Object *Each = Objects; Each < Objects + ObjectCount; ++Each)
    for (uint32_t Index = 0; Index < Each->Count; ++Index)
      if (Each->Base[Each->Offsets[Index]] == Int3)
        Each->Base[Each->Offsets[Index]] = Each->Originals[Index];
  libcSigaction(SIGTRAP, &Displaced, nullptr);
}

[[gnu::section("llconform_trap")]] void onTrap(int, siginfo_t *Info, void *Context) {
  greg_t &Next = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  for (size_t Which = 0; Which < ObjectCount && Info->si_code == SI_KERNEL; ++Which) {
    const Object &Each = Objects[Which];
    uintptr_t Offset = Next - 1 - reinterpret_cast<uintptr_t>(Each.Base);
    uint32_t Low = 0;
    for (uint32_t High = Each.Count; High - Low > 1;) {
      uint32_t Middle = Low + (High - Low) / 2;
      (Each.Offsets[Middle] <= Offset ? Low : High) = Middle;
    }
    if (Each.Offsets[Low] != Offset)
      continue;
    Each.Base[Offset] = Each.Originals[Low];
    uint32_t Place = __atomic_fetch_add(&HitCount, 1, __ATOMIC_RELAXED);
    if (Place < PointCount)
      Hits[Place] = Each.FirstPoint + Low;
    --Next;
    return;
  }
  // A real trap. It stays pending until this returns, and then goes to the handler that was there.
  disarm();
  raise(SIGTRAP);
}

bool protect(const Object &Each, int Protection) {
  auto First = reinterpret_cast<uintptr_t>(Each.Base + Each.Offsets[0]) & -Page;
  auto Last = reinterpret_cast<uintptr_t>(Each.Base + Each.Offsets[Each.Count - 1]);
  return !mprotect(reinterpret_cast<void *>(First), Last + 1 - First, Protection);
}

bool canUnprotect(const Object &Each) {
  return protect(Each, PROT_READ | PROT_WRITE | PROT_EXEC) && protect(Each, PROT_READ | PROT_EXEC);
}

void armAll() {
  sigset_t Blocked;
  if (pthread_sigmask(SIG_BLOCK, nullptr, &Blocked) || sigismember(&Blocked, SIGTRAP))
    return;
  struct sigaction Action {};
  Action.sa_sigaction = onTrap;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  libcSigaction(SIGTRAP, &Action, &Displaced);
  IsArmed = true;
  for (const Object *Each = Objects; Each < Objects + ObjectCount; ++Each)
    if (protect(*Each, PROT_READ | PROT_WRITE | PROT_EXEC))
      for (uint32_t Index = 0; Index < Each->Count; ++Index)
        if (!isKnown(Each->FirstPoint + Index))
          arm(*Each, Index);
}

Points takeHits() {
  Points Taken(Hits, Hits + std::min(HitCount, PointCount));
  HitCount = 0;
  return Taken;
}

std::string realPath(const char *Path) {
  char Resolved[PATH_MAX];
  return realpath(Path, Resolved) ? Resolved : "";
}

// Beside the driver, in the kit's cache. The driver's own name stands for its contents.
std::string tablePath(const dl_phdr_info &Loaded) {
  std::string Driver = realPath("/proc/self/exe"), Identity = Driver;
  struct stat Status;
  if (*Loaded.dlpi_name && !stat(Loaded.dlpi_name, &Status))
    Identity = realPath(Loaded.dlpi_name) + " " + std::to_string(Status.st_size) + " " +
               std::to_string(Status.st_ctim.tv_sec) + "." + std::to_string(Status.st_ctim.tv_nsec);
  return Driver.substr(0, Driver.rfind('/')) + "/blocks-" + std::to_string(TableVersion) + "-" +
         std::to_string(std::hash<std::string>()(Identity));
}

void writeTable(const dl_phdr_info &Loaded, const std::string &Path) {
  std::string Partial = Path + "-" + std::to_string(getpid());
  FILE *File = std::fopen(Partial.c_str(), "wb");
  if (!File)
    return;
  std::string Offsets, Originals;
  for (uint32_t Offset : findBlocks(Loaded)) {
    const uint8_t *At = reinterpret_cast<const uint8_t *>(Loaded.dlpi_addr + Offset);
    if (__start_llconform_trap <= At && At < __stop_llconform_trap)
      continue;
    Offsets.append(reinterpret_cast<const char *>(&Offset), sizeof Offset);
    Originals.push_back(*At);
  }
  std::string Rows = Offsets + Originals;
  TableHeader Header{Originals.size(), std::hash<std::string>()(Rows)};
  bool IsWhole = std::fwrite(&Header, sizeof Header, 1, File) &&
                 std::fwrite(Rows.data(), 1, Rows.size(), File) == Rows.size() &&
                 !std::fflush(File) && !fsync(fileno(File));
  if (std::fclose(File) || !IsWhole || std::rename(Partial.c_str(), Path.c_str()))
    std::remove(Partial.c_str());
}

const TableHeader *mapTable(const std::string &Path) {
  int File = open(Path.c_str(), O_RDONLY);
  if (File < 0)
    return nullptr;
  futimens(File, nullptr); // The kit deletes what has not been used for long.
  size_t Size = lseek(File, 0, SEEK_END);
  void *Mapped = mmap(nullptr, Size, PROT_READ, MAP_PRIVATE, File, 0);
  close(File);
  auto *Header = static_cast<const TableHeader *>(Mapped);
  bool IsWhole = Mapped != MAP_FAILED && Size >= sizeof *Header &&
                 Size == sizeof *Header + Header->Count * (sizeof(uint32_t) + 1);
  return IsWhole ? Header : nullptr;
}

// LLVM's shared libraries, or else the driver, into which it is linked.
std::vector<dl_phdr_info> objectsOfLLVM() {
  std::vector<dl_phdr_info> All, Shared;
  dl_iterate_phdr(
      [](dl_phdr_info *Each, size_t, void *List) {
        static_cast<std::vector<dl_phdr_info> *>(List)->push_back(*Each);
        return 0;
      },
      &All);
  for (const dl_phdr_info &Each : All)
    if (const char *Slash = std::strrchr(Each.dlpi_name, '/'))
      if (!std::strncmp(Slash, "/libLLVM", 8))
        Shared.push_back(Each);
  return Shared.empty() ? std::vector<dl_phdr_info>{All.front()} : Shared;
}

class Breakpoints final : public Coverage {
public:
  void add(const dl_phdr_info &Loaded) {
    std::string Path = tablePath(Loaded);
    const TableHeader *Table = mapTable(Path);
    if (!Table) {
      writeTable(Loaded, Path);
      Table = mapTable(Path);
    }
    if (!Table || !Table->Count || PointCount + Table->Count > MostPoints ||
        ObjectCount == MostObjects)
      return;
    auto *Offsets = reinterpret_cast<const uint32_t *>(Table + 1);
    Object Each{reinterpret_cast<uint8_t *>(Loaded.dlpi_addr), Offsets,
                reinterpret_cast<const uint8_t *>(Offsets + Table->Count), uint32_t(Table->Count),
                PointCount};
    if (!canUnprotect(Each))
      return;
    Objects[ObjectCount++] = Each;
    PointCount += Each.Count;
    Hash = Hash * 31 + Table->Hash;
  }

  std::string numbering() const override {
    return std::to_string(PointCount) + " blocks, " + std::to_string(Hash);
  }

  void begin(const Points &Again) override {
    // What other requests reached is not this one's, and is still to be found. With no such request,
    // the hits are in the code that reads and writes the protocol, which would trap for every case.
    Points Others = takeHits();
    if (!std::exchange(HasPassedOver, false))
      Others.clear();
    if (!IsArmed)
      armAll();
    if (!IsArmed)
      return;
    for (uint32_t Point : Others)
      if (!isKnown(Point))
        armPoint(Point);
    for (uint32_t Point : Again)
      armPoint(Point);
  }

  Points end() override { return takeHits(); }

  void passOver() override { HasPassedOver = true; }

private:
  bool HasPassedOver = false;
  uint64_t Hash = 0;
};

Coverage *makeBreakpoints(int KnownFile) {
  static Breakpoints Made;
  void *Bits = mmap(nullptr, MostPoints / 8, PROT_READ, MAP_SHARED, KnownFile, 0);
  if (Bits == MAP_FAILED)
    return nullptr;
  Known = static_cast<const uint8_t *>(Bits);
  for (const dl_phdr_info &Loaded : objectsOfLLVM())
    Made.add(Loaded);
  Hits = static_cast<uint32_t *>(std::calloc(PointCount, sizeof *Hits));
  return PointCount && Hits ? &Made : nullptr;
}

[[gnu::constructor]] void offerBreakpoints() { MakeBreakpoints = makeBreakpoints; }

using SetMask = int(int, const sigset_t *, sigset_t *);

int setMask(SetMask *Real, int How, const sigset_t *New, sigset_t *Old) {
  if (New && How != SIG_UNBLOCK && sigismember(New, SIGTRAP))
    disarm();
  return Real(How, New, Old);
}

} // namespace

// These stand in for the C library's. LLVM blocks every signal while it closes a file, and takes
// SIGTRAP when it installs its own crash handlers.
int ownSigaction(int, const struct sigaction *, struct sigaction *) __asm__("sigaction");
SetMask ownSigprocmask __asm__("sigprocmask");
SetMask ownPthreadSigmask __asm__("pthread_sigmask");

int ownSigaction(int Signal, const struct sigaction *New, struct sigaction *Old) {
  if (Signal == SIGTRAP)
    disarm();
  return libcSigaction(Signal, New, Old);
}

int ownSigprocmask(int How, const sigset_t *New, sigset_t *Old) {
  static SetMask *Real = fromLibc<SetMask>("sigprocmask");
  return setMask(Real, How, New, Old);
}

int ownPthreadSigmask(int How, const sigset_t *New, sigset_t *Old) {
  static SetMask *Real = fromLibc<SetMask>("pthread_sigmask");
  return setMask(Real, How, New, Old);
}

} // namespace llconform
